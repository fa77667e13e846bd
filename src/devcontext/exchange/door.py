"""The door to importing and exporting."""

from devcontext.exchange.discovery import Found, discover
from devcontext.exchange.origin import Origin
from devcontext.search.library import Library


class Exchange:
    def __init__(self, library: Library) -> None:
        self._library = library

    def discover(self) -> list[Found]:
        """What could be imported from this repository. It needs no memory, and passes over bad files."""
        return discover(Origin(self._library.workspace))
