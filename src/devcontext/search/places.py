"""Which memories are tied to a path. Nothing here loads Whoosh."""

from collections.abc import Iterator
from typing import NamedTuple

from devcontext.records import anchors
from devcontext.search.view import View

# From the closest tie to the loosest.
EXACT, INSIDE, GLOB, ABOVE = range(4)
_MOST_STAMPS = 3


class Tie(NamedTuple):
    """The memories that reach a path in one way. For a folder above it, `distance` grows with each step up."""

    distance: int
    rows: list[int]


def ties(view: View, anchor: str) -> Iterator[Tie]:
    snapshot = view.snapshot
    path, symbol = anchors.split_symbol(anchor)
    if symbol:
        yield Tie(EXACT, snapshot.rows("anchor", anchor))
    whole = snapshot.rows("anchor", path) + snapshot.rows("symbol-file", path) + _moved_here(view, path)
    yield Tie(INSIDE if symbol else EXACT, whole)
    if not (view.workspace.root / path).is_file():
        folders = (each for each in snapshot.ever_values("folder") if path == "." or f"{each}/".startswith(f"{path}/"))
        yield Tie(INSIDE, [row for folder in folders for row in snapshot.rows("folder", folder)])
    globs = (glob for glob in snapshot.ever_values("glob") if glob != path and anchors.glob_covers(glob, path))
    yield Tie(GLOB, [row for glob in globs for row in snapshot.rows("glob", glob)])
    for steps, folder in enumerate((*anchors.parents(path), ".")):
        yield Tie(ABOVE + steps, snapshot.rows("anchor", folder))


def _moved_here(view: View, path: str) -> list[int]:
    """Memories whose code has come to `path` from somewhere else."""
    snapshot = view.snapshot

    def stamped() -> frozenset[str]:
        if "stamped" not in snapshot.memo:
            snapshot.memo["stamped"] = frozenset(snapshot.ever_values("stamped") | snapshot.ever_values("confirmed"))
        return snapshot.memo["stamped"]  # type: ignore[no-any-return]

    def stamps_of(anchor: str) -> list[str]:
        if (key := ("stamps", anchor)) not in snapshot.memo:
            # The newest memories of a file know it as it last was.
            rows = sorted(snapshot.rows("anchor", anchor), key=lambda row: (-snapshot.times[row], snapshot.keys[row]))
            stamps = (view.stamps(snapshot.record(row)).get(anchor, ()) for row in rows[:_MOST_STAMPS])
            snapshot.memo[key] = [stamp for each in stamps for stamp in each]
        return snapshot.memo[key]  # type: ignore[no-any-return]

    if not snapshot.has("stamped", "confirmed") or not view.code.may_have_arrivals(path, snapshot.identity, stamped):
        return []
    return [
        row
        for anchor in view.code.arrivals(path, stamped(), stamps_of)
        for row in snapshot.rows("anchor", anchor)
        if any(
            state.anchor == anchor and state.moved_to and anchors.covers(state.moved_to, path)
            for state in view.judge(snapshot.record(row), view.scope(row))
        )
    ]
