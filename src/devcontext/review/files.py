"""`Memory.files`: the work tree's files as a person edits them, whatever is served to agents."""

from collections.abc import Sequence

from devcontext.review import deleting, editing
from devcontext.search.library import Library
from devcontext.search.results import Entry


class Files:
    def __init__(self, library: Library) -> None:
        self._library = library

    def get(self, memory_id: str) -> Entry:
        return self._library.inspect(lambda view: view.entry(view.only(memory_id)))

    def text(self, name: str) -> tuple[str, str]:
        """The text of a memory's or a candidate's file, and the digest to pass as `seen`."""
        return self._library.inspect(editing.file_text, name)

    def rewrite(self, name: str, text: str, *, seen: str | None = None) -> Entry:
        return self._library.change(lambda view: editing.rewrite(view, name, text, seen).entry(view))

    def from_source(self, source: str = "", tag: str = "") -> list[Entry]:
        return self._library.inspect(deleting.from_source, source, tag)

    def delete_all(self, entries: Sequence[Entry]) -> list[Entry]:
        return self._library.change(deleting.delete_all, entries)
