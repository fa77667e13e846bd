"""`Memory.index`: control over when the index is built. No answer depends on any of it."""

from collections.abc import Callable

from devcontext.search.index.index import Progress
from devcontext.search.library import Library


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

    def watch(self, on_update: Callable[[int], None] | None = None, embedding: Progress | None = None) -> None:
        """Keep the index warm until the memory is closed. `on_update` gets the count after each change of files."""
        from devcontext.search.keeper import Keeper

        library = self._library
        library.keeper = library.keeper or Keeper(library, on_update, lambda: self.embed(embedding))
