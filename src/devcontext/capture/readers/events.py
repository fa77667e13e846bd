"""What every transcript comes down to, and how to take values from rows that may have any shape."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

Row = dict[str, Any]

_SUBJECT_KEYS = ("command", "cmd", "CommandLine")
PATH_KEYS = ("file_path", "filePath", "notebook_path", "TargetFile", "AbsolutePath", "absolute_path")


class Head(NamedTuple):
    """`folder` is where the agent ran. A subagent's session has no person in it."""

    id: str
    folder: str = ""
    is_subagent: bool = False


class Event(NamedTuple):
    """`kind` is user, assistant, tool or abort. A tool event holds the call and, in `text`, its result."""

    kind: str
    text: str = ""
    at: str = ""
    tool: str = ""
    call: str = ""
    failed: bool = False
    changed: tuple[str, ...] = ()


ABORT = Event("abort")


def mapping(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Row]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def is_nonzero(exit_code: object) -> bool:
    return exit_code not in (None, 0, "0", "")


def text_of(content: object) -> str:
    """A string, or the text blocks of a list. Images and a model's thinking are left out."""
    blocks = [content] if isinstance(content, dict) else mappings(content)
    texts = (string(block.get("text")) for block in blocks if not block.get("thought"))
    return string(content) or "\n".join(filter(None, texts))


def first_of(values: Row, keys: Iterable[str]) -> str:
    return next(filter(None, (string(values.get(key)) for key in keys)), "")


def tool_event(name: str, arguments: Row, result: str, *, failed: bool, edits: bool) -> Event:
    path = first_of(arguments, PATH_KEYS)
    call = first_of(arguments, _SUBJECT_KEYS) or path or json.dumps(arguments, ensure_ascii=False)
    changed = (path,) if edits and path and not failed else ()
    return Event("tool", result, tool=name, call=call, failed=failed, changed=changed)
