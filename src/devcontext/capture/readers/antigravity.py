"""Antigravity: a log of steps. It names no folder, and a tool's output is tied to its call by order alone."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from devcontext.capture.readers.events import (
    ABORT,
    PATH_KEYS,
    Event,
    Head,
    Row,
    first_of,
    mapping,
    mappings,
    string,
    text_of,
    tool_event,
)

_EDITS = ("write_to_file", "replace_file_content", "multi_replace_file_content")
_OUTPUTS = ("GENERIC", "RUN_COMMAND", "VIEW_FILE", "CODE_ACTION", "LIST_DIRECTORY", "GREP_SEARCH", "MCP_TOOL")


def transcripts(roots: Sequence[Path]) -> Iterator[Path]:
    return (Path.home() / ".gemini").glob("antigravity*/brain/*/.system_generated/logs/transcript.jsonl")


def head(rows: Iterable[Row], path: Path) -> Head | None:
    name = path.parents[2].name if path.parent.parent.name == ".system_generated" else path.stem
    found = None
    for row in rows:
        if row.get("type") in ("USER_INPUT", "PLANNER_RESPONSE"):
            found = Head(name)
        for arguments in map(_arguments, mappings(row.get("tool_calls"))):
            place = first_of(arguments, ("Cwd", "DirectoryPath", *PATH_KEYS))
            # Its plans and notes live in its own folder, which says nothing about the repository.
            if found and place and ".gemini" not in Path(place).parts:
                return Head(name, str(Path(place).parent) if place == first_of(arguments, PATH_KEYS) else place)
    return found


def _arguments(call: Row) -> Row:
    arguments = dict(mapping(call.get("args")))
    for key, value in arguments.items():
        # Some versions encode each value as JSON a second time.
        if string(value).startswith('"'):
            with suppress(ValueError):
                arguments[key] = json.loads(value)
    return arguments


def events(rows: Iterable[Row]) -> Iterator[Event]:
    calls: deque[Row] = deque()
    for row in rows:
        kind, text = row.get("type"), text_of(row.get("content"))
        if kind in ("USER_INPUT", "PLANNER_RESPONSE"):
            while calls:
                yield _call(calls.popleft(), "", failed=False)
        if row.get("status") in ("CANCELED", "CANCELLED"):
            calls.clear()
            yield ABORT
        elif kind == "USER_INPUT":
            request = re.search(r"(?s)<USER_REQUEST>(.*?)(?:</USER_REQUEST>|\Z)", text)
            yield Event("user", request[1] if request else text, string(row.get("created_at")))
        elif kind == "PLANNER_RESPONSE":
            yield Event("assistant", text)
            calls += mappings(row.get("tool_calls"))
        elif kind in _OUTPUTS and calls:
            yield _call(calls.popleft(), text, failed=row.get("status") == "ERROR")
    yield from (_call(call, "", failed=True) for call in calls)


def _call(call: Row, output: str, *, failed: bool) -> Event:
    name, arguments = string(call.get("name")), _arguments(call)
    if server := string(arguments.get("ServerName")):
        name = f"{server}_{arguments.get('ToolName')}"
    return tool_event(name, arguments, output, failed=failed, edits=name in _EDITS)
