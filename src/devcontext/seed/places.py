"""Finds a commit's lines in the code as it is now: how many are left, in which symbol, and under what comment."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from devcontext.errors import NotFound
from devcontext.freshness.source import Source
from devcontext.freshness.words import suffix_of, without_comments
from devcontext.freshness.worktree import WorkTree
from devcontext.importers.reader import Origin
from devcontext.records import anchors
from devcontext.seed.history import Patch

_CODE = frozenset(
    """py pyi pyx js jsx mjs cjs ts tsx mts cts go rs java kt kts scala groovy c h cc cpp cxx hh hpp hxx m mm cs fs
    swift rb php pl pm lua ex exs erl hs ml clj dart zig nim jl r sql sh bash zsh ps1 vue svelte tf nix sol""".split()  # noqa: SIM905
)
_BUILD = frozenset({"cmake", "m4", "ac", "am", "mk", "makefile", "dockerfile", "gradle", "bzl"})
_ASIDE = re.compile(
    r"(?i)(?:^|/)(?:\.\w+|(?:\w+[-_])?(?:tests?|testing)(?:[-_]\w+)?"
    r"|specs?|__\w+__|(?-i:\w+Tests?)|testdata|fixtures?|e2e"
    r"|docs?|examples?|samples?|demos?|scripts?|testsuite|playground|bench\w*"
    r"|fuzz\w*|vendor|third[-_]?party|deps|node_modules|dist|generated)/"
    r"|^t/|(?:^|[/_.-])(?:tests?|spec|conftest|min|pb|generated)[_.-][^/]*$|(?-i:Tests?\.\w+$)"
)
# Formatters add and remove these.
_LAYOUT = dict.fromkeys(map(ord, " \t\r\"'`;,(){}"))
# `without_comments` drops these, and a line that differed from its code would be taken for a comment.
_STRING_PREFIX = re.compile(r"(?i)\b[bfru]{1,2}(?=[\"'])")
_SHORTEST_LINE = 10
_MOST_REPEATS = 3
_MOST_REMOVED = 25
_MOST_NAMESAKES = 6
_LARGEST_FILE = 600_000
_LINES_ABOVE, _LINES_BELOW = 12, 3
_LARGEST_FUNCTION, _MOST_INNER_SYMBOLS = 8_000, 4
_MOST_ANCHORS = 3
_OPEN_FILES = 64


class Place(NamedTuple):
    """`lines` of the `written` lines that a commit added are still there, most of them at the first of `anchors`.

    `comments` stand beside them, and `own_comments` are those that the same commit wrote. For a removal, which only
    took lines away or moved them, the lines round it are counted.
    """

    anchors: tuple[str, ...]
    lines: int
    written: int
    comments: str = ""
    own_comments: str = ""
    is_removal: bool = False

    @property
    def path(self) -> str:
        return anchors.split_symbol(self.anchors[0])[0]

    @property
    def symbols(self) -> list[str]:
        return [symbol for _, symbol in map(anchors.split_symbol, self.anchors) if symbol]


def is_build_file(path: str) -> bool:
    return suffix_of(path) in _BUILD or path.endswith(("CMakeLists.txt", ".gradle.kts"))


def is_product_code(path: str) -> bool:
    """Not tests, docs, examples, data or other people's code."""
    return (suffix_of(path) in _CODE or is_build_file(path)) and not _ASIDE.search(path)


def _squeezed(line: str) -> str:
    return _STRING_PREFIX.sub("", line).translate(_LAYOUT)


class _File:
    def __init__(self, path: str, source: Source) -> None:
        self._path, self._source = path, source
        text = source.text or ""
        self._lines = text.split("\n")
        self._keys = list(map(_squeezed, self._lines))
        self._code = set(map(_squeezed, without_comments(text, path).split("\n")))
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for number, key in enumerate(self._keys):
            self._numbers[key].append(number)

    def find(self, keys: Iterable[str]) -> list[int]:
        """Where these lines of code are. One that stands all over the file says nothing."""
        found = (self._numbers.get(key, []) for key in keys if key in self._code)
        return sorted(numbers[0] for numbers in found if 0 < len(numbers) <= _MOST_REPEATS)

    def is_unique(self, number: int) -> bool:
        return len(self._numbers[self._keys[number]]) == 1

    def is_comment(self, key: str) -> bool:
        return key in self._numbers and key not in self._code

    def comments_near(self, numbers: Iterable[int]) -> str:
        near = {each for number in numbers for each in range(max(number - _LINES_ABOVE, 0), number + _LINES_BELOW + 1)}
        # A long comment counts whole, however far its start is.
        for number in sorted(near):
            while 0 < number < len(self._keys) and self.is_comment(self._keys[number]) and number - 1 not in near:
                number -= 1
                near.add(number)
        within = sorted(number for number in near if number < len(self._keys))
        return " ".join(self._lines[number].strip() for number in within if self.is_comment(self._keys[number]))

    def anchor(self, number: int) -> str:
        """The smallest symbol of several lines that holds the line, or else the file."""
        holders = (
            (last - first, name) for name, first, last in self._source.symbol_lines if first <= number + 1 <= last
        )
        for length, name in sorted(holders):
            if length and anchors.split_symbol(f"{self._path}#{name}")[1] == name:
                return f"{self._path}#{name}"
        return self._path

    def has_undone(self, removal: Patch, named: Collection[str]) -> bool:
        """Whether a line that was taken out of one of these symbols is back, or the lines are in another order."""
        gone = _new_lines(Patch(removal.removed, removal.added))
        is_back = any(self.anchor(number) in named for key in gone for number in self._numbers.get(key, []))
        order = [found[0] for key in _neighbours(removal) if len(found := self._numbers.get(key, [])) == 1]
        return is_back or order != sorted(order)

    def starts_of(self, named: Collection[str]) -> list[int]:
        return [first - 1 for name, first, _ in self._source.symbol_lines if f"{self._path}#{name}" in named]


