"""The memory at a glance."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from devcontext.errors import UnreadableFile
from devcontext.records.text import with_lf
from devcontext.search import recall
from devcontext.search.filters import Filters
from devcontext.search.index.rows import FLAG, IS_PINNED
from devcontext.search.results import Results
from devcontext.search.view import View
from devcontext.store.workspace import OVERVIEW

_MOST_PINNED = 20
_MOST_LISTED = 5


@dataclass
class Overview:
    """What an agent needs at the start of its work. `counts` has the live memories by type."""

    description: str
    counts: dict[str, int]
    pinned: Results
    tasks: Results
    decisions: Results
    warnings: list[str]


def overview(view: View) -> Overview:
    snapshot = view.snapshot
    live = Filters().apply(view, snapshot.memories())
    pinned = sorted(Filters().apply(view, snapshot.rows(FLAG, IS_PINNED)), key=snapshot.keys.__getitem__)
    return Overview(
        _description(view),
        dict(sorted(Counter(snapshot.types[row] for row in live).items())),
        Results(view.entries(pinned[:_MOST_PINNED]), total=len(pinned)),
        recall.listing(view, Filters(types=("task",)), _MOST_LISTED, 0),
        recall.listing(view, Filters(types=("decision", "convention")), _MOST_LISTED, 0),
        view.warnings(),
    )


def _description(view: View) -> str:
    for store in (view.project, *view.workspace.locals):
        if view.screen is None or view.screen.allows_scope(store.scope):
            with suppress(FileNotFoundError, UnreadableFile):
                text = with_lf(store.read_text(OVERVIEW).text).strip()
                return view.screen.redact(text) if view.screen else text
    return ""
