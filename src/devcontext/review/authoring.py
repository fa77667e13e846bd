"""What people do to the memory directly. Each function returns the file that it wrote, and advice for its writer."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from devcontext.errors import Conflict, InvalidInput
from devcontext.records import dates, files, vocabulary
from devcontext.records.model import Record, linked_ids
from devcontext.records.text import digest, one_line
from devcontext.review import drafts
from devcontext.search.claims import title_key
from devcontext.search.filters import Filters
from devcontext.search.view import View
from devcontext.store import writer
from devcontext.store.folder import CONFIRMATIONS, Document


class Written(NamedTuple):
    document: Document
    advice: tuple[str, ...] = ()


class Update(NamedTuple):
    """An edit that is worked out first and made later, so that nothing is written before all has been read."""

    document: Document
    changes: dict[str, Any]

    def apply(self) -> Document:
        return writer.update(self.document, self.changes) if self.changes else self.document


def update_of(view: View, row: int, changes: Mapping[str, Any]) -> Update:
    """`changes`, and the id and date of a hand-written file, which would otherwise change with its path."""
    document = view.document(row)
    stated = files.read_values(document.name, document.text)[0]
    identity: dict[str, Any] = {} if "id" in stated and stated["id"].value else {"id": document.record.id}
    if "created_at" not in stated and (time := view.snapshot.times[row]):
        identity["created_at"] = dates.iso(time)
    return Update(document, identity | dict(changes))


def consequences(view: View, record: Record, scope: str) -> list[Update]:
    """What a new memory means for the files that it supersedes or links to."""
    updates = []
    for target in dict.fromkeys((*record.supersedes, *linked_ids(record))):
        for row in view.snapshot.rows_of(target)[:1]:
            # A private memory changes no tracked file, and one repository's memory changes no other's.
            if view.scope(row) == scope or (scope, view.scope(row)) == ("project", "local"):
                replaces = target in record.supersedes and record.status not in ("proposed", "rejected")
                updates.append(update_of(view, row, {"status": "superseded"} if replaces else {}))
    return updates


def shareable(view: View, ids: tuple[str, ...], scope: str) -> tuple[str, ...]:
    """`ids` without those of private memories, if they are bound for a tracked file."""
    rows_of = view.snapshot.rows_of
    return tuple(each for each in ids if scope != "project" or all(view.scope(row) == scope for row in rows_of(each)))


def add(view: View, type_name: str, title: str, content: str, scope: str, given: Mapping[str, Any]) -> Written:
    scope = drafts.destination(view, scope)
    record = drafts.draft(view, type_name, title, content, given)
    record.author = record.author or view.person
    record.authority = record.authority or "user_confirmed"
    return create(view, record, scope)


def create(view: View, record: Record, scope: str) -> Written:
    """Write a finished record as a memory."""
    record, kinds = writer.masked(record)
    record.fingerprints = drafts.fingerprints(view, record, scope)
    updates = consequences(view, record, scope)
    record.supersedes, record.links = shareable(view, record.supersedes, scope), shareable(view, record.links, scope)
    advice = drafts.advice(view, record, scope) + namesakes(view, record)
    document = writer.create(view.workspace.writable(scope), record)
    for update in updates:
        update.apply()
    return Written(document._replace(masked=tuple(kinds)), tuple(advice))


def namesakes(view: View, record: Record) -> list[str]:
    rows = Filters().apply(view, view.snapshot.rows("title", title_key(record.title)))
    ids = sorted({view.snapshot.ids[row] for row in rows} - {"", *record.supersedes})
    return [f"{each} has the same title. Supersede it if this replaces it." for each in ids[:3]]


def edit(view: View, memory_id: str, given: Mapping[str, Any]) -> Written:
    row = view.find(memory_id)
    scope, changes = view.scope(row), drafts.cleaned(view, given)
    old = view.snapshot.record(row)
    if "status" in changes:
        changes["status"] = vocabulary.status_of(changes["status"], old.type)
    changes = {key: value for key, value in changes.items() if getattr(old, key) != value}
    new = Record(**(vars(old) | changes))
    updates = consequences(view, new, scope) if changes.keys() & {"links", "supersedes", "content"} else []
    changes |= {key: shareable(view, changes[key], scope) for key in ("links", "supersedes") if key in changes}
    if "related_files" in changes:
        # Only new anchors are stamped: rewording a memory does not say that it was checked against the code.
        stamps = drafts.fingerprints(view, new, scope)
        changes["fingerprints"] = new.fingerprints = {each: old.fingerprints.get(each, stamps[each]) for each in stamps}
    document = update_of(view, row, changes).apply() if changes else view.document(row)
    for update in updates:
        if update.document.key != document.key:
            update.apply()
    return Written(document, tuple(drafts.advice(view, new, scope)) if "related_files" in changes else ())


def require_unchanged(document: Document, seen: str | None) -> None:
    if seen is not None and digest(document.text) != seen:
        raise Conflict(f"{document.path} has changed since it was shown", "Look at it again; nothing was written")


def rewrite(view: View, row: int, text: str, seen: str | None) -> Written:
    """Replace a memory's or a candidate's whole file with what a person saved in an editor."""
    old = view.document(row)
    require_unchanged(old, seen)
    new = old.store.parse(old.name, text)[0]
    stated = files.read_values(old.name, text)[0]
    if ("id" in stated and new.id != old.record.id) or new.candidate != old.record.candidate:
        raise InvalidInput("An edit cannot change `id` or `candidate`", "Put that line back")
    for fault in old.store.parse(old.name, text)[1]:
        raise fault
    changes: dict[str, Any] = {} if "id" in stated else {"id": old.record.id}
    if "created_at" not in stated and (time := view.snapshot.times[row]):
        changes["created_at"] = dates.iso(time)
    scope = new.scope if new.candidate else old.store.scope
    if new.related_files != old.record.related_files:
        stamps = drafts.fingerprints(view, new, scope)
        changes["fingerprints"] = new.fingerprints = {each: new.fingerprints.get(each, stamps[each]) for each in stamps}
    text = files.edit(old.name, text, changes) if changes else text
    advice = drafts.advice(view, new, scope) if "fingerprints" in changes else []
    return Written(writer.write(old.store, old.name, text, has_bom=old.has_bom), tuple(advice))


def supersede(view: View, memory_id: str, title: str, content: str, scope: str, given: Mapping[str, Any]) -> Written:
    row = view.find(memory_id)
    fields = inherited(view, row, given)
    return add(view, fields.pop("type"), title, content, scope or view.scope(row), fields)


def inherited(view: View, row: int, given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a successor: those given, and otherwise the old memory's type, files, tags and triggers."""
    old = view.snapshot.record(row)
    for successor in view.successors(old.id):
        name = view.snapshot.ids[successor]
        raise InvalidInput(f"{old.id} is already superseded by {name}", f"Supersede {name} instead")
    places = [f"{view.workspace.root}/{each.moved_to or each.anchor}" for each in view.judge(old, view.scope(row))]
    kept = {"type": old.type, "files": places, "tags": old.tags, "triggers": old.triggers, "pinned": old.pinned}
    return kept | {key: value for key, value in given.items() if value} | {"supersedes": [old.id]}


def status_update(view: View, row: int, status: str, reason: str) -> Update:
    old = view.snapshot.record(row)
    if status in vocabulary.TASK_STATUSES and old.type != "task":
        raise InvalidInput(f"{old.id} is a {old.type}, and only a task can be {status}", "Retire or dispute it instead")
    reasons = {"status_reason": one_line(reason)} if reason or old.status_reason else {}
    return update_of(view, row, {"status": status} | reasons)


def set_status(view: View, memory_id: str, status: str, reason: str) -> Written:
    return Written(status_update(view, view.find(memory_id), status, reason).apply())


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
