"""What governs a file, less what the agent has already. That is taken out first, so that it crowds nothing out."""

from collections.abc import Callable, Collection, Iterable, Sequence

from devcontext.search import recall
from devcontext.search.filters import Filters
from devcontext.search.results import Results
from devcontext.search.view import View


def governing(
    view: View, files: Sequence[str], limit: int, told: Collection[str], has_source: Callable[[str], bool]
) -> Results:
    class Unheard(Filters):
        def apply(self, view: View, rows: Iterable[int]) -> list[int]:
            snapshot = view.snapshot
            kept = [row for row in super().apply(view, rows) if snapshot.ids[row] not in told]
            sources = filter(has_source, snapshot.ever_values("source")) if kept else ()
            loaded = {row for source in sources for row in snapshot.rows("source", source)}
            return [row for row in kept if row not in loaded]

    return recall.file_context(view, files, Unheard(), limit, False)
