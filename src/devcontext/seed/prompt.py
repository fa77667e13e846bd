"""What an agent needs to seed the memory itself: where the history concentrates."""

from collections.abc import Sequence
from typing import NamedTuple

from devcontext.core.context import RequestContext
from devcontext.importers.reader import Origin
from devcontext.records import anchors
from devcontext.seed import guide_pages
from devcontext.seed.commits import Miner
from devcontext.seed.history import RECENT_COMMITS, History
from devcontext.seed.places import Code
from devcontext.seed.run import cited_commits

_MOST_FILES, _MOST_SYMBOLS, _MOST_COMMITS, _MOST_GUIDES = 12, 6, 15, 6


class Hotspot(NamedTuple):
    path: str
    changes: int
    memories: int


class Leads(NamedTuple):
    """`fixed` counts the fixes of a symbol. `commits` are an id, an anchor and a title each."""

    read: int
    is_shallow: bool
    files: list[Hotspot]
    fixed: list[tuple[str, int]]
    commits: list[tuple[str, str, str]]
    guides: list[str]


def leads(context: RequestContext, given: Sequence[str] = ()) -> Leads:
    """From recent history only, because a person is waiting for the prompt."""
    origin, paths = Origin(context.workspace), [context.workspace.anchor(each) for each in given]
    code = Code(origin, paths)
    names = [file.name for file in guide_pages.files(origin)][:_MOST_GUIDES]
    if not origin.git:
        return Leads(0, False, [], [], [], names)
    history = History(origin.git, paths, RECENT_COMMITS)
    miner = Miner(history, code, _quietly)
    lookup = context.lookup
    held = {anchor: len(lookup.anchored_to(anchor)) for anchor in lookup.anchors()}
    busiest = [(path, count) for path, count in history.changes.most_common() if path in code.paths and count > 1]
    files = [
        Hotspot(path, count, sum(n for anchor, n in held.items() if anchors.split_symbol(anchor)[0] == path))
        for path, count in busiest[:_MOST_FILES]
    ]
    fixed = [(anchor, len(fixes)) for anchor, fixes in miner.fixes_by_symbol().items() if len(fixes) > 1]
    cited = cited_commits(context)
    found = [*miner.explained(lambda _, commit: commit[:7] not in cited, _MOST_COMMITS, _quietly), *miner.undone()]
    found = sorted((each for each in found if each.commits[0][:7] not in cited), key=lambda each: -each.score)
    commits = [(each.commits[0][:12], each.anchors[0], each.title) for each in found[:_MOST_COMMITS]]
    fixed.sort(key=lambda each: -each[1])
    return Leads(len(history.ids), origin.git.is_shallow(), files, fixed[:_MOST_SYMBOLS], commits, names)


def _quietly(done: int, total: int) -> None:
    """The prompt is quick enough to need no progress."""
