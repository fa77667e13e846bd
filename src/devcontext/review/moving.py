"""Takes a memory out of its store: into another scope, or for good."""

from collections.abc import Mapping
from typing import Any

from devcontext.errors import Conflict, InvalidInput
from devcontext.records import dates, files, vocabulary
from devcontext.records.model import Record
from devcontext.records.text import digest, one_line
from devcontext.review import drafts, lost
from devcontext.review.authoring import Update, Written, consequences, shareable, update_of
from devcontext.search.view import View
from devcontext.store import writer
from devcontext.store.folder import CONFIRMATIONS, Document


def move(view: View, memory_id: str, scope: str) -> Written:
    row = view.find(memory_id)
    scope = drafts.destination(view, scope)
    # After a crash between the two steps below, the memory is in both places, and moving it again finishes the job.
    rows = [each for each in view.snapshot.rows_of(view.snapshot.ids[row]) if view.scope(each) != scope]
    if not rows:
        return Written(view.document(row), (f"It is already in the scope {scope}.",))
    old, changes = update_of(view, rows[0], {})
    record = old.record
    stamps = {anchor: each[-1] for anchor, each in view.stamps(record).items() if anchor in record.related_files}
    if old.store.scope == "user":
        stamps = drafts.fingerprints(view, record, scope)
    wanted = {key: shareable(view, getattr(record, key), scope) for key in ("links", "supersedes")}
    wanted_all: dict[str, Any] = {**wanted, "fingerprints": {} if scope == "user" else stamps}
    changes |= {key: value for key, value in wanted_all.items() if getattr(record, key) != value}
    receipts = _confirmations(view, record.id)
    store = view.workspace.writable(scope)
    name = old.name
    if store.path(name).exists() and store.read(name).record.id != record.id:
        name = f"{name.rpartition('.')[0]}-{record.id}.{name.rpartition('.')[2]}"
    document = writer.write(store, name, files.edit(name, old.text, changes) if changes else old.text)
    writer.remove(old.store, old.name)
    for receipt in receipts:
        writer.remove(*view.locate(receipt))
    leaves_git = old.store.scope == "project" and view.history and view.history.is_committed(view.heads, old.path)
    return Written(document, ("Its text stays in git's history.",) * bool(leaves_git))


def delete(view: View, memory_id: str) -> Written:
    row = view.find(memory_id)
    document = view.document(row)
    snapshot, name = view.snapshot, document.record.id
    pointing = sorted({snapshot.ids[each] for facet in ("link", "supersedes") for each in snapshot.rows(facet, name)})
    # A leftover candidate of the same id would come back to the queue.
    leftovers = [*_confirmations(view, name), *snapshot.rows("candidate", name)]
    for each in (*(leftovers if len(snapshot.rows_of(name)) == 1 else ()), row):
        writer.remove(*view.locate(each))
    return Written(document, (f"{', '.join(pointing)} still point(s) to it.",) * bool(pointing))


def _confirmations(view: View, memory_id: str) -> list[int]:
    return view.snapshot.rows(CONFIRMATIONS, memory_id)


