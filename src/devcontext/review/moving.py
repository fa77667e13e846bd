"""Takes a memory out of its store: into another scope, or for good."""

from collections.abc import Sequence
from typing import Any

from devcontext.errors import Conflict
from devcontext.records import files
from devcontext.review import drafts, lost
from devcontext.review.authoring import Written, shareable, update_of
from devcontext.search.results import Entry
from devcontext.search.view import View
from devcontext.store import writer
from devcontext.store.folder import CONFIRMATIONS


def move(view: View, memory_id: str, scope: str) -> Written:
    row = view.find(memory_id)
    scope = drafts.destination(view, scope)
    # A crash in a move between file systems can leave the memory in both places. Moving it again finishes the job.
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
    text = files.edit(name, old.text, changes) if changes else old.text
    with writer.together(view.workspace):
        if scope == "project" and changes.keys() & wanted.keys():
            # The ids of private memories must not reach the work tree, even for a moment.
            writer.write(old.store, old.name, text)
        document = writer.move(old, store, name, text)
        for receipt in receipts:
            writer.remove(*view.locate(receipt))
    leaves_git = old.store.scope == "project" and view.history and view.history.is_committed(view.heads, old.path)
    return Written(document, ("Its text stays in git's history.",) * bool(leaves_git))


def delete(view: View, memory_id: str) -> Written:
    row = view.find(memory_id)
    document = view.document(row)
    snapshot, name = view.snapshot, document.record.id
    pointing = sorted({snapshot.ids[each] for facet in ("link", "supersedes") for each in snapshot.rows(facet, name)})
    _remove(view, row)
    return Written(document, (f"{', '.join(pointing)} still point(s) to it.",) * bool(pointing))


def _confirmations(view: View, memory_id: str) -> list[int]:
    return view.snapshot.rows(CONFIRMATIONS, memory_id)


def from_source(view: View, source: str, tag: str) -> list[Entry]:
    """Memories and candidates with this source and tag. The source `adr` also covers `adr:docs/adr/0001.md`."""
    snapshot = view.snapshot
    rows = {*snapshot.memories(), *view.candidate_ids()} if source or tag else set()
    if tag:
        rows.intersection_update(snapshot.rows("tag", tag.lstrip("#").casefold()))
    if source:
        within = (f"{source}:", f"{source.rstrip('/')}/", f"{source}#")
        names = (each for each in snapshot.ever_values("source") if each == source or each.startswith(within))
        rows.intersection_update(row for name in names for row in snapshot.rows("source", name))
    return view.entries(sorted(rows, key=snapshot.keys.__getitem__))


def delete_all(view: View, entries: Sequence[Entry]) -> list[Entry]:
    """Delete the files that were shown, or none if one has changed since."""
    rows = []
    for entry in entries:
        same_id = [*view.snapshot.rows_of(entry.id), *view.snapshot.rows("candidate", entry.id)]
        if not (shown := [row for row in same_id if view.snapshot.payload(row)["digest"] == entry.digest]):
            raise Conflict(f"{entry.path} has changed since it was shown", "Look at it again; nothing was deleted")
        rows.append(shown[0])
    for row in rows:
        _remove(view, row)
    return list(entries)


def _remove(view: View, row: int) -> None:
    name = view.snapshot.payload(row)["record"]["id"]
    is_last = len(view.snapshot.rows_of(name)) <= 1
    # A leftover candidate of the same id would come back to the queue, so it goes first.
    leftovers = [each for each in view.snapshot.rows("candidate", name) if is_last and each != row]
    for rows in (leftovers, [row, *(_confirmations(view, name) if is_last else ())]):
        with lost.removing(view) as doomed:
            doomed += map(view.locate, rows)
