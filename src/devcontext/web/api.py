"""The JSON API. Each answer is the CLI's envelope."""

import json
from collections.abc import Callable
from typing import Any

from starlette.responses import Response

from devcontext.memory import Memory
from devcontext.render import data
from devcontext.search.results import Entry, Results
from devcontext.web import actions
from devcontext.web.visit import FILTERS, Fields, Visit

Handler = Callable[[Visit], Response]

_USUAL_LIMIT, _MOST_LIMIT = 25, 200


def answer(envelope: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(envelope), status, media_type="application/json")


def overview(visit: Visit) -> dict[str, Any]:
    memory = visit.memory
    summary = memory.browse.summary()
    found = summary._asdict() | {"activity": memory.browse.activity(), "capture": memory.capture.status()}
    return data.envelope(found, "degraded" if summary.problems else "ok")


def memories(visit: Visit) -> dict[str, Any]:
    wanted = visit.selection()
    results = visit.memory.browse.select(wanted, *_window(visit))
    judging = {"pending": visit.memory.browse.pulse().pending} if wanted.freshness else {}
    return _paged(visit, results, abstains=bool(wanted.query.strip()), **judging)


def history(visit: Visit) -> dict[str, Any]:
    checks = visit.memory.checks
    warnings = checks.history_warnings()
    return data.envelope(checks.log(visit.id), "degraded" if warnings else "ok", warnings=warnings)


def links(visit: Visit) -> dict[str, Any]:
    found = visit.memory.browse.links(visit.id)
    return data.envelope(found.neighbours, omitted=found.omitted)


def drift(visit: Visit) -> dict[str, Any]:
    entry = visit.memory.browse.get(visit.id)
    code_digest = visit.memory.browse.code_digest(entry)
    return data.envelope(visit.memory.checks.drift(entry.id), digest=entry.digest, code_digest=code_digest)


def candidates(visit: Visit) -> dict[str, Any]:
    return _paged(visit, visit.memory.browse.waiting(*_window(visit)))


def candidate(visit: Visit) -> dict[str, Any]:
    shown = visit.memory.browse.preview(visit.id)
    return data.envelope(
        shown.candidate, target=shown.target, diff=shown.diff, similar=shown.similar, notes=shown.notes
    )


def files(visit: Visit) -> dict[str, Any]:
    return data.envelope(visit.memory.browse.tree(visit.query.text("path"), _window(visit)[0]))


def _window(visit: Visit) -> tuple[int, int]:
    return visit.query.number("limit", _USUAL_LIMIT, 1, _MOST_LIMIT), visit.query.number("offset", 0)


def _paged(visit: Visit, results: Results, **meta: Any) -> dict[str, Any]:
    limit, offset = _window(visit)
    return data.of_results(results, limit=limit, offset=offset, **meta)


def _reading(read: Callable[[Visit], dict[str, Any]], *parameters: str) -> Handler:
    def handle(visit: Visit) -> Response:
        visit.query.allow(*parameters)
        return answer(read(visit))

    return handle


def _acting(act: Callable[[Memory, str, str, Fields], Entry], *fields: str) -> Handler:
    def handle(visit: Visit) -> Response:
        visit.query.allow()
        visit.body.allow("seen", *fields)
        return answer(data.envelope(act(visit.memory, visit.id, visit.body.text("seen"), visit.body)))

    return handle


ROUTES: tuple[tuple[str, str, Handler], ...] = (
    ("POST", "/api/candidates/{id}/approve", _acting(actions.approve, "scope")),
    ("POST", "/api/candidates/{id}/reject", _acting(actions.reject, "reason")),
    ("POST", "/api/candidates/{id}/edit", _acting(actions.edit, *actions.EDITABLE)),
    ("POST", "/api/memories/{id}/confirm", _acting(actions.confirm, "code_seen")),
    ("POST", "/api/memories/{id}/supersede", _acting(actions.supersede, *actions.EDITABLE)),
    ("POST", "/api/memories/{id}/retire", _acting(actions.retire, "reason")),
    ("GET", "/api/overview", _reading(overview)),
    ("GET", "/api/changes", _reading(lambda visit: data.envelope(visit.memory.browse.pulse()))),
    ("GET", "/api/facets", _reading(lambda visit: data.envelope(visit.memory.browse.facets()))),
    ("GET", "/api/files", _reading(files, "path", "limit")),
    (
        "GET",
        "/api/timeline",
        _reading(lambda visit: data.envelope(visit.memory.browse.months(visit.selection())), *FILTERS[1:]),
    ),
    ("GET", "/api/candidates", _reading(candidates, "limit", "offset")),
    ("GET", "/api/candidates/{id}", _reading(candidate)),
    ("GET", "/api/memories", _reading(memories, *FILTERS, "limit", "offset")),
    ("GET", "/api/memories/{id}/history", _reading(history)),
    ("GET", "/api/memories/{id}/links", _reading(links)),
    ("GET", "/api/memories/{id}/drift", _reading(drift)),
    ("GET", "/api/memories/{id}", _reading(lambda visit: data.envelope(visit.memory.browse.get(visit.id)))),
)
