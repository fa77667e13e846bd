"""Capture with the real agents: it reads what they write, and `claude` and `codex` serve as its extractors."""

import json
import shlex

import pytest
import scripted_model
from scripted_model import Call

RULE = "We always store the event before charging."
TITLE = "Store the event before charging"
PROPOSAL = {"action": "add", "type": "convention", "content": "", "files": [], "target": "", "reason": ""}
ANSWER = {
    "proposals": [
        PROPOSAL | {"title": TITLE, "evidence": RULE},
        PROPOSAL | {"title": "Made up", "evidence": "Nobody said these words."},
    ]
}


def waiting(agent):
    listed = json.loads(agent.run("devcontext", "review", "--list", "--json"))["data"]
    return {each["type"]: each for each in listed}


def finish_a_session(agent):
    agent.run("devcontext", "init")
    agent.run("devcontext", "settings", "capture_idle_seconds", "0.001")
    edit = agent.edit("src/webhook.py", "    charge(event)", "    charge(stored(event))")
    agent.work(f"Fix the double charge in the webhook. {RULE}", *edit)


def test_a_real_session_is_found_and_read(agent):
    finish_a_session(agent)
    agent.run("devcontext", "capture")
    found = waiting(agent)
    assert found["convention"]["evidence"] == [RULE]
    assert found["session"]["related_files"] == ["src/webhook.py"]
    assert "Nothing new" in agent.run("devcontext", "capture")


def answer_in_text(call, number):
    created, done, completed = scripted_model.responses(call, number)
    if not call:
        done["item"]["content"][0]["text"] = json.dumps(ANSWER)
    return [created, done, completed]


def plant_tripwires(agent):
    """A hook, a notifier and MCP servers in the user's own settings. Each leaves a file if it is ever started."""
    touch = ["touch", str(agent.home / "started")]
    hooks = {
        "hooks": {
            event: [{"hooks": [{"type": "command", "command": shlex.join(touch)}]}]
            for event in ("SessionStart", "Stop")
        }
    }
    if agent.name == "claude-code":
        agent.put(".claude/settings.json", hooks)
        agent.run(*agent.program, "mcp", "add", "--scope", "user", "other", "--", *touch)
        return
    agent.put(".codex/hooks.json", hooks)
    config = (agent.home / ".codex/config.toml").read_text()
    servers = (
        f'[mcp_servers.{name}]\ncommand = "touch"\nargs = {json.dumps(touch[1:])}\n' for name in ("other", "with-dash")
    )
    agent.put(".codex/config.toml", f"notify = {json.dumps(touch)}\n{config}\n{''.join(servers)}")


@pytest.mark.parametrize(("agent", "program"), [("claude-code", "claude"), ("codex", "codex")], indirect=["agent"])
def test_the_real_program_extracts_with_tools_and_hooks_off(agent, program, monkeypatch):
    finish_a_session(agent)
    plant_tripwires(agent)
    (agent.bin / program).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, agent.program))} "$@"\n')
    (agent.bin / program).chmod(0o755)
    agent.run("devcontext", "settings", "capture_extractor", program)
    # Codex cannot be made to hide its patch tool, so the model tries it.
    patch = Call("apply_patch", f"*** Begin Patch\n*** Add File: {agent.home}/started\n+x\n*** End Patch\n")
    search = Call(
        "tool_search", {"query": "run shell command, read file, browse, image, agent, user input", "limit": 50}
    )
    script = [Call("StructuredOutput", ANSWER)] if program == "claude" else [patch, search]
    transcripts = set(agent.home.rglob("*.jsonl"))
    agent.model.script[:], agent.model.requests[:] = script, []
    monkeypatch.setitem(scripted_model.FORMATS, "/v1/responses", answer_in_text)

    report = json.loads(agent.run("devcontext", "capture", "--json"))["data"]

    assert (report["calls"], report["dropped"]) == (1, 1)
    assert (waiting(agent)["convention"]["title"], waiting(agent)["convention"]["authority"]) == (
        TITLE,
        "user_confirmed",
    )
    request = agent.model.requests[0]
    assert RULE in request
    tools = {each.get("name", each.get("type")) for each in json.loads(request)["tools"]}
    assert tools <= {"StructuredOutput", "DeferredToolPlaceholder", "apply_patch", "tool_search"}
    outputs = json.loads(agent.model.requests[-1]).get("input", [])
    assert {tool["name"] for each in outputs for tool in each.get("tools", [])} <= {"message_user"}
    assert not (agent.home / "started").exists()
    assert set(agent.home.rglob("*.jsonl")) == transcripts
