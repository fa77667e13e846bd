"""Adds and removes one value at any depth of commented JSON. Every other byte stays as it is."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from devcontext.errors import UnreadableFile
from devcontext.records import jsontext
from devcontext.records.text import line_of

Route = tuple[str | int, ...]

_COMMENT = r"(?://|#)[^\r\n]*|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(rf'(?s){_COMMENT}|("(?:[^"\\]|\\.)*+"|[\[\]{{}},:]|[^\s\[\]{{}},:"/#]+)')


@dataclass
class _Node:
    """`first` is where its key begins, or its value if it has no key. `comma` is where the one after it stands."""

    first: int
    start: int
    end: int
    key: str | int = 0
    comma: int | None = None
    children: list["_Node"] = field(default_factory=list)


@lru_cache(maxsize=4)
def load(text: str) -> dict[str, Any]:
    """Callers share the value and must not change it. Bytes that were not UTF-8 read as `?`."""
    return jsontext.load_object(text.encode(errors="replace").decode()) if text.strip() else {}


def find(value: Any, route: Route) -> Any:
    """The value at `route`, or None."""
    for key in route:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _parse(text: str) -> _Node:
    stack = [_Node(0, 0, 0)]
    key = None
    for token in (token for token in _TOKEN.finditer(text) if token[1] not in (None, ":")):
        parent = stack[-1]
        if token[1] == ",":
            parent.children[-1].comma = token.start()
        elif token[1] in "]}":
            stack.pop().end = token.end()
        elif len(stack) > 1 and text[parent.start] == "{" and not key:
            key = token
        else:
            name = json.loads(key[1], strict=False) if key else len(parent.children)
            parent.children.append(_Node((key or token).start(), token.start(), token.end(), name))
            key = None
            if token[1] in "[{":
                stack.append(parent.children[-1])
    return stack[0].children[0]


def _walk(text: str, route: Route) -> list[_Node]:
    """The top object, then each node of `route` as far as it exists."""
    nodes = [_parse(text)]
    for key in route:
        if not (child := next((child for child in nodes[-1].children if child.key == key), None)):
            break
        nodes.append(child)
    return nodes


def put(text: str, route: Route, value: Any) -> str:
    """Set a member, making the objects above it. A route that ends in -1 appends to a list."""
    nodes = _walk(text, route)
    node, missing = nodes[-1], route[len(nodes) - 1 :]
    is_replaced = not missing or text[node.start : node.end] == "null"
    for key in reversed(missing if is_replaced else missing[1:]):
        value = {key: value} if isinstance(key, str) else [value]
    if is_replaced:
        return text[: node.start] + _written(text, value, _indent(text, node.first), "  ") + text[node.end :]
    is_member = isinstance(missing[0], str)
    if text[node.start] != "[{"[is_member]:
        cause = (
            f"has a `{'.'.join(map(str, route[: len(nodes) - 1]))}` that is not {('a list', 'an object')[is_member]}"
        )
        raise UnreadableFile(cause, "Correct or remove it", line=line_of(text, node.start))
    return _insert(text, node, f"{json.dumps(missing[0])}: " * is_member, value)


def _insert(text: str, parent: _Node, label: str, value: Any) -> str:
    newline, outer = newline_of(text), _indent(text, parent.start)
    inside_ends = len(text[: parent.end - 1].rstrip(" \t\r\n"))
    if not parent.children:
        addition = f"{newline}{outer}  {label}{_written(text, value, outer + '  ', '  ')}"
        return text[:inside_ends] + addition + (newline + outer) * (inside_ends == parent.end - 1) + text[inside_ends:]
    last = parent.children[-1]
    after = last.end if last.comma is None else last.comma + 1
    if "\n" in text[parent.start : parent.children[0].first]:
        indent = _indent(text, last.first)
        addition = newline + indent + label + _written(text, value, indent, indent.removeprefix(outer) or "  ")
        # Comments after the last entry stay with it.
        at = max(after, inside_ends)
    else:
        addition, at = f" {label}{json.dumps(value)}", after
    if last.comma is None:
        return f"{text[:after]},{text[after:at]}{addition}{text[at:]}"
    return f"{text[:at]}{addition},{text[at:]}"


def drop(text: str, route: Route) -> str:
    """Remove a value, and each object or list above it that is left with nothing, not even a comment."""
    nodes = _walk(text, route)
    if len(nodes) <= len(route):
        return text
    parent, node = nodes[-2:]
    rest = text[node.end :] if node.comma is None else text[node.end : node.comma] + text[node.comma + 1 :]
    before, rest = jsontext.closed_up(text[: node.first], rest)
    if node.comma is None and len(parent.children) > 1:
        comma = parent.children[-2].comma or 0
        before = before[:comma] + before[comma + 1 :]
    if before[parent.start + 1 :].strip() or not rest.lstrip().startswith(("]", "}")):
        return before + rest
    emptied = before.rstrip() + rest.lstrip()
    return drop(emptied, route[:-1]) if len(route) > 1 else emptied


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _written(text: str, value: Any, indent: str, step: str) -> str:
    return json.dumps(value, indent=step).replace("\n", newline_of(text) + indent)


def _indent(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line.removesuffix(line.lstrip(" \t"))
