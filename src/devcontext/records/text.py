"""Text as people save it: encodings, line ends, and characters that hide."""

import codecs
import io
import re
from functools import cache

from devcontext.errors import UnreadableFile

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252 bytes as text, without a byte order mark. Line ends are kept."""
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            raise UnreadableFile(f"is not valid {encoding.upper()}", "Save it as UTF-8") from None
        # Byte by byte, so that one pasted Windows character does not garble the UTF-8 around it.
        text = re.sub("[\udc80-\udcff]", _as_cp1252, data.decode(errors="surrogateescape"))
    if "\0" in text:
        raise UnreadableFile("holds binary data", "Save it as UTF-8 text", line=line_of(text, text.index("\0")))
    return text.lstrip("\ufeff")


def _as_cp1252(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", errors="replace")


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return io.StringIO(text, newline="").readlines()


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def digest(text: str) -> str:
    """A short hash that is the same on every platform, because it is taken over LF line ends."""
    import hashlib

    return hashlib.sha256(with_lf(text).encode(errors="replace")).hexdigest()[:16]


def one_line(text: str) -> str:
    return " ".join(text.split())


@cache
def _invisible() -> re.Pattern[str]:
    return re.compile(
        "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e"
        "\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
    )


def hidden_characters(text: str) -> list[re.Match[str]]:
    """Characters that a reader cannot see but a terminal or a model acts on."""
    if text.replace("\n", "").isprintable() and text.isascii():
        return []
    return [found for found in _invisible().finditer(text) if not _is_spelling(text, found.start())]


def _is_spelling(text: str, at: int) -> bool:
    # Emoji, Persian and Indic scripts need one joiner or style selector after a visible character.
    before = text[max(at - 2, 0) : at].removesuffix("\ufe0f")[-1:] if text[at] == "\u200d" else text[at - 1 : at]
    keycap = text[at : at + 2] == "\ufe0f\u20e3"
    return keycap or (text[at] in "\u200c\u200d\ufe0e\ufe0f" and before > "\u05ff" and not _invisible().match(before))


def reveal(text: str) -> str:
    """`text` with each hidden character spelled out, as in `<U+200B>`."""
    parts, at = [], 0
    for found in hidden_characters(text):
        parts += [text[at : found.start()], f"<U+{ord(found[0]):04X}>"]
        at = found.end()
    return "".join(parts) + text[at:]
