"""Finds the file that an id names, and the part of the memory that the whole team has."""

import copy

from devcontext.errors import NotFound
from devcontext.search.view import View


def memory_or_candidate(view: View, name: str) -> int:
    try:
        return view.find(name)
    except NotFound:
        if rows := view.match(name, view.candidate_ids()):
            return rows[0]
        raise


def shared(view: View) -> View:
    """`view` without private files, so that a report is the same in every clone and gives none of them away."""
    prefix = f"{view.project.key}/"
    narrowed = copy.copy(view)
    narrowed.snapshot = view.snapshot.without(
        row for row, key in enumerate(view.snapshot.keys) if not key.startswith(prefix)
    )
    return narrowed
