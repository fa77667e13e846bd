"""`Memory.browse`. It shows the files of the work tree, whatever is served to agents."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from devcontext.browse import activity, links, revising, selection, shelves, summary, tree
from devcontext.browse.census import Census
from devcontext.records import anchors
from devcontext.records.text import digest
from devcontext.review import queue
from devcontext.search import recall
from devcontext.search.library import Library
from devcontext.search.results import STALE, Entry, Results
from devcontext.search.view import View


class Browse:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._census = Census(library)
        self._activity: tuple[object, activity.Activity] | None = None

    def close(self) -> None:
        """Stop judging in the background. Call it before the memory is closed."""
        self._census.stop()

    def pulse(self) -> summary.Pulse:
        return self._library.inspect(summary.pulse, self._census, activity.stamp(self._library.workspace))

    def summary(self) -> summary.Summary:
        return self._library.inspect(summary.summary, self._census)

    def activity(self) -> activity.Activity:
        workspace = self._library.workspace
        stamp, known = activity.stamp(workspace), self._activity
        if known is None or known[0] != stamp:
            known = self._activity = stamp, activity.recent(workspace)
        return known[1]

    def facets(self) -> shelves.Facets:
        return self._library.inspect(shelves.facets)

    def select(self, wanted: selection.Selection, limit: int, offset: int = 0) -> Results:
        """The best matches if there is a query, and otherwise the newest first."""
        return self._library.inspect(selection.select, self._census, wanted, limit, offset)

    def months(self, wanted: selection.Selection) -> list[selection.Month]:
        return self._library.inspect(selection.months, self._census, wanted)

    def tree(self, path: str, most: int) -> tree.Node:
        path = anchors.normalize(path)
        return self._library.inspect(lambda view: tree.opened(view, path, self._census.stale(view), most))

    def waiting(self, limit: int, offset: int = 0) -> Results:
        """A page of the queue, oldest first."""

        def page(view: View) -> Results:
            rows = shelves.waiting(view)
            results = Results(view.entries(rows[offset : offset + limit]), total=len(rows))
            results.warnings = view.warnings()
            return results

        return self._library.inspect(page)

    def preview(self, candidate_id: str) -> queue.Preview:
        """The search for similar memories is made once for a snapshot, and the code is judged each time."""

        def shown(view: View) -> queue.Preview:
            row, known = queue.find(view, candidate_id), view.snapshot.memo.setdefault("previews", {})
            entry = view.entry(row)
            if row not in known or known[row].candidate.digest != entry.digest:
                known[row] = queue.preview(view, candidate_id)
                return known[row]  # type: ignore[no-any-return]
            return replace(known[row], candidate=entry)  # type: ignore[no-any-return]

        return self._library.inspect(shown)

    def get(self, memory_id: str) -> Entry:
        def judged(view: View) -> Entry:
            self._census.correct([entry := recall.get(view, memory_id)])
            return entry

        return self._library.inspect(judged)

    def named(self, ids: Iterable[str]) -> list[Entry]:
        """The memories that have exactly these ids."""
        names = list(ids)
        return self._library.inspect(
            lambda view: view.entries(row for name in names for row in view.snapshot.rows_of(name)[:1])
        )

    def links(self, memory_id: str) -> links.Links:
        return self._library.inspect(lambda view: links.around(view, view.find(memory_id)))

    def code_digest(self, entry: Entry) -> str:
        """Changes with the code that a confirmation of `entry` would vouch for."""

        def stamps(view: View) -> str:
            places = [each.moved_to or each.anchor for each in entry.anchors if each.freshness in STALE]
            return digest(repr([(place, view.code.fingerprint(place, entry.text)) for place in places]))

        return self._library.inspect(stamps)

    def revised(self, candidate_id: str, seen: str, fields: Mapping[str, Any]) -> str:
        """The text that the candidate's file would have with these fields. Nothing is written."""
        return self._library.inspect(revising.revised, candidate_id, seen, fields)
