"""What a release has promised keeps working in every later one."""

import json
import shutil
from pathlib import Path

import pytest
from projects import WEBHOOK
from surfaces import ROOT, SNAPSHOT, interfaces

from devcontext import Memory

FROZEN = Path(__file__).with_name("format-1")
TYPES = {"decision", "discovery", "knowledge", "convention", "failed_attempt", "procedure", "task", "session"}


def test_no_promised_interface_is_gone_and_every_new_one_is_promised():
    promised = set(SNAPSHOT.read_text().splitlines())
    assert promised - interfaces() == set(), "Programs rely on these."
    assert interfaces() - promised == set(), "Run `python tests/promises/regenerate.py`."


@pytest.fixture
def frozen(project, tmp_path, monkeypatch):
    shutil.copytree(FROZEN / "project", project.root / ".devcontext", dirs_exist_ok=True)
    shutil.copytree(FROZEN / "local", project.root / ".git/devcontext", dirs_exist_ok=True)
    monkeypatch.setenv("DEVCONTEXT_HOME", str(shutil.copytree(FROZEN / "user", tmp_path / "user")))
    project.write("src/payment/webhook.py", WEBHOOK.replace("return None", "return False"))
    project.commit()
    return project


def test_a_format_1_store_opens_whole_and_unchanged(frozen):
    expected = json.loads((FROZEN / "expected.json").read_text())
    assert {(each["scope"], each["type"]) for each in expected["memories"]} == {
        (scope, name) for scope in ("project", "local", "user") for name in TYPES
    }
    for name, command in (("memories", ("list", "--all")), ("candidates", ("review", "--list"))):
        answer = frozen.json(*command)
        found = {each["id"]: each for each in answer["data"]}
        assert (answer["status"], sorted(found)) == ("ok", [each["id"] for each in expected[name]])
        for each in expected[name]:
            assert {key: found[each["id"]].get(key) for key in each} == each
    frozen.run("check")
    assert frozen.git("status", "--porcelain") == ""


def test_its_settings_grants_logs_and_rejections_still_hold(frozen):
    settings = {each["key"]: each["value"] for each in frozen.json("settings")["data"]}
    assert (settings["synonyms"], settings["trusted_branch"], settings["capture_max_calls"]) == (
        [["buyer", "customer"]],
        "main",
        5,
    )
    assert frozen.json("grant", "show", "--client", "cursor-vscode")["data"]["scopes"] == ["project"]
    assert [each["query"] for each in frozen.json("audit")["data"]] == ["webhooks"]
    assert "Speed up checkout" in frozen.run("sessions").out
    with Memory(frozen.root) as memory:
        assert (
            "It does" in memory.propose("knowledge", "Stripe never repeats itself", "Every event comes once.").notes[0]
        )
        assert "Not ours" in memory.propose("task", "A rejected task").notes[0]
    frozen.run("review", "--approve-all")
    frozen.run("check")


def test_the_example_is_valid_and_has_every_type_and_a_candidate(project):
    shutil.copytree(ROOT / ".devcontext-example", project.root / ".devcontext", dirs_exist_ok=True)
    project.run("check", "--stale")
    assert {entry.type for entry in project.memory.memories()} == TYPES
    assert len(project.waiting()) == 1
