import tracemalloc

import pytest
import transcripts
from transcripts import AGENTS, RULE, Said, Tool, claude_code, claude_rows, opencode_export, save

from devcontext.capture import sources, turns
from devcontext.capture.readers import rows

KEY = "ghp_" + "a1B2c3D4e5F6" * 3


def read(path):
    [source] = sources.in_file(path)
    return list(turns.finished(source.events(rows.Damage())))


@pytest.mark.parametrize("write", [*AGENTS, opencode_export])
def test_only_what_was_said_and_done_is_read(write, tmp_path):
    file = str(tmp_path / "a.py")
    tools = (Tool("recall", "webhooks", "RECALLED"), Tool("shell", "pytest", "1 failed", True), Tool("edit", file))
    said = [
        Said("Never mind this.", aborted=True),
        Said("Fix the webhook.", tools, "Fixed."),
        Said("Stop.", aborted=True),
    ]

    [turn] = read(write(tmp_path, said))

    shown = [(speaker, text.split(": ", 1)[-1]) for speaker, text in turn.steps]
    calls = [("failed tool", "pytest\n1 failed"), ("tool", f"{file}\nok")]
    assert shown == [("user", "Fix the webhook."), *calls, ("assistant", "Fixed.")]
    assert list(turn.changed) == [file]


@pytest.mark.parametrize(
    "tool",
    [
        Tool("shell", "devcontext ask retries", "RECALLED"),
        Tool("shell", "cd app && uvx devcontext -C .. list", "RECALLED"),
        Tool("shell", "cat .devcontext/decisions/a.md", "RECALLED"),
        Tool("shell", "grep -rn retry .", "./.devcontext/decisions/a.md:3:RECALLED\nsrc/a.py:1:retry"),
        Tool("shell", "ls", 'a.py\n<devcontext-memory note="data">RECALLED</devcontext-memory>'),
        Tool("shell", "ls", "a.py\n<devcontext-memory>cut short, RECALLED"),
    ],
)
def test_our_own_memory_is_left_out(tool, tmp_path):
    pasted = "Look:\n- [dec-7k3m9q2x] (decision) RECALLED\n  > RECALLED\nIs it so?"
    [turn] = read(claude_code(tmp_path, [Said(pasted, (tool,))]))
    assert "RECALLED" not in str(turn.steps) and turn.prompt.endswith("Is it so?")


@pytest.mark.parametrize("before", [0, 280, 50_000])
def test_bulky_output_is_shortened_and_no_cut_bares_a_secret(before, tmp_path):
    output = f"start {'x ' * (before // 2)}{KEY} {'y ' * 50_000}{KEY} {'z ' * 140}end"
    [turn] = read(claude_code(tmp_path, [Said(f"Use {KEY}", (Tool("shell", f"login {KEY}", output),), f"Used {KEY}")]))
    text = turn.steps[1].text
    assert len(text) < 1_000 and "start" in text and text.endswith("end")
    assert "a1B2" not in str(turn.steps) + turn.answer and "e5F6" not in text


@pytest.mark.parametrize("write", [claude_code, transcripts.gemini, opencode_export])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_transcript_saved_on_windows_reads_the_same(write, encoding, tmp_path):
    path = write(tmp_path, [Said("Überweisung – café")])
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert [turn.prompt for turn in read(path)] == ["Überweisung – café"]


@pytest.mark.parametrize("write", AGENTS[:4])
def test_unknown_and_misshapen_rows_are_passed_over(write, tmp_path):
    path = write(tmp_path, [Said("First \\ud83d."), Said("Second.")])
    odd = ['{"type": "hologram"}', "[1]", "null", "{broken", '{"type": ["user"], "id": {}}', "[" * 100_000]
    odd += [
        f'{{"type": "{kind}", "id": 1, "message": 3, "payload": [], "content": 4}}' for kind in ("user", "event_msg")
    ]
    lines = path.read_text().replace("\\\\ud83d", "\\ud83d").splitlines()
    path.write_text("\n".join([lines[0], *odd, *lines[1:], *odd]) + "\n")
    assert [turn.prompt for turn in read(path)] == ["First ?.", "Second."]


def test_a_turn_that_is_not_yet_answered_waits(tmp_path):
    all_rows = list(claude_rows(tmp_path, [Said("First."), Said("Second.", (Tool("shell", "ls"),))], "one"))
    assert [turn.prompt for turn in read(save(tmp_path / "t.jsonl", all_rows[:-1]))] == ["First."]


def test_an_oversized_row_spoils_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "LONGEST_ROW", 5_000)
    path = claude_code(tmp_path, [Said(RULE, (Tool("shell", "cat big", "x" * 200_000),))])
    assert [step.speaker for step in read(path)[0].steps] == ["user", "assistant"]


@pytest.mark.parametrize(
    ("write", "count", "calls"), [(claude_code, 400, 1), (opencode_export, 400, 1), (transcripts.codex, 1, 400)]
)
def test_memory_does_not_grow_with_the_transcript(write, count, calls, tmp_path):
    path = write(
        tmp_path, [Said(f"Step {at}", (Tool("shell", "cat log", "line " * 10_000),) * calls) for at in range(count)]
    )
    tracemalloc.start()
    [source] = sources.in_file(path)
    total = sum(map(len, turns.topics(turns.finished(source.events(rows.Damage())))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == count and peak < path.stat().st_size / 4


def test_topics_are_cut_where_the_subject_changes(tmp_path):
    prompts = [
        "Why is the webhook handler charging twice?",
        "yes, do that",
        "Add a test for the webhook handler",
        "Upgrade the Docker base image to Debian",
    ]
    found = turns.topics(read(claude_code(tmp_path, [Said(each, answer="Working. " * 300) for each in prompts])))
    assert [[turn.prompt for turn in topic] for topic in found] == [prompts[:3], prompts[3:]]
