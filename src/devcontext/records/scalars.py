"""Single values of a header, read as their writer meant them and written so that any YAML reader agrees.

Everything stays text: stock YAML would turn `no`, `3.10` and `0123456` into False, 3.1 and 42798.
"""

import json
import re
from typing import Any

from devcontext.errors import UnreadableFile
from devcontext.records import limits

_CLOSER = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_NOT_TEXT_TO_YAML = r"(?i)y|n|yes|no|on|off|true|false|null|[-+.]?\d[\d_.:xoa-f+-]*|\d{4}-\d\d?-\d\d?[t ].*|\.(inf|nan)"


def split_comment(text: str) -> tuple[str, str]:
    """A value and the comment after it. `#43` is text: a comment's `#` has space on both sides."""
    if "#" not in text:
        return text, ""
    found = re.compile(r"(?:^|(?<!\s)\s+)#(?:\s.*)?$").search(text, max(_quote_end(text), 0))
    return (text[: found.start()], found[0]) if found else (text, "")


def _quote_end(text: str, start: int = 0) -> int:
    """The index after the quoted string that begins at `start`; `start` if none does; -1 if it never closes."""
    closer = _CLOSER.get(text[start : start + 1])
    if not closer:
        return start
    body = {'"': r'(?:[^"\\]|\\.)*+"', "'": r"(?:[^']|'')*+'"}.get(closer, f"[^{closer}]*{closer}")
    found = re.compile(body, re.DOTALL).match(text, start + 1)
    return found.end() if found else -1


def read_text(text: str, *, is_path: bool = False) -> str:
    text = text.strip()
    if text[:1] not in _CLOSER:
        return "" if text in ("~", "null") else text
    if is_path and len(text) > 1 and text[0] == text[-1] == '"':
        # In a Windows path, `\t` and `\n` are folders that start with t and n.
        return text[1:-1]
    end = _quote_end(text)
    if end < 0:
        raise UnreadableFile("has a quote that is never closed", f"Add the closing {_CLOSER[text[0]]}")
    if end < len(text) or (text[0] in "“‘" and not is_path):
        return text
    if text[0] == '"' and "\\" in text:
        unescaped = read_yaml(text)
        return unescaped if isinstance(unescaped, str) else text[1:-1]
    return text[1:-1].replace("''", "'") if text[0] == "'" else text[1:-1]


def split_list(text: str, separators: str = ",") -> list[str]:
    """Split at separators that are outside quotes and brackets, so that `*.{ts,tsx}` stays whole."""
    items, start, depth, at = [], 0, 0, 0
    may_quote = True
    while at < len(text):
        character = text[at]
        if may_quote and character in _CLOSER and (end := _quote_end(text, at)) > 0:
            at, may_quote = end, False
            continue
        depth = max(0, depth + (character in "[{(") - (character in "]})"))
        if character in separators and not depth:
            items.append(text[start:at])
            start, may_quote = at + 1, True
        elif not character.isspace():
            may_quote = False
        at += 1
    return [item.strip() for item in (*items, text[start:]) if item.strip()]


def read_yaml(text: str) -> Any:
    """Nested YAML with every scalar as text, or None if it is not YAML."""
    import yaml

    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING:
                raise UnreadableFile(f"nests deeper than the limit of {limits.NESTING} levels", "Flatten the header")
            if isinstance(event, yaml.AliasEvent):
                return None
        value = yaml.load(text, yaml.BaseLoader)
        # An escape can spell half of a character pair, which no file or reply can carry.
        json.dumps(value, ensure_ascii=False).encode()
    except (yaml.YAMLError, ValueError, OverflowError):
        return None
    return value


def write_text(text: str, *, in_list: bool = False) -> str:
    if not text.isprintable():
        quoted = json.dumps(text, ensure_ascii=False)
        return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
    plain = (
        re.fullmatch(r"[\w./(](?:.*[^\s:])?", text)
        and not re.search(r": | #" + (r"|[,\[\]{}?]" if in_list else ""), text)
        and not re.fullmatch(_NOT_TEXT_TO_YAML, text)
    )
    return text if plain else "'" + text.replace("'", "''") + "'"
