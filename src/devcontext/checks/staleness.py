"""Every live memory against the code as it is now."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from devcontext.errors import InvalidInput
from devcontext.search.filters import Filters
from devcontext.search.results import STALE, WORST_FIRST, AnchorState, Results, worst
from devcontext.search.view import View

NEEDS_A_LOOK = (*STALE, "moved")


class Judged(NamedTuple):
    row: int
    freshness: str
    anchors: tuple[AnchorState, ...]


def claims(view: View) -> list[int]:
    """The live memories, without session summaries: those tell of the past, which later edits do not make untrue."""
    snapshot = view.snapshot
    return [row for row in Filters().apply(view, snapshot.memories()) if snapshot.types[row] != "session"]


def judged(view: View, rows: Iterable[int]) -> Iterator[Judged]:
    snapshot = view.snapshot
    for row in rows:
        states = view.judge(snapshot.record(row), view.scope(row)) if snapshot.file_counts[row] else ()
        yield Judged(row, worst(states), states)


def worst_first(view: View, found: Iterable[Judged]) -> list[int]:
    keys = view.snapshot.keys
    return [each.row for each in sorted(found, key=lambda each: (WORST_FIRST.index(each.freshness), keys[each.row]))]


def stale(view: View, limit: int | None, offset: int) -> Results:
    if offset < 0 or (limit is not None and limit < 1):
        raise InvalidInput(f"The limit is {limit} and the offset {offset}", "Ask for at least 1, from 0 or later")
    rows = worst_first(view, (each for each in judged(view, claims(view)) if each.freshness in NEEDS_A_LOOK))
    results = Results(view.entries(rows[offset:][:limit]), total=len(rows))
    results.reason = "" if rows else "No memory points to code that has moved, changed or gone."
    results.warnings = view.warnings()
    return results
