"""The entries of `related_files`: a file, a folder, a glob or `file#Symbol`, as POSIX paths from the root."""

import posixpath
import re
import unicodedata
from fnmatch import fnmatchcase
from functools import lru_cache

_SYMBOL = r"[~$\w]+(?:(?:\.|::)[~#$\w]+)*"
_BRACES = r"\{([^{}]*,[^{}]*)\}"
_MOST_ALTERNATIVES = 64


@lru_cache(maxsize=1 << 13)
def normalize(anchor: str) -> str:
    """One spelling for `src\\a.py`, `./src/a.py` and `src//a.py`. The root itself is `.`."""
    path = anchor.strip().strip("`").replace("\\", "/")
    if not path.isascii():
        path = unicodedata.normalize("NFC", path)
    return posixpath.normpath(path.lstrip("/"))


def leaves_root(anchor: str) -> bool:
    """Whether a normalized anchor names something outside the repository."""
    return anchor == ".." or anchor.startswith(("../", "~/")) or anchor[1:3] == ":/"


def split_symbol(anchor: str) -> tuple[str, str]:
    """`(file, symbol)`, or `(anchor, "")`. A file that really has this name wins: try the literal path first."""
    path, _, symbol = anchor.rpartition("#")
    return (path, symbol) if path and re.fullmatch(_SYMBOL, symbol) else (anchor, "")


def is_glob(anchor: str) -> bool:
    """Whether the anchor can be read as a glob. `app/[id]/page.tsx` can, so try the literal path first."""
    return "*" in anchor or "?" in anchor or "[" in anchor or ("{" in anchor and "," in anchor)


def parents(path: str) -> list[str]:
    """The folders that hold `path`, nearest first, without the root."""
    folders = []
    while path := path.rpartition("/")[0]:
        folders.append(path)
    return folders


def glob_covers(pattern: str, path: str) -> bool:
    """Whether a glob, anchored at the root, matches `path` or a folder above it."""
    parts = path.split("/")
    return any(_matches(alternative.split("/"), parts) for alternative in _alternatives(pattern))


def covers(anchor: str, path: str) -> bool:
    """Whether a memory tied to `anchor` governs the file or folder `path`."""
    if anchor in (path, ".") or path.startswith(anchor + "/") or split_symbol(anchor)[0] == path:
        return True
    return is_glob(anchor) and glob_covers(anchor, path)


def _alternatives(pattern: str) -> list[str]:
    patterns = [pattern]
    while len(patterns) <= _MOST_ALTERNATIVES and (found := re.search(_BRACES, patterns[0])):
        first = patterns.pop(0)
        patterns += [first[: found.start()] + choice.strip() + first[found.end() :] for choice in found[1].split(",")]
    return patterns


def _matches(pattern: list[str], parts: list[str]) -> bool:
    # A set of positions rather than a regular expression, so that a committed glob cannot backtrack for long.
    reached = {0}
    for step in pattern:
        if step == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and _step_matches(step, parts[at])}
        if not reached:
            return False
    return True


def _step_matches(step: str, name: str) -> bool:
    return step == name or fnmatchcase(name, step)
