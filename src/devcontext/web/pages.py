"""The pages that only show: the overview, the lists, and one memory."""

from collections.abc import Sequence
from typing import Any

from starlette.responses import Response

from devcontext.browse.selection import DEEPEST_MATCH, FRESHNESS, Selection
from devcontext.errors import DevContextError
from devcontext.records import anchors
from devcontext.web import pictures
from devcontext.web.api import Handler
from devcontext.web.templating import Notice, memory_address, page
from devcontext.web.visit import FILTERS, Fields, Visit

_PAGE = 20
_MOST_IN_A_FOLDER = 60


def overview(visit: Visit) -> Response:
    memory = visit.memory
    activity = memory.browse.activity()
    try:
        capture, capture_error = memory.capture.status(), ""
    except DevContextError as error:
        capture, capture_error = None, str(error)
    return page(
        visit,
        "overview.html",
        summary=memory.browse.summary(),
        activity=activity,
        recalled=memory.browse.named(activity.recalls),
        capture=capture,
        capture_error=capture_error,
    )


def browse(visit: Visit) -> Response:
    return page(visit, "browse.html", **_filter_bar(visit), **_listed(visit, visit.selection()))


def files(visit: Visit) -> Response:
    path = anchors.normalize(visit.query.text("path"))
    tree = visit.memory.browse.tree(path, _MOST_IN_A_FOLDER)
    return page(visit, "files.html", tree=tree, path=path, **_listed(visit, Selection(path=path)))


def timeline(visit: Visit) -> Response:
    wanted = visit.selection()._replace(query="")
    months = visit.memory.browse.months(wanted._replace(filters=wanted.filters._replace(since=None, until=None)))
    return page(
        visit, "timeline.html", periods=pictures.periods(months), **_filter_bar(visit), **_listed(visit, wanted)
    )


def one_memory(
    visit: Visit, name: str = "", notices: Sequence[Notice] = (), status: int = 200, draft: Fields | None = None
) -> Response:
    entry = visit.memory.browse.get(name or visit.id)
    links = visit.memory.browse.links(entry.id)
    is_editing = draft is not None or visit.query.flag("edit")
    return page(
        visit,
        "memory.html",
        status,
        entry=entry,
        text=visit.memory.files.text(entry.id)[0],
        links=links,
        graph=pictures.graph(links.neighbours),
        notices=notices,
        draft=draft,
        is_editing=is_editing,
        here=memory_address(visit.token, entry.id, edit=int(is_editing)),
    )


def history(visit: Visit) -> Response:
    """A page of its own, which a memory's page fetches and sets in: git may take a while over a long history."""
    checks = visit.memory.checks
    return page(visit, "history.html", id=visit.id, events=checks.log(visit.id), warnings=checks.history_warnings())


def _filter_bar(visit: Visit) -> dict[str, Any]:
    return {"facets": visit.memory.browse.facets(), "freshness_choices": FRESHNESS}


def _listed(visit: Visit, wanted: Selection) -> dict[str, Any]:
    number = visit.query.number("page", 1, least=1)
    results = visit.memory.browse.select(wanted, _PAGE, (number - 1) * _PAGE)
    pages = max(-(-min(results.total, DEEPEST_MATCH if wanted.query.strip() else results.total) // _PAGE), 1)
    if number > pages:
        number = pages
        results = visit.memory.browse.select(wanted, _PAGE, (number - 1) * _PAGE)
    return {"results": results, "page": number, "pages": pages, "chosen": visit.query.chosen(FILTERS)}


ROUTES: tuple[tuple[str, str, Handler], ...] = (
    ("GET", "/", overview),
    ("GET", "/browse", browse),
    ("GET", "/files", files),
    ("GET", "/timeline", timeline),
    ("GET", "/memories/{id}/history", history),
    ("GET", "/memories/{id}", one_memory),
)