class Code:
    """The product's code as it is on disk."""

    def __init__(self, origin: Origin, within: Sequence[str] = ()) -> None:
        for path in within:
            if path != "." and path not in origin.listing and path not in origin.folders:
                raise NotFound(f"{path} is not a file or folder of this repository", "Check the path")
        # A work tree of its own, so that a long run holds no lock.
        self._tree = WorkTree(origin.root, origin.git).tree
        self.listing = origin.listing
        self._within = within
        self.paths = frozenset(path for path in self.listing if is_product_code(path) and self.is_wanted(path))
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.paths):
            self._by_name[path.rpartition("/")[2]].append(path)
        self._file = lru_cache(_OPEN_FILES)(self._read)

    def is_wanted(self, anchor: str) -> bool:
        path = anchors.split_symbol(anchor)[0]
        return not self._within or any(anchors.covers(each, path) for each in self._within)

    def successors(self, old_path: str) -> list[str]:
        """The files that a path of the past may be now: itself, or else those that have its name."""
        if old_path in self.listing or not is_product_code(old_path):
            return [old_path] if old_path in self.paths else []
        namesakes = self._by_name.get(old_path.rpartition("/")[2], [])
        steps = set(old_path.split("/"))
        return sorted(namesakes, key=lambda path: -len(steps.intersection(path.split("/"))))[:_MOST_NAMESAKES]

    def _read(self, path: str) -> _File | None:
        source = self._tree.source(path)
        if source is None or source.text is None or len(source.text) > _LARGEST_FILE:
            return None
        if re.search(r"(?i)generated\b.*\bdo not edit|@generated", source.text[:1_000]):
            return None
        return _File(path, source)

    def locate(self, patches: dict[str, Patch]) -> Place | None:
        """Where most of what the patches added is now, or None if nothing of it is left."""
        found: dict[_File, list[int]] = {}
        written = 0
        own_comments: list[str] = []
        is_removal = not any(map(_new_lines, patches.values()))
        for old_path, patch in patches.items():
            lines = _neighbours(patch) if is_removal else _new_lines(patch)
            files = {path: file for path in self.successors(old_path) if (file := self._file(path))}
            kept = {path: file.find(lines) for path, file in files.items()}
            comments = []
            if path := max(kept, key=lambda path: len(kept[path]), default=""):
                comments = [line for key, line in lines.items() if files[path].is_comment(key)]
                if any(map(files[path].is_unique, kept[path])):
                    found[files[path]] = kept[path]
            written += len(lines) - len(comments)
            own_comments += [] if is_removal else comments
        held = Counter(file.anchor(number) for file in found for number in found[file] if file.is_unique(number))
        # Rust keeps its tests beside the code.
        ranked = [anchor for anchor, _ in held.most_common() if not re.search(r"#tests?\b", anchor)]
        # Beside lines in a function, those outside any are imports and declarations.
        ranked = [anchor for anchor in ranked if anchors.split_symbol(anchor)[1]] or ranked
        ranked = [anchor for anchor in ranked if not any(other.startswith(f"{anchor}.") for other in ranked)]
        if not ranked:
            return None
        if is_removal and any(file.has_undone(patch, ranked) for file in found for patch in patches.values()):
            return None
        beside = " ".join(file.comments_near([*numbers, *file.starts_of(held)]) for file, numbers in found.items())
        left = sum(map(len, found.values()))
        return Place(tuple(ranked[:_MOST_ANCHORS]), left, written, beside, " ".join(own_comments), is_removal)

    def is_function(self, anchor: str) -> bool:
        """Whether the symbol is small enough to be one piece of logic. A class or a huge switch collects any fixes."""
        path, symbol = anchors.split_symbol(anchor)
        sizes = outline.sizes if (outline := self._tree.outline(path)) else {}
        members = sum(name.startswith(f"{symbol}.") for name in sizes)
        source = self._tree.source(path)
        has_branches = source and symbol in sizes and re.search(r"\bif\b", source.symbol_text(symbol))
        return bool(has_branches) and members < _MOST_INNER_SYMBOLS and sizes[symbol] <= _LARGEST_FUNCTION

    def main_place(self, changes: Counter[str]) -> str:
        """The deepest folder that holds most of the code or, if that is the root, a glob for the main language."""
        folders: Counter[str] = Counter()
        suffixes: Counter[str] = Counter()
        for path in sorted(self.paths):
            folders.update(dict.fromkeys((*anchors.parents(path), ""), 1 + changes[path]))
            suffixes[suffix_of(path)] += 1 + changes[path]
        deepest = max((each for each in folders if folders[each] >= 0.7 * folders[""]), key=len, default="")
        return deepest or next(
            (f"**/*.{suffix}" for suffix, _ in suffixes.most_common() if suffix in _CODE - {"h"}), ""
        )


def _neighbours(patch: Patch) -> dict[str, str]:
    """What marks the place of a change that only removed or moved lines. A long removal is of a whole feature."""
    return _new_lines(Patch(list(patch.after), [])) if 0 < len(patch.removed) <= _MOST_REMOVED else {}


def _new_lines(patch: Patch) -> dict[str, str]:
    """Those long enough to be recognized. A line that was only moved or indented is not new."""
    old = set(map(_squeezed, patch.removed))
    lines = {_squeezed(line): line.strip() for line in patch.added}
    return {key: line for key, line in lines.items() if len(key) >= _SHORTEST_LINE and key not in old}
