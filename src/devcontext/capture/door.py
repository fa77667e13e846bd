"""Capture and consolidation, as the front ends see them. Hooks load this, so the rest is imported on use."""

from __future__ import annotations

import os

from devcontext.capture import trigger
from devcontext.capture.ledger import Ledger, Status
from devcontext.search.library import Library


class Capture:
    def __init__(self, library: Library) -> None:
        self._library = library

    def on_turn_end(
        self, agent: str, session_id: str, transcript_path: str | os.PathLike[str] | None, ended: bool
    ) -> None:
        """Queue the turn for a detached worker. It reads no transcript, waits for nothing and never raises."""
        trigger.on_turn_end(self._library.workspace, agent, session_id or "", os.fspath(transcript_path or ""), ended)

    def status(self) -> Status:
        """The sessions that capture has met, from its own records alone."""
        return Status.of(Ledger(self._library.workspace).sessions().values())
