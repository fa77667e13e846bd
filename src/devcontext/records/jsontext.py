"""JSON as people save it (comments, trailing commas), read with line numbers and edited one member at a time."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from devcontext.errors import UnreadableFile
from devcontext.records import limits
from devcontext.records.text import line_of

_STRING = r'"(?:[^"\\]|\\.)*+"?'


class Member(NamedTuple):
    key: str
    value: Any
    line: int
    start: int
    value_start: int
    end: int


def _blank(pattern: str, text: str, spared: str = _STRING) -> str:
    """Spaces in place of what `pattern` matches outside strings, so that offsets and line numbers hold."""
    return re.sub(f"(?s)({spared})|{pattern}", lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _without_comments(text: str) -> str:
    return _blank(r"(?://|#)[^\r\n]*|/\*.*?(?:\*/|\Z)|\xa0", text)


def _strict(text: str) -> str:
    # A comma that follows no value stays, and is refused.
    return _blank(r",(?=\s*[\]}])", _without_comments(text), rf"{_STRING}|[\[{{]\s*+,")


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise KeyError(key)
        found[key] = value
    return found


def _is_plain(text: str) -> bool:
    """Whether a small file is JSON as it stands. Most settings are, which spares a hook the compiling of patterns."""
    with suppress(ValueError):
        return text.count("{") + text.count("[") <= limits.NESTING and json.loads(text) is not None
    return False


def _shallow(text: str) -> str:
    strict = _strict(text)
    depth = 0
    for bracket in re.finditer(rf"(?s){_STRING}|([\[{{])|([\]}}])", strict):
        depth += bool(bracket[1]) - bool(bracket[2])
        if depth > limits.NESTING:
            cause = f"nests deeper than the limit of {limits.NESTING} levels"
            raise UnreadableFile(cause, "Flatten it", line=line_of(text, bracket.start()))
    return strict


def loads(text: str) -> Any:
    strict = text if _is_plain(text) else _shallow(text)
    try:
        value = json.loads(strict, object_pairs_hook=_no_repeats, strict=False, parse_constant=str)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except json.JSONDecodeError as error:
        line = error.lineno
        if marker := re.search(r"(?m)^<{7}( |$)", text):
            raise UnreadableFile(
                "has conflict markers", "Finish the merge", line=line_of(text, marker.start())
            ) from None
        if text.lstrip().startswith("```"):
            raise UnreadableFile("is inside a Markdown code fence", "Remove the ``` lines", line=line) from None
        raise UnreadableFile(f"is not valid JSON ({error.msg.lower()})", "Correct that line", line=line) from None
    except KeyError as error:
        line = line_of(text, max(text.rfind(json.dumps(error.args[0], ensure_ascii=False)), 0))
        raise UnreadableFile(f"has `{error.args[0]}` twice", "Keep one of them", line=line) from None
    except ValueError:
        raise UnreadableFile("holds half of a character pair or an endless number", "Remove it") from None
    return value


def load_object(text: str) -> dict[str, Any]:
    value = loads(text)
    if not isinstance(value, dict):
        raise UnreadableFile("is not a JSON object", 'Write it as {"key": "value"}')
    return value


def members(text: str) -> list[Member]:
    """The members of the object that `text` holds."""
    load_object(text)
    strict = _strict(text)
    return list(_members(strict, strict.index("{")))


def _members(strict: str, brace: int) -> Iterator[Member]:
    read = json.JSONDecoder(strict=False, parse_constant=str).raw_decode
    gap = re.compile(r"[\s,:]*")
    at, line, counted = brace + 1, 1, 0
    while strict[start := _after(gap, strict, at)] != "}":
        key, at = read(strict, start)
        value, at = read(strict, value_start := _after(gap, strict, at))
        line, counted = line + strict.count("\n", counted, start), start
        yield Member(key, value, line, start, value_start, at)


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def dumps(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def edit(text: str, changes: Mapping[str, Any]) -> str:
    """`text` with each member of `changes` set, or removed where its value is None. The rest stays byte for byte."""
    load_object(text)
    for key, value in changes.items():
        text = _set(text, _strict(text).index("{"), key, value)
    return text


def _set(text: str, brace: int, key: str, value: Any) -> str:
    strict = _strict(text)
    present = list(_members(strict, brace))
    newline = "\r\n" if "\r\n" in text else "\n"
    outer = _indent_at(text, brace)
    on_own_lines = not present or "\n" in text[brace : present[0].start]
    indent = _indent_at(text, present[0].start) if present else outer + "  "
    step = indent.removeprefix(outer) or "  "
    written = json.dumps(value, indent=step if on_own_lines else None, ensure_ascii=False)
    written = written.replace("\n", newline + indent)
    at = next((at for at, member in enumerate(present) if member.key == key), None)
    if at is not None:
        if value is None:
            return _remove(text, brace, present, at)
        return text[: present[at].value_start] + written + text[present[at].end :]
    if value is None:
        return text
    addition = (newline + indent if on_own_lines else " ") + f"{json.dumps(key, ensure_ascii=False)}: {written}"
    if not present:
        return text[: brace + 1] + addition + (newline + outer) * (text[brace + 1] == "}") + text[brace + 1 :]
    end = present[-1].end
    # A comment beside the last member stays beside it.
    beside = re.compile(r"[ \t]*(,?)[ \t]*(?://[^\r\n]*)?(?=[\r\n])").match(text, end)
    if beside and on_own_lines:
        return text[:end] + "," * (not beside[1]) + beside[0] + addition + beside[1] + text[beside.end() :]
    return text[:end] + "," + addition + text[end:]


def _remove(text: str, brace: int, present: list[Member], at: int) -> str:
    bare = _without_comments(text)
    member = present[at]
    start = len(text[: member.start].rstrip())
    comma = re.compile(r"\s*,").match(bare, member.end)
    rest = text[member.end : comma.end() - 1].rstrip(" ") + text[comma.end() :] if comma else text[member.end :]
    if start == brace + 1 and rest.lstrip()[0] == "}":
        return text[:start] + rest.lstrip()
    kept, rest = closed_up(text[: member.start], rest)
    if at and not comma:
        before = bare.index(",", present[at - 1].end)
        kept = kept[:before] + kept[before + 1 :]
    return kept + rest


def closed_up(before: str, after: str) -> tuple[str, str]:
    """The text on each side of something removed, without the gap that it leaves."""
    kept = before.rstrip()
    if re.search(r"[\r\n]", before[len(kept) :]) and not re.match(r"[ \t]*[\r\n]", after):
        # The line above may end in a comment, which would swallow what follows.
        return before, after.lstrip(" ")
    return kept, after


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]
