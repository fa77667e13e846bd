"""What a repository has to start its memory from. `init` waits for this, so nothing is mined."""

from typing import NamedTuple

from devcontext.core.context import RequestContext
from devcontext.importers.discovery import Found, discover
from devcontext.importers.reader import Origin
from devcontext.review import queue
from devcontext.seed import guide_pages

_FEWEST_COMMITS = 20


class Start(NamedTuple):
    """`sources` can be imported, and have not been."""

    waiting: int
    sources: list[Found]
    can_seed: bool
    is_shallow: bool


def survey(context: RequestContext) -> Start:
    origin = Origin(context.workspace)
    git, lookup = origin.git, context.lookup
    # `seed` takes the reverts that are worth having.
    readable = (each for each in discover(origin) if each.source != "git" and not each.problem)
    sources = [each for each in readable if not lookup.sources(f"{each.source}:")]
    commits = int(git.ask("rev-list", "--count", f"--max-count={_FEWEST_COMMITS}", "HEAD") or 0) if git else 0
    is_short = commits < _FEWEST_COMMITS
    can_seed = not is_short or bool(guide_pages.files(origin))
    return Start(len(queue.pending(context)), sources, can_seed, bool(git and git.is_shallow() and is_short))
