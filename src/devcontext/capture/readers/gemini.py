"""Gemini CLI: a header row, then messages. A message is written again each time that it grows."""

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path

from devcontext.capture.readers.events import ABORT, Event, Head, Row, mapping, mappings, string, text_of, tool_event
from devcontext.capture.readers.rows import open_text

_EDITS = ("replace", "write_file")
_FILES_PASTED = "--- Content from referenced files ---"


def home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def transcripts(roots: Sequence[Path]) -> Iterator[Path]:
    for slug, folder in _folders().items():
        if any(Path(folder).is_relative_to(root) for root in roots):
            yield from (home() / "tmp" / slug / "chats").glob("session-*.jsonl")


def _folders() -> dict[str, str]:
    with suppress(OSError, ValueError), open_text(str(home() / "projects.json")) as file:
        listed = mapping(json.load(file))
        return {string(slug): folder for folder, slug in mapping(listed.get("projects", listed)).items()}
    return {}


def head(rows: Iterable[Row], path: Path) -> Head | None:
    for row in islice(rows, 1):
        if "projectHash" in row and (name := string(row.get("sessionId"))):
            return Head(name, _folders().get(path.parent.parent.name, ""), row.get("kind") == "subagent")
    return None


def events(rows: Iterable[Row]) -> Iterator[Event]:
    messages = (row for row in rows if "id" in row and "type" in row)
    for _, versions in groupby(messages, key=lambda row: row["id"]):
        row = deque(versions, maxlen=1)[0]
        text = text_of(row.get("content"))
        if row["type"] == "user":
            yield Event("user", text.partition(_FILES_PASTED)[0], string(row.get("timestamp")))
        elif row["type"] == "info" and text.startswith("Request cancelled"):
            yield ABORT
        elif row["type"] == "gemini":
            yield Event("assistant", text)
            yield from map(_call, mappings(row.get("toolCalls")))


def _call(call: Row) -> Event:
    replies = (mapping(mapping(part.get("functionResponse")).get("response")) for part in mappings(call.get("result")))
    output = "\n".join(string(reply.get("output") or reply.get("error")) for reply in replies)
    name = string(call.get("name"))
    failed = call.get("status") != "success"
    return tool_event(name, mapping(call.get("args")), output, failed=failed, edits=name in _EDITS)
