"""OpenCode: its SQLite database, opened read-only, or the JSON that `opencode export` prints."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from devcontext.capture.readers import rows
from devcontext.capture.readers.events import ABORT, Event, Head, Row, is_nonzero, mapping, mappings, string, tool_event
from devcontext.errors import UnreadableFile

_EDITS = ("edit", "write", "multiedit")


def is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        fix = "Try again, or capture the output of `opencode export`"
        raise UnreadableFile(f"cannot be read as OpenCode's database ({error})", fix, path=path) from None


def sessions(path: str) -> list[tuple[Head, float]]:
    """Each session, and when it last changed."""
    query = """select id, directory, parent_id,
        max(time_updated, coalesce((select max(time_updated) from message where session_id = session.id), 0))
        from session"""
    with _opened(path) as database:
        found = database.execute(query).fetchall()
    return [(Head(str(name), string(folder), bool(parent)), (at or 0) / 1000) for name, folder, parent, at in found]


def exported_head(path: str) -> Head | None:
    for info in rows.values_of(path, "info", rows.Damage()):
        if (name := string(info.get("id"))) and "directory" in info:
            return Head(name, string(info["directory"]), bool(info.get("parentID")))
    return None


def read(path: str, session_id: str, damage: rows.Damage) -> Iterator[Event]:
    if not is_database(path):
        for message in rows.values_of(path, "messages", damage):
            yield from _events(mapping(message.get("info")), mappings(message.get("parts")))
        return
    with _opened(path) as database:
        query = "select id from message where session_id = ? order by time_created, id"
        # A message at a time: a query left open while a model thinks would hold OpenCode's log back.
        for message_id in database.execute(query, (session_id,)).fetchall():
            infos = database.execute("select data from message where id = ?", message_id).fetchall()
            parts = database.execute("select data from part where message_id = ? order by id", message_id).fetchall()
            for (info,) in infos:
                yield from _events(_parsed(info, damage), (_parsed(part, damage) for (part,) in parts))


def _parsed(data: str, damage: rows.Damage) -> Row:
    with suppress(ValueError, TypeError, RecursionError):
        return mapping(json.loads(data))
    damage.skipped += 1
    return {}


def _events(info: Row, parts: Iterable[Row]) -> Iterator[Event]:
    if info.get("role") == "user":
        at = str(mapping(info.get("time")).get("created", ""))
        yield Event("user", _unquoted("\n".join(filter(None, map(_text, parts)))), at)
    elif info.get("role") == "assistant" and info.get("summary") is not True:
        for part in parts:
            if part.get("type") == "tool":
                yield _call(string(part.get("tool")), mapping(part.get("state")))
            else:
                yield Event("assistant", _text(part))
        if info.get("error"):
            yield ABORT


def _text(part: Row) -> str:
    is_said = part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")
    return string(part.get("text")) if is_said else ""


def _unquoted(prompt: str) -> str:
    """`opencode run` puts quotes round its argument."""
    inner = prompt[1:-1]
    is_quoted = prompt[:1] == prompt[-1:] == '"' and '"' not in inner.replace('\\"', "")
    return inner.replace('\\"', '"') if is_quoted else prompt


def _call(name: str, state: Row) -> Event:
    metadata = mapping(state.get("metadata"))
    failed = state.get("status") != "completed" or is_nonzero(metadata.get("exit"))
    output = string(state.get("output") or state.get("error"))
    event = tool_event(name, mapping(state.get("input")), output, failed=failed, edits=name in _EDITS)
    patched = tuple(filter(None, (string(each.get("filePath")) for each in mappings(metadata.get("files")))))
    return event._replace(call=" ".join(patched), changed=patched) if patched and not failed else event
