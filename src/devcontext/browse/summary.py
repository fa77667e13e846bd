"""The state of the memory, in counts."""

import time
from collections import Counter
from typing import NamedTuple

from devcontext.browse import shelves
from devcontext.browse.census import PENDING, Census
from devcontext.records import dates
from devcontext.search.results import STALE
from devcontext.search.view import View
from devcontext.store.folder import Problem

# Each age, and the number of days at which it ends.
_AGES = {"under_a_day": 1, "under_a_week": 7, "under_a_month": 30, "older": float("inf")}
_MOST_PROBLEMS = 10


class Pulse(NamedTuple):
    """`token` changes with the memory's files, their freshness and the audit log. `pending` are still to be judged."""

    token: str
    candidates: int
    stale: int
    pending: int


class Summary(NamedTuple):
    """The counts are of live memories; `closed` counts the rest."""

    memories: int
    closed: int
    by_type: dict[str, int]
    by_scope: dict[str, int]
    by_freshness: dict[str, int]
    candidates: int
    oldest_candidate: str
    queue_age: dict[str, int]
    problem_count: int
    problems: list[Problem]
    notices: list[str]
    merged_only: bool


def pulse(view: View, census: Census, elsewhere: object) -> Pulse:
    counts = _by_freshness(view, census)
    # A snapshot lives until a file changes, so the moment that it was first seen names it.
    born = view.snapshot.memo.setdefault("first seen", time.time_ns())
    token = hash((born, census.version, view.heads, tuple(view.config_problems), elsewhere)) % (1 << 64)
    return Pulse(f"{token:016x}", len(shelves.waiting(view)), sum(counts[state] for state in STALE), counts[PENDING])


def summary(view: View, census: Census) -> Summary:
    snapshot, facets, now = view.snapshot, shelves.facets(view), time.time()
    waiting = shelves.waiting(view)
    times = [snapshot.times[row] for row in waiting if snapshot.times[row]]
    ages = Counter(next(age for age, days in _AGES.items() if now - each < days * dates.DAY) for each in times)
    problems = [*view.config_problems, *snapshot.problems]
    return Summary(
        memories=len(shelves.live(view)),
        closed=snapshot.count - len(shelves.live(view)),
        by_type=facets.types,
        by_scope=facets.scopes,
        by_freshness=_by_freshness(view, census),
        candidates=len(waiting),
        oldest_candidate=dates.iso(min(times)) if times else "",
        queue_age={age: ages[age] for age in _AGES},
        problem_count=len(problems),
        problems=problems[:_MOST_PROBLEMS],
        notices=view.notices,
        merged_only=view.workspace.clone_settings().merged_only,
    )


def _by_freshness(view: View, census: Census) -> dict[str, int]:
    states, live = census.rows(view), shelves.live(view)
    key = "by freshness", census.version
    return shelves.kept(view, key, lambda: {state: len(rows & live) for state, rows in states.items()})
