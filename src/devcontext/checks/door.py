"""The checks, as front ends reach them. They read the work tree's files, whatever this clone serves to agents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from devcontext.checks import staleness
from devcontext.search.library import Library
from devcontext.search.results import Results

if TYPE_CHECKING:
    from devcontext.checks.drift import Drift
    from devcontext.checks.story import LogEvent


class Checks:
    def __init__(self, library: Library) -> None:
        self._library = library

    def stale(self, limit: int | None = None, offset: int = 0) -> Results:
        """Live memories whose code is gone, changed or moved, in that order. Session summaries are left out."""
        return self._library.inspect(staleness.stale, limit, offset)

    def freshness_counts(self) -> dict[str, int]:
        """How many live memories are in each of the five states. Session summaries are left out."""
        return self._library.inspect(staleness.counts)

    def drift(self, memory_id: str) -> list[Drift]:
        """The anchors of a memory or a candidate that are moved, changed or gone."""
        from devcontext.checks import drift

        return self._library.inspect(drift.drift, memory_id)

    def excerpt(self, anchor: str) -> str | None:
        """The code of a file or a symbol, with secrets masked; None for anything else."""
        from devcontext.checks import drift

        return self._library.inspect(drift.excerpt, anchor)

    def log(self, memory_id: str) -> list[LogEvent]:
        """What happened to a memory or a candidate, oldest first."""
        from devcontext.checks import story

        return self._library.inspect(story.log, memory_id)

    def history_warnings(self) -> list[str]:
        """Why `log` and `drift` may lack something."""
        git = self._library.workspace.git
        if git and git.is_shallow():
            return ["This clone is shallow, so older history is missing. Fetch it with `git fetch --unshallow`."]
        return []
