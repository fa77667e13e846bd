"""Memories as a model may see them: the repository's shared ones, within the grant of the client that runs it."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from devcontext.errors import Denied
from devcontext.policy.assignments import Grants
from devcontext.policy.audit import Audit
from devcontext.policy.gate import Gate, Visitor
from devcontext.records import secrets
from devcontext.search import recall
from devcontext.search.filters import Filters
from devcontext.search.library import Library
from devcontext.search.results import Entry
from devcontext.search.view import View

_CHARACTERS = 500


class Shown(NamedTuple):
    entries: dict[str, Entry]
    text: str


def related(view: View, text: str, most: int, types: tuple[str, ...] = ()) -> list[Entry]:
    query = " ".join(text.replace('"', " ").split())[:2_000]
    filters = Filters(types=types, scope=view.workspace.default_scope)
    return [each for each in recall.ask(view, query, (), filters, most) if each.type != "session"] if query else []


def show(library: Library, client: str, choose: Callable[[View], Sequence[Entry]]) -> Shown:
    """A line of JSON for each chosen memory, so that none can pose as part of the prompt."""
    entries: dict[str, Entry] = {}

    def answer(_: object) -> tuple[str, list[str]]:
        entries.update((each.id, each) for each in library.recall(choose))
        rows = (
            {"id": each.id, "type": each.type, "title": each.title, "content": each.body} for each in entries.values()
        )
        masked = (row | {"content": row["content"][:_CHARACTERS]} for row in secrets.mask(list(rows), []))
        return "\n".join(json.dumps(row, ensure_ascii=False) for row in masked), list(entries)

    workspace = library.workspace
    with suppress(Denied):
        gate = Gate(library, Grants(workspace), Audit(workspace))
        return Shown(entries, gate.call(Visitor(client), "search", "", answer, via="capture"))
    return Shown({}, "")
