"""Stamps and judges whole files. A file has changed when much was rewritten or a name in the memory has left it."""

from collections.abc import Iterable
from itertools import chain, islice

from devcontext.freshness.code import look_alikes, mentions, sketch
from devcontext.freshness.code.files import MOST_BYTES
from devcontext.freshness.code.look_alikes import Match
from devcontext.freshness.code.sketch import Sketch
from devcontext.freshness.code.stamps import FILE_PROBES, FileStamp
from devcontext.freshness.code.verdict import FRESH, Verdict
from devcontext.freshness.code.view import Finding, View
from devcontext.freshness.code.words import suffix_of

REWRITTEN = "much of it was rewritten"

_LEAST_KEPT = 0.5
_ALIKE = 0.5
# Enough for a file of the same name, and for a stamp to note a look-alike, which may drift closer.
_NEARLY_ALIKE = 0.3
# With fewer probes, only an identical file can be the same one under another name.
_DISTINCTIVE_PROBES = 6

_MOST_SIZED_AT_STAMPING = 200
_MOST_READ_AT_STAMPING = 24
_MOST_READ = 1_000
_MOST_READ_BYTES = 5_000_000
_MOST_RECENT = 50


def stamp(view: View, path: str, text: str) -> FileStamp | None:
    found = view.sketch(path)
    if found is None:
        return None
    bare = FileStamp(found.digest, found.first(FILE_PROBES), mentions.record(_names(view, path, text)), "")
    size = view.files.size(path)
    near = dict.fromkeys(
        chain(view.listing.namesakes(path), islice(view.listing.around(path), _MOST_SIZED_AT_STAMPING))
    )
    peers = [other for other in near if suffix_of(other) == suffix_of(path)]
    peers.sort(key=lambda other: abs(view.files.size(other) - size))
    peers = [other for other in peers[:_MOST_READ_AT_STAMPING] if view.files.size(other) <= 3 * size + 1_000]
    peers += [other for other in near if _is_same_path(path, other)]
    matches = (match_with(bare, path, other, view.sketch(other), _NEARLY_ALIKE) for other in peers)
    return bare._replace(look_alikes=look_alikes.note(filter(None, matches)))


def judge(view: View, path: str, stamps: list[FileStamp], text: str) -> Finding:
    if view.files.locate(path).kind == "file":
        verdicts = [_compare(view, path, stamp, text) for stamp in stamps]
        return Finding(FRESH if FRESH in verdicts else verdicts[-1])
    verdict = Verdict("gone", why="it no longer exists")
    for stamp in stamps:
        if best := _destination(view, path, stamp):
            there = _compare(view, best.path, stamp, text)
            verdict = Verdict("moved", best.path) if there == FRESH else there._replace(moved_to=best.path)
            if there == FRESH:
                break
    return Finding(verdict, rests_on_whole_tree=True)


def likeness(stamp: FileStamp, found: Sketch) -> float:
    return 1.0 if stamp.digest == found.digest else sketch.resemblance(stamp.probes, found.probes, FILE_PROBES)


def match_with(stamp: FileStamp, old_path: str, path: str, found: Sketch | None, least: float = _ALIKE) -> Match | None:
    if found is None:
        return None
    is_namesake = path.rpartition("/")[2] == old_path.rpartition("/")[2]
    if not stamp.probes:
        # All empty files are alike, so the name of the folder must match too.
        is_same = stamp.digest == found.digest and path.split("/")[-2:] == old_path.split("/")[-2:]
        return Match(path, True, 1.0) if is_same else None
    if stamp.digest == found.digest:
        return Match(path, True, 1.0)
    if _is_same_path(old_path, path):
        return Match(path, False, likeness(stamp, found))
    if not is_namesake and len(stamp.probes) < _DISTINCTIVE_PROBES * sketch.PROBE_LENGTH:
        return None
    score = likeness(stamp, found)
    return Match(path, False, score) if score >= (_NEARLY_ALIKE if is_namesake else least) else None


def _is_same_path(old_path: str, path: str) -> bool:
    """Whether only leading folders differ, as with `pkg/a.py` and `src/pkg/a.py`. That outweighs any rewrite."""
    shorter, longer = sorted((old_path, path), key=len)
    return "/" in shorter and longer.endswith(f"/{shorter}")


def _names(view: View, path: str, text: str) -> list[str]:
    names = mentions.identifiers(text)
    # A word like `Session` is a name only if the file defines it, and only then is the file worth parsing.
    capitalized = {chain[-1] for chain in mentions.chains(text, capitalized=True)}.difference(names)
    if any(view.has_word(path, word) for word in capitalized) and (outline := view.outline(path)):
        names += [symbol.rpartition(".")[2] for symbol in mentions.symbols_named(text, outline.sizes)]
    return [name for name in names if view.has_word(path, name)]


def _compare(view: View, path: str, stamp: FileStamp, text: str) -> Verdict:
    found = view.sketch(path)
    if found is None:
        return Verdict("unchecked", why="it cannot be read")
    if found.digest == stamp.digest:
        return FRESH
    if left := [name for name in mentions.recorded(stamp.names, text) if not view.has_word(path, name)]:
        return Verdict("changed", why=mentions.have_left(left))
    if found.probes == found.digest:
        return Verdict("changed", why="its bytes differ")
    return FRESH if sketch.kept(stamp.probes, found.probes) >= _LEAST_KEPT else Verdict("changed", why=REWRITTEN)


def _destination(view: View, path: str, stamp: FileStamp) -> Match | None:
    def match(other: str) -> Match | None:
        return match_with(stamp, path, other, view.sketch(other))

    def best_of(question: str, paths: Iterable[str]) -> Match | None:
        alike = view.survey.select((question, path, str(stamp)), paths, lambda other: match(other) is not None)
        return look_alikes.destination(path, filter(None, map(match, alike)), stamp.look_alikes, view.listing.has)

    namesakes = view.listing.namesakes(path)
    best = best_of("namesakes", namesakes)
    if best and best.is_identical:
        return best
    near, is_everything = _nearest(view, path)
    best = best_of("neighbours", dict.fromkeys(namesakes + near))
    if best or is_everything:
        return best
    # Too many files to read them all. Renaming a file sets its change time, so a recent move is still found.
    recent = [other for other in view.survey.edited_last(_MOST_RECENT) if suffix_of(other) == suffix_of(path)]
    identical = (found for found in map(match, recent) if found and found.is_identical)
    return look_alikes.destination(path, identical, stamp.look_alikes, view.listing.has)


def _nearest(view: View, path: str) -> tuple[list[str], bool]:
    """As many files as may be read, those with the same suffix first; and whether that is all of them."""
    suffix = f".{suffix_of(path)}"
    same = (other for other in view.listing.around(path) if other.endswith(suffix))
    different = (other for other in view.listing.around(path) if not other.endswith(suffix))
    near: list[str] = []
    budget = _MOST_READ_BYTES
    for other in chain(same, different):
        budget -= min(view.survey.size(other) or 0, MOST_BYTES)
        if budget < 0 or len(near) == _MOST_READ:
            return near, False
        near.append(other)
    return near, True
