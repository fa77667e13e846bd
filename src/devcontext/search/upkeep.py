"""`Memory.index`: control over when the index is built. No answer depends on any of it."""

import time
from collections.abc import Callable

from devcontext.search.index.building import Progress
from devcontext.search.library import Library
from devcontext.search.view import View

_TURN_SECONDS = 0.005
# Requests come in bursts, so after one the next turn waits longer.
_GIVE_WAY_SECONDS = 0.1


class Upkeep:
    def __init__(self, library: Library) -> None:
        self._library = library

    def report_progress(self, progress: Progress | None) -> None:
        """`progress` is told how many files are done, and of how many, whenever files are read."""
        self._library.index.progress = progress

    def limit_reads(self, most: int | None) -> None:
        """Answer from what is ready: read at most this many files that the index lacks, and warn of the rest."""
        self._library.index.most_reads = most

    @property
    def unread(self) -> int:
        """How many files the last answer left out."""
        return self._library.unread

    def rebuild(self) -> int:
        """Read every file again, and count the memories."""
        library = self._library
        with library.guard:
            library.workspace.require_memory()
            for store in library.workspace.stores.values():
                library.workspace.load_config(store)
            return library.index.rebuild().count

    def embed(self, progress: Progress | None = None) -> int:
        """Fetch the user's embedding model if need be, and count the memories that it had to embed."""
        library = self._library
        if not (meanings := library.embedder.load(download=True)):
            return 0
        texts = library.recall(lambda view: meanings.texts(view.snapshot, meanings.missing(view.snapshot)))
        # Outside the library's guard: this can take minutes, and requests go on meanwhile.
        meanings.learn(texts, progress)
        return len(texts)

    def warm(self, is_stopped: Callable[[], bool] = bool) -> None:
        """Look at the code that memories point to, so that a first answer finds it judged. Requests go in between."""
        library = self._library
        waiting = library.recall(lambda view: view.snapshot.values("stamped"))
        while waiting and not is_stopped():
            library.recall(_judge_some, waiting)
            served = library.served
            time.sleep(_TURN_SECONDS)
            if library.served != served:
                time.sleep(_GIVE_WAY_SECONDS)

    def watch(self, on_update: Callable[[int], None] | None = None, embedding: Progress | None = None) -> None:
        """Keep the index warm until the memory is closed. `on_update` gets the count after each change of files."""
        from devcontext.search.keeper import Keeper

        library = self._library
        library.keeper = library.keeper or Keeper(library, on_update, self.warm, lambda: self.embed(embedding))


def _judge_some(view: View, anchors: list[str]) -> None:
    deadline = time.monotonic() + _TURN_SECONDS
    while anchors:
        anchor = anchors.pop()
        for record in map(view.snapshot.record, view.snapshot.rows("stamped", anchor)[:1]):
            view.code.judge(anchor, view.stamps(record)[anchor], record.text)
        if time.monotonic() > deadline:
            break
