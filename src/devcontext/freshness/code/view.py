"""The work tree as the judges see it: its files, their listing, and facts about each that are worked out once."""

from collections.abc import Callable
from typing import Any, NamedTuple

from devcontext.freshness.code import languages
from devcontext.freshness.code.cache import Cache
from devcontext.freshness.code.files import Files
from devcontext.freshness.code.listing import Listing
from devcontext.freshness.code.marks import Marks
from devcontext.freshness.code.sketch import Sketch
from devcontext.freshness.code.source import Outline, Source, SymbolPrint
from devcontext.freshness.code.survey import Survey
from devcontext.freshness.code.verdict import Verdict
from devcontext.git import Git
from devcontext.store import disk

_MOST_OPEN_SOURCES = 16


class Finding(NamedTuple):
    """A verdict and what it rests on. It stands until one of `paths` changes or, if so flagged, any file does."""

    verdict: Verdict
    paths: tuple[str, ...] = ()
    rests_on_whole_tree: bool = False


class View:
    def __init__(self, marks: Marks, git: Git | None, cache: Cache, survey: Survey) -> None:
        self.marks = marks
        self.files = Files(marks)
        self.listing = Listing(marks, self.files, git, cache)
        self.survey = survey
        self._cache = cache
        self._sources: dict[tuple[str, int], Source] = {}
        self._unsettled_facts: dict[tuple[str, ...], Any] = {}

    def forget(self) -> None:
        self.files.forget()
        self.listing.forget()
        self._unsettled_facts.clear()
        self._sources = {key: source for key, source in self._sources.items() if key[1] != disk.UNSETTLED}

    def source(self, path: str) -> Source | None:
        place = self.files.locate(path)
        if place.kind != "file":
            return None
        key = path, self.files.mark(place.path)
        source = self._sources.pop(key, None)
        if source is None:
            data = self.files.read(path)
            if data is None:
                return None
            source = Source(path, data, self.files.size(place.path))
        if len(self._sources) >= _MOST_OPEN_SOURCES:
            del self._sources[next(iter(self._sources))]
        self._sources[key] = source
        return source

    def sketch(self, path: str) -> Sketch | None:
        fact = self._fact(path, ("sketch",), lambda source: source.sketch)
        return Sketch(*fact) if fact else None

    def outline(self, path: str) -> Outline | None:
        fact = languages.language_of(path) and self._fact(path, ("outline",), lambda source: source.outline)
        return Outline(*fact) if fact else None

    def symbol_print(self, path: str, name: str) -> SymbolPrint:
        return SymbolPrint(*self._fact(path, ("symbol", name), lambda source: source.symbol_print(name)) or ((), ""))

    def may_hold(self, path: str, word: str) -> bool:
        """A quick look at the raw bytes, to spare most files a closer one."""
        data = self.files.read(path) or b""
        # A NUL this early means UTF-16.
        return not word.isascii() or word.encode() in data or b"\0" in data[:4]

    def has_word(self, path: str, word: str) -> bool:
        """Whether the word is in the file, outside comments."""
        return self.may_hold(path, word) and (source := self.source(path)) is not None and word in source.words

    def _fact(self, path: str, question: tuple[str, ...], work_out: Callable[[Source], Any]) -> Any:
        place = self.files.locate(path)
        if place.kind != "file":
            return None
        key, mark = (*question, path), self.files.mark(place.path)
        known = self._unsettled_facts.get(key) if mark == disk.UNSETTLED else self._cache.get(key)
        if known and known[0] == mark:
            return known[1]
        source = self.source(path)
        if source is None:
            return None
        fact = tuple(work_out(source) or ())
        if mark == disk.UNSETTLED:
            self._unsettled_facts[key] = mark, fact
        else:
            self._cache.put(key, (mark, fact))
        return fact
