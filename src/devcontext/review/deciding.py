"""Approval and rejection. The outcome is written before the candidate is removed, so a crash between loses nothing."""

from typing import Any

from devcontext.errors import Conflict, InvalidInput, NotFound
from devcontext.records import dates, files, vocabulary
from devcontext.records.model import CANDIDATE_KEYS, Record
from devcontext.records.text import one_line
from devcontext.review import authoring, confirming, drafts, editing, lost, privacy, queue
from devcontext.review.authoring import Written
from devcontext.search.view import View
from devcontext.store import writer
from devcontext.store.folder import REJECTED, Document, Store
from devcontext.store.receipts import Receipt, tag_hash


def approve(view: View, name: str, seen: str | None, scope: str) -> Written:
    row = queue.find(view, name)
    candidate, identity = authoring.update_of(view, row, {})
    editing.require_unchanged(candidate, seen)
    copies = _copies(view, candidate.record)
    advice = _check_target(view, candidate.record, scope)
    scope = scope or candidate.record.scope or candidate.store.scope * (candidate.store.scope == "project")
    with lost.removing(view) as doomed:
        if queue.is_change(candidate.record):
            written = _apply(view, candidate)
        else:
            written = _admit(view, candidate, identity, drafts.destination(view, scope))
        doomed += [copy for copy in copies if copy != (written.document.store, written.document.name)]
    return written._replace(advice=(*written.advice, *advice))


def _check_target(view: View, record: Record, scope: str) -> list[str]:
    """Refuse a change that events have overtaken, and say if its target is not what its author saw."""
    snapshot, fix = view.snapshot, "Reject it"
    for row in snapshot.rows_of(record.target)[:1] if record.action != vocabulary.UPDATE else ():
        if scope and queue.is_change(record) and drafts.destination(view, scope) != view.scope(row):
            raise InvalidInput(f"{record.id} changes a {view.scope(row)} memory in place", "Approve it without a scope")
        for successor in view.successors(record.target):
            raise Conflict(f"{record.target} is already superseded by {snapshot.ids[successor]}", fix)
        if record.action == "dispute" and snapshot.statuses[row] in vocabulary.HISTORY_STATUSES:
            raise Conflict(f"{record.target} is {snapshot.statuses[row]}, and a dispute would bring it back", fix)
    return queue.target_notes(view, record)


def _admit(view: View, candidate: Document, identity: dict[str, Any], scope: str) -> Written:
    record = candidate.record
    if record.target and record.target not in record.supersedes:
        record.supersedes += (record.target,)
        identity["supersedes"] = record.supersedes
    updates = authoring.consequences(view, record, scope)
    changes = identity | dict.fromkeys(CANDIDATE_KEYS) | {"approved_by": view.person, "approved_at": dates.now()}
    changes["fingerprints"] = drafts.fingerprints(view, record, scope)
    for key in ("links", "supersedes"):
        if (shared := privacy.shareable(view, getattr(record, key), scope)) != getattr(record, key):
            changes[key] = shared
    stated = files.read_values(candidate.name, candidate.text)[0]
    changes |= {key: getattr(record, key) for key in ("type", "title") if key not in stated}
    name = writer.home_of(record).rpartition(".")[0] + (".json" if files.is_json(candidate.name) else ".md")
    if vocabulary.find_type(candidate.name.partition("/")[0]) == record.type:
        name = candidate.name
    document = writer.write(view.workspace.writable(scope), name, files.edit(name, candidate.text, changes))
    for update in updates:
        update.apply()
    return Written(document)


def _apply(view: View, candidate: Document) -> Written:
    record = candidate.record
    if record.action not in (*vocabulary.ACTIONS, vocabulary.RATE, vocabulary.UPDATE):
        raise InvalidInput(f"{record.id} has the unknown action {record.action!r}", "Reject it, or upgrade devcontext")
    rows = view.snapshot.rows_of(record.target)
    if not rows:
        raise NotFound(f"{record.id} changes {record.target}, which does not exist on this branch", "Reject it")
    if record.action == "confirm":
        written = confirming.confirm(view, record.target)
    elif record.action == vocabulary.UPDATE:
        written = _update(view, rows[0], record)
    else:
        written = Written(authoring.update_of(view, rows[0], queue.changes_by(record)).apply())
    if _is_committed(view, candidate):
        # It leaves no memory of its own id, so this hides it when a squash merge brings it back.
        confirming.leave_receipt(candidate.store, Receipt(record.id, view.person, dates.now()))
    return written


def _update(view: View, row: int, candidate: Record) -> Written:
    scope = view.scope(row)
    changes = queue.changes_by(candidate) | {"approved_by": view.person, "approved_at": dates.now()}
    changes["fingerprints"] = drafts.fingerprints(view, candidate, scope)
    updates = authoring.consequences(view, candidate, scope)
    document = authoring.update_of(view, row, changes).apply()
    for update in updates:
        if update.document.key != document.key:
            update.apply()
    return Written(document)


def reject(view: View, name: str, reason: str, seen: str | None) -> Written:
    candidate = view.document(queue.find(view, name))
    editing.require_unchanged(candidate, seen)
    record = candidate.record
    copies = _copies(view, record)
    store = candidate.store if _is_committed(view, candidate) else view.workspace.writable("local")
    # No name and no time: two people who reject one candidate alike then write the same file, which merges.
    signature = ("", "") if store.scope == "project" else (view.person, dates.now())
    receipt = Receipt(record.id, *signature, *queue.hashes(record), one_line(reason))
    receipt = receipt._replace(scope=record.scope, tag_hashes=" ".join(map(tag_hash, record.tags)))
    with lost.removing(view) as doomed:
        kinds = writer.write_receipt(store, f"{REJECTED}/{record.id}.json", receipt._asdict())
        doomed += copies
    return Written(candidate._replace(masked=tuple(kinds)))


def _is_committed(view: View, candidate: Document) -> bool:
    return bool(view.history and view.history.is_committed(view.heads, candidate.path))


def _copies(view: View, record: Record) -> list[tuple[Store, str]]:
    return [view.locate(row) for row in view.snapshot.rows("candidate", record.id)]
