"""Arguments as models really send them: a list as a string, a number as text, null for what is left out."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from devcontext.errors import InvalidInput
from devcontext.mcp.tools import PROJECT_PATH, Tool
from devcontext.records import keys
from devcontext.records.scalars import split_list

# Names that the file format or a neighbouring tool uses for the same thing.
_ALSO = {"related_files": "files", "file": "files", "files_changed": "files", "id": "ids", "status": "outcome"}
# In a bare string for one of these, a comma separates items.
_SPLIT = ("files", "tags", "links")


def normalized(name: str, tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    schemas = tool.arguments | PROJECT_PATH
    found = {}
    for written, value in given.items():
        if (key := written if written in schemas else _ALSO.get(written, "")) not in schemas:
            raise InvalidInput(f"{name} has no argument {written[:60]!r}", f"It takes: {', '.join(schemas)}")
        if value is not None and (value != "" or schemas[key]["type"] == "string"):
            try:
                if key in _SPLIT and isinstance(value, str) and not value.lstrip().startswith("["):
                    value = split_list(value, ",\n")
                found[key] = _READERS[schemas[key]["type"]](value)
            except (ValueError, OverflowError):
                raise InvalidInput(
                    f"`{key}` is not of the type {schemas[key]['type']}", "Correct it and call again"
                ) from None
    if missing := [key for key in tool.required if key not in found]:
        raise InvalidInput(f"{name} needs `{'` and `'.join(missing)}`", f"It takes: {', '.join(schemas)}")
    return found


def _text(value: object) -> str:
    # Some clients parse text that looks like JSON before they send it.
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _list(value: object) -> list[str]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return [_text(item) for item in (value if isinstance(value, list) else [value]) if item not in (None, "")]


_READERS: dict[str, Any] = {
    "string": _text,
    "array": _list,
    "integer": lambda value: int(float(_text(value))),
    "boolean": keys.truth,
}
