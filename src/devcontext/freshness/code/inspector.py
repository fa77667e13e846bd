"""Works out what kind of thing an anchor names, and hands it to the module for that kind."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from devcontext.freshness.code import file_anchors, folder_anchors, mentions, symbol_anchors
from devcontext.freshness.code.source import Outline, Source, resolve
from devcontext.freshness.code.stamps import FileStamp, FolderStamp, SymbolStamp, parse_all
from devcontext.freshness.code.verdict import FRESH, Verdict
from devcontext.freshness.code.view import Finding, View
from devcontext.freshness.code.words import WORD
from devcontext.records import anchors

if TYPE_CHECKING:
    from devcontext.freshness.code.arrivals import Arrivals

_BEST_FIRST = ("fresh", "moved", "changed", "unchecked", "gone")


class Inspector:
    def __init__(self, view: View) -> None:
        self.view = view

    @cached_property
    def arrivals(self) -> "Arrivals":
        from devcontext.freshness.code.arrivals import Arrivals

        return Arrivals(self.view)

    def fingerprint(self, anchor: str, text: str) -> str | None:
        path, symbol = self._split(anchor)
        kind = self.view.files.locate(path).kind
        stamp: SymbolStamp | FileStamp | FolderStamp | None = None
        if kind != "file":
            stamp = None if symbol or kind == "barred" else folder_anchors.stamp(self.view, anchor, text)
        elif not symbol:
            stamp = file_anchors.stamp(self.view, path, text)
        elif (name := self._definition(path, symbol)) and self.view.symbol_print(path, name).digests:
            stamp = symbol_anchors.stamp(self.view, path, name)
        elif name is not None:
            stamp = file_anchors.stamp(self.view, path, _naming(symbol, text))
        return str(stamp) if stamp else None

    def judge(self, anchor: str, stamps: Sequence[str], text: str) -> Finding:
        path, symbol = self._split(anchor)
        place = self.view.files.locate(path)
        if place.kind == "barred":
            finding = Finding(Verdict("unchecked", why=place.why_barred))
        elif place.kind == "nothing" and (why := self._why_not_checked_out(path)):
            finding = Finding(Verdict("unchecked", why=why), rests_on_whole_tree=True)
        else:
            finding = self._judge_stamps(anchor, path, symbol, stamps, text)
            if place.kind != "file" and finding.verdict != FRESH and (why := self._why_not_checked_out(path)):
                finding = Finding(Verdict("unchecked", why=why), rests_on_whole_tree=True)
        # A file whose real name holds a `#` would win over the symbol, but is too rare to cost every call a look.
        return finding._replace(paths=(path, *finding.paths))

    def exists(self, anchor: str) -> bool:
        path, symbol = self._split(anchor)
        return self._is_on_disk(path, symbol) or bool(
            self.view.files.locate(path).kind == "nothing" and self._why_not_checked_out(path)
        )

    def narrower(self, anchor: str, text: str) -> list[str]:
        outline = self.view.outline(anchor) if mentions.chains(text, capitalized=True) else None
        named = mentions.symbols_named(text, outline.sizes) if outline else []
        return [f"{anchor}#{name}" for name in named if anchors.split_symbol(f"{anchor}#{name}")[1] == name]

    def excerpt(self, anchor: str, data: bytes | None) -> str | None:
        path, symbol = self._split(anchor)
        source = self.view.source(path) if data is None else Source(path, data, len(data))
        if source is None:
            return None
        name = _definition(source.outline, symbol) if symbol else ""
        return None if name is None else source.symbol_text(name) if name else source.text

    def fingerprint_matches(self, anchor: str, data: bytes, stamps: Sequence[str]) -> int:
        path, symbol = self._split(anchor)
        source = Source(path, data, len(data))
        scores = [0]
        for stamp in parse_all(stamps):
            if isinstance(stamp, FileStamp):
                is_same = stamp.digest == source.sketch.digest
                scores.append(100 if is_same else int(99 * file_anchors.likeness(stamp, source.sketch)))
            elif isinstance(stamp, SymbolStamp) and symbol and source.outline:
                for found in map(source.symbol_print, resolve(symbol, source.outline.sizes)):
                    is_same = stamp.digest in found.digests
                    scores.append(100 if is_same else int(99 * symbol_anchors.likeness(stamp, found)))
        return max(scores)

    def _judge_stamps(self, anchor: str, path: str, symbol: str, stamps: Sequence[str], text: str) -> Finding:
        known = parse_all(stamps)
        findings = []
        if symbol and (of_symbol := [stamp for stamp in known if isinstance(stamp, SymbolStamp)]):
            findings.append(symbol_anchors.judge(self.view, path, symbol, of_symbol))
        if of_file := [stamp for stamp in known if isinstance(stamp, FileStamp)]:
            finding = file_anchors.judge(self.view, path, of_file, _naming(symbol, text))
            if symbol and (moved_to := finding.verdict.moved_to):
                finding = finding._replace(verdict=finding.verdict._replace(moved_to=f"{moved_to}#{symbol}"))
            findings.append(finding)
        if of_folder := [stamp for stamp in known if isinstance(stamp, FolderStamp)]:
            findings.append(folder_anchors.judge(self.view, anchor, of_folder, text))
        if not findings:
            return self._judge_unstamped(path, symbol, "its fingerprint is of an unknown kind" if stamps else "")
        best = min(findings, key=lambda finding: _BEST_FIRST.index(finding.verdict.state))
        if best.verdict == FRESH:
            return best
        paths = tuple(path for finding in findings for path in finding.paths)
        return Finding(best.verdict, paths, any(finding.rests_on_whole_tree for finding in findings))

    def _judge_unstamped(self, path: str, symbol: str, why: str) -> Finding:
        unchecked = Verdict("unchecked", why=why or "it has no fingerprint")
        if self.view.files.locate(path).kind != "nothing":
            outline = self.view.outline(path) if symbol else None
            # A name that has become ambiguous is still there.
            is_there = self._is_on_disk(path, symbol) or bool(outline and resolve(symbol, outline.sizes))
            return Finding(unchecked if is_there else Verdict("gone", why="its file does not define it"))
        if not symbol and (witness := self._first_match(path)):
            return Finding(unchecked, (witness,))
        if "*" in path:
            # A rule for `**/*.vue` is not out of date in a repository that never had such a file.
            return Finding(Verdict("unchecked", why="it matches no file"), rests_on_whole_tree=True)
        return Finding(Verdict("gone", why="it does not exist"), rests_on_whole_tree=True)

    def _split(self, anchor: str) -> tuple[str, str]:
        path, symbol = anchors.split_symbol(anchor)
        return (path, symbol) if symbol and self.view.files.locate(anchor).kind == "nothing" else (anchor, "")

    def _definition(self, path: str, symbol: str) -> str | None:
        return _definition(self.view.outline(path), symbol)

    def _is_on_disk(self, path: str, symbol: str) -> bool:
        kind = self.view.files.locate(path).kind
        if symbol:
            return kind == "file" and self._definition(path, symbol) is not None
        return kind in ("file", "folder") or (kind == "nothing" and bool(self._first_match(path)))

    def _first_match(self, anchor: str) -> str:
        if not anchors.is_glob(anchor):
            return ""
        paths = folder_anchors.members(self.view, *folder_anchors.split(self.view, anchor))
        return next((path for path in paths if self.view.files.locate(path).kind == "file"), "")

    def _why_not_checked_out(self, path: str) -> str:
        listing, files = self.view.listing, self.view.files
        folder, glob = folder_anchors.split(self.view, path)
        if listing.outside_sparse_checkout(path) or (
            glob and any(anchors.glob_covers(path, other) for other in listing.outside_sparse_checkout(folder))
        ):
            return "outside the sparse checkout"
        # Git lists a submodule as one path, and leaves its folder empty until it is initialized.
        for step in (path, *anchors.parents(path)):
            if listing.has(step) and files.locate(step).kind == "folder" and not files.entries(step):
                return "in a submodule that is not checked out"
        return files.locate(folder).why_barred


def _definition(outline: Outline | None, symbol: str) -> str | None:
    """The qualified name of the symbol; "" if the file must stand in for it; None if there is no one such symbol."""
    if outline is None:
        return ""
    names = resolve(symbol, outline.sizes)
    if names:
        return names[0] if len(names) == 1 else None
    return "" if outline.unparsed.intersection(WORD.findall(symbol)[-1:]) else None


def _naming(symbol: str, text: str) -> str:
    """A symbol that is tracked through its whole file counts as a name in the memory."""
    return f"`{symbol}`\n{text}" if symbol else text
