"""The events on which each agent runs `devcontext hook`."""

import json
import os
import shlex
from importlib import resources
from typing import Any

from devcontext.agents.edits import NAME, Edit, OwnFile
from devcontext.agents.json_edits import Hooks, WithRequired
from devcontext.agents.places import Target

_SECONDS = 10
# Codex refuses more than this for SessionEnd.
_SECONDS_AT_END = 3


def _command(target: Target, agent: str) -> str:
    program = shlex.join(word.replace(os.sep, "/") for word in target.program)
    return f"{program} hook {agent}"


def _grouped(target: Target, agent: str, events: dict[str, str], *, unit: int = 1, **more: str) -> Edit:
    """`events` maps each to the tools that it is for."""
    # A shell that cannot find us exits 127, which agents show as an error or take as a refusal.
    # This spelling is one that sh and PowerShell share.
    command = f"{_command(target, agent)}; exit 0"
    entries: dict[str, dict[str, Any]] = {}
    for event, tools in events.items():
        seconds = _SECONDS_AT_END if event == "SessionEnd" else _SECONDS
        handler = {"type": "command", "command": command, **more, "timeout": seconds * unit}
        entries[event] = ({"matcher": tools} if tools else {}) | {"hooks": [handler]}
    return Hooks(entries)


def claude_code(target: Target) -> Edit:
    edits = "Edit|MultiEdit|Write|NotebookEdit"
    events = {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": f"Read|{edits}|Bash", "PostToolUse": edits}
    return _grouped(target, "claude-code", events | {"PostToolUseFailure": "Bash", "Stop": "", "SessionEnd": ""})


def codex(target: Target) -> Edit:
    tools = "apply_patch|Bash"
    events = {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": tools, "PostToolUse": tools}
    events |= {"Stop": "", "SessionEnd": ""}
    return _grouped(target, "codex", events, commandWindows=_command(target, "codex"))


def gemini(target: Target) -> Edit:
    tools = "^(read_file|replace|write_file|run_shell_command)$"
    events = {"SessionStart": "", "BeforeAgent": "", "AfterTool": tools, "AfterAgent": "", "SessionEnd": ""}
    return _grouped(target, "gemini", events, unit=1_000)


def cursor(target: Target) -> Edit:
    events = ("sessionStart", "beforeSubmitPrompt", "postToolUse", "preCompact", "stop", "sessionEnd")
    entry = {"command": _command(target, "cursor"), "timeout": _SECONDS}
    return WithRequired(Hooks(dict.fromkeys(events, entry)), ("version",), 1)


def opencode(target: Target) -> Edit:
    source = resources.files(__package__).joinpath("opencode.js").read_text(encoding="utf-8")
    return OwnFile("//", source.replace(json.dumps([NAME]), json.dumps(target.program), 1))
