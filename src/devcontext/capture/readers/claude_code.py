"""Claude Code: one JSON Lines file a session, in a folder named after where it ran."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from devcontext.capture.readers.events import ABORT, Event, Head, Row, mapping, mappings, string, text_of, tool_event

_EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_NOT_CONVERSATION = ("isSidechain", "isMeta", "isCompactSummary")
# Longer folder names are cut, and end in a hash.
_LONGEST_NAME = 200
_MOST_OPEN_CALLS = 100


def transcripts(roots: Sequence[Path]) -> Iterator[Path]:
    projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    starts = tuple(_slug(str(root))[:_LONGEST_NAME] for root in roots)
    for folder in projects.glob("*"):
        if _slug(folder.name).startswith(starts):
            yield from folder.glob("*.jsonl")


def _slug(path: str) -> str:
    return re.sub("[^a-z0-9]", "-", path.lower())


def head(rows: Iterable[Row], path: Path) -> Head | None:
    for row in rows:
        if row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict):
            return Head(string(row.get("sessionId")) or path.stem, string(row.get("cwd")), bool(row.get("isSidechain")))
    return None


def events(rows: Iterable[Row]) -> Iterator[Event]:
    calls: dict[str, Row] = {}
    for row in rows:
        if row.get("type") not in ("user", "assistant") or any(map(row.get, _NOT_CONVERSATION)):
            continue
        content = mapping(row.get("message")).get("content")
        text, blocks = text_of(content), mappings(content)
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if row.get("isApiErrorMessage") or (row["type"] == "user" and text.startswith("[Request interrupted by user")):
            yield ABORT
        elif row["type"] == "assistant":
            yield Event("assistant", text)
            calls |= {string(block.get("id")): block for block in blocks if block.get("type") == "tool_use"}
            while len(calls) > _MOST_OPEN_CALLS:
                del calls[next(iter(calls))]
        elif not results:
            yield Event("user", text, string(row.get("timestamp")))
        for result in results:
            # Without its call, a result could be our own recall.
            if call := calls.pop(string(result.get("tool_use_id")), None):
                name, output = string(call.get("name")), text_of(result.get("content"))
                failed = bool(result.get("is_error"))
                yield tool_event(name, mapping(call.get("input")), output, failed=failed, edits=name in _EDITS)
