"""SIGKILL at every write of each command, and at random moments. `PROOF_SCALE=long pytest -s` runs it in full."""

import itertools
import os
import random
import shutil
from collections import Counter

import pytest
from aftermath import (
    CACHE,
    IS_LONG,
    SCOPES,
    SEED,
    WRITES,
    Expectation,
    answers,
    assert_sound,
    copy_of,
    findings,
    furnish,
    report,
    text,
    write_adr,
)
from victims import Victims

from devcontext import Memory

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")

QUICK = ("add", "stage", "approve-successor", "reject", "supersede", "move-to-project", "delete", "import", "reindex")


@pytest.fixture
def victims(monkeypatch, tmp_path):
    monkeypatch.setenv("DEVCONTEXT_HOME", str(tmp_path / "user"))
    with Victims() as started:
        yield started


@pytest.mark.parametrize("write", WRITES if IS_LONG else QUICK)
def test_a_kill_at_every_write_step(project, victims, tmp_path, write):
    expected = Expectation(project, tmp_path / "copy", victims, furnish(project)[write])
    # The quick run leaves the writes of caches to `reindex`, and takes every third of those.
    spare = "" if IS_LONG or write == "reindex" else CACHE
    kills = 0
    for step in itertools.count(1, 3 if write == "reindex" and not IS_LONG else 1):
        copy = copy_of(project, tmp_path / "copy")
        ended = victims.run(copy.root, expected.command, step=step, spare=spare)
        if not ended.was_killed:
            break
        kills += 1
        expected.assert_all_or_nothing(copy)
        expected.assert_recovers(copy)
    assert ended.code == 0 and answers(copy) == expected.after, ended.output
    assert kills >= 2
    report(write, kills_survived=kills)


def next_write(project, chance, number):
    """A command that suits the store as it is, the standings that it ends, and those that it begins."""
    with Memory(project.root) as memory:
        live, waiting = memory.memories(), memory.candidates()
    title = f"Note {number}"
    kinds = ["reindex", *["add", "stage", "stage", "import"] * (len(live) + len(waiting) < 40)]
    kind = chance.choice(kinds + ["supersede", "move", "delete"] * bool(live) + ["approve", "reject"] * bool(waiting))
    scope = chance.choice(SCOPES)
    if kind == "add":
        return ["add", "decision", title, "-c", text(title), "--scope", scope], [], [(title, scope, "active")]
    if kind == "stage":
        return ["record_decision", {"title": title, "content": text(title)}], [], [(title, "project", "pending")]
    if kind == "import":
        shutil.rmtree(project.root / "docs/adr", ignore_errors=True)
        write_adr(project, number, title)
        return ["import", "adr"], [], [(title, "project", "pending")]
    if kind == "reindex":
        return ["reindex"], [], []
    if kind in ("approve", "reject"):
        entry = chance.choice(sorted(waiting, key=lambda each: each.title))
        approved = [(entry.title, "project", "active")] * (kind == "approve")
        return ["review", f"--{kind}", entry.id], [(entry.title, "project", "pending")], approved
    entry = chance.choice(sorted(live, key=lambda each: each.title))
    old = [(entry.title, entry.scope, "active")]
    if kind == "supersede" and not entry.supersedes:
        new = [(entry.title, entry.scope, "superseded"), (title, entry.scope, "active")]
        return ["supersede", entry.id, title, "-c", text(title)], old, new
    if kind == "move" and not entry.supersedes:
        return ["move", entry.id, "--scope", scope], old, [(entry.title, scope, "active")]
    if entry.supersedes:
        return ["retire", entry.id], old, [(entry.title, entry.scope, "retired")]
    return ["delete", entry.id, "--yes"], old, []


def test_kills_at_random_moments(project, victims):
    """One store takes all the kills, so whatever one leaves behind meets the commands that follow."""
    chance, counts, seconds, known = random.Random(SEED), Counter(), {}, []
    for number in itertools.count(1):
        command, ends, begins = next_write(project, chance, number)
        wanted = sorted([each for each in known if each not in ends] + begins)
        # The first run of a kind shows how long it takes. Writes come late, so late moments are the likelier.
        moment = {"after": seconds[command[0]] * chance.triangular(0, 1.2, 1)} if command[0] in seconds else {}
        ended = victims.run(project.root, command, **moment)
        now = answers(project)
        if ended.was_killed:
            assert now in (known, wanted), (command, set(now) ^ set(known))
            counts.update(kills_survived=1, kills_after_the_write=int(now != known))
            assert_sound(project)
        else:
            assert ended.code == 0 and now == wanted, (command, ended.output, set(now) ^ set(wanted))
            counts["acknowledged_commands_kept"] += 1
        # Steered so that a third of the commands finish, however busy the machine is.
        seconds[command[0]] = seconds.get(command[0], ended.seconds) * (1.04 if ended.was_killed else 0.92)
        known = now
        if number % 20 == 0:
            project.commit()
        if counts["kills_survived"] == (1_000 if IS_LONG else 25):
            break
    assert victims.run(project.root, ["add", "knowledge", "Last", "-c", text("Last")]).code == 0
    shutil.rmtree(project.root / ".git" / CACHE)
    assert answers(project) == sorted([*known, ("Last", "project", "active")])
    assert not findings(project)
    assert not list(project.root.glob(".devcontext/**/.*.tmp"))
    report("random moments", **counts)
