"""The door to this package. It answers from remembered verdicts, and loads the rest only when it has none."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from devcontext.freshness.code.cache import Cache
from devcontext.freshness.code.marks import Marks
from devcontext.freshness.code.survey import Survey
from devcontext.freshness.code.verdict import FRESH, Verdict

if TYPE_CHECKING:
    from devcontext.freshness.code.inspector import Inspector
    from devcontext.git import Git

_UNSTAMPED = Verdict("unchecked", why="it has no fingerprint")


class WorkTree:
    """The code as it is on disk. Anchors must be normalized; `text` is a memory's title and body."""

    def __init__(self, root: Path, git: "Git | None", cache_folder: Path | None) -> None:
        self._git = git
        self._marks = Marks(str(root))
        self._cache = Cache(cache_folder)
        self._stamp_starts: dict[str, tuple[int, str]] = {}
        self._starts_now: dict[str, str] = {}
        self._survey = Survey(self._marks, self._cache, lambda: self._inspector.view.listing)

    def begin(self) -> None:
        """Start a request. Until the next call, each path is looked at once."""
        self._marks.forget()
        self._survey.forget()
        self._starts_now.clear()
        if "_inspector" in self.__dict__:
            self._inspector.view.forget()

    def fingerprint(self, anchor: str, text: str) -> str | None:
        """A stamp of the code as it is now, or None if there is nothing to read.

        A stamp also notes look-alikes and the names in `text`, so compare with `judge`, not with `==`.
        """
        return self._inspector.fingerprint(anchor, text)

    def judge(self, anchor: str, stamps: Sequence[str], text: str) -> Verdict:
        """The best verdict that any of the stamps earns."""
        if not stamps:
            if self._marks.is_plain_file(anchor):
                return _UNSTAMPED
            text = ""
        elif not self.touched([anchor], {anchor: stamps[-1]}):
            return FRESH
        key = ("verdict", anchor, text, *stamps)
        known = self._cache.get(key)
        if known and self._marks.hold(known[1]) and (not known[2] or known[2] == self._survey.version()):
            return Verdict(*known[0]) if known[0] else FRESH
        finding = self._inspector.judge(anchor, stamps, text)
        marks = self._inspector.view.files.marks_along(finding.paths)
        version = self._survey.version() if finding.rests_on_whole_tree else 0
        self._cache.put(key, (() if finding.verdict == FRESH else tuple(finding.verdict), marks, version))
        return finding.verdict

    def touched(self, anchors: Iterable[str], stamps: Mapping[str, str]) -> list[str]:
        """The anchors that need judging. The rest are whole files just as they were stamped, at one `lstat` each."""
        starts, remembered, mark_of = self._starts_now, self._stamp_starts, self._marks.of_file
        found = []
        for anchor in anchors:
            stamp, start = stamps.get(anchor, ""), starts.get(anchor)
            if start is None and stamp.startswith("file1:"):
                known = remembered.get(anchor)
                start = starts[anchor] = known[1] if known and known[0] == mark_of(anchor) else self._start(anchor)
            if not (start and stamp.startswith(start)):
                found.append(anchor)
        return found

    def _start(self, path: str) -> str:
        """How a stamp of the file as it is now would begin, or nothing if it is not a plain file."""
        known = self._cache.get(("stamp start", path))
        if not known or known[0] != self._marks.of_file(path):
            files = self._inspector.view.files
            if files.locate(path)[:2] != ("file", path) or not (sketch := self._inspector.view.sketch(path)):
                return ""
            self._cache.put(("stamp start", path), known := (files.mark(path), f"file1:{sketch.digest}"))
        self._stamp_starts[path] = known
        return str(known[1])

    def exists(self, anchor: str) -> bool:
        """Whether the anchor names something in the repository, checked out or not."""
        return self._inspector.exists(anchor)

    def near_matches(self, anchor: str) -> list[str]:
        """Up to three anchors that may have been meant."""
        from devcontext.freshness.code import suggestions

        return suggestions.near_matches(self._inspector.view, anchor)

    def narrower(self, anchor: str, text: str) -> list[str]:
        """For a whole file, `file#Symbol` for each of its symbols that the text names."""
        return self._inspector.narrower(anchor, text)

    def excerpt(self, anchor: str, source: bytes | None = None) -> str | None:
        """The text of a symbol or file, from the disk or from `source`, another version of the file."""
        return self._inspector.excerpt(anchor, source)

    def fingerprint_matches(self, anchor: str, source: bytes, stamps: Sequence[str]) -> int:
        """How well another version of the file matches a stamp, from 0 to 100. Only the stamped code gets 100."""
        return self._inspector.fingerprint_matches(anchor, source, stamps)

    def arrivals(self, path: str, anchors: Collection[str], stamps_of: Callable[[str], Sequence[str]]) -> list[str]:
        """The anchors whose code may have moved into the file `path`. `judge` has the last word."""
        found = self._inspector.arrivals.into(path, anchors, stamps_of)
        if found:
            self._survey.notice(path)
        return found

    def may_have_arrivals(self, path: str, name: object, anchors: Callable[[], Collection[str]]) -> bool:
        """False if every anchored file is in its place and `path` has the name of no anchored symbol.

        `name` stands for the set of anchors, so that the usual answer needs neither them nor the rest of this package.
        """
        known = self._cache.get_document("in-place")
        if not (known and known[0] == name and self._marks.hold(known[1])):
            self._cache.put_document("in-place", known := (name, *self._inspector.arrivals.stock(anchors())))
        _, _, is_any_missing, symbols = known
        return bool(is_any_missing or (symbols and self._inspector.arrivals.may_define(path, symbols)))

    def save(self) -> None:
        """Share what was learned with later processes, if the cache folder can be written."""
        self._cache.save()

    @cached_property
    def _inspector(self) -> "Inspector":
        from devcontext.freshness.code.inspector import Inspector
        from devcontext.freshness.code.view import View

        return Inspector(View(self._marks, self._git, self._cache, self._survey))
