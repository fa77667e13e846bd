"""Carries out an import. Each file is written whole or not at all, so a run that stops can simply be run again."""

import copy
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from devcontext.errors import DevContextError
from devcontext.exchange.items import Item, Left
from devcontext.exchange.planning import Options, Planner, Step
from devcontext.records import dates, files
from devcontext.review import authoring, confirming, drafts, lost, queue, staging
from devcontext.search.index.rows import FLAG, IS_CANDIDATE
from devcontext.search.view import View
from devcontext.store import writer

OUTCOMES = ("imported", "updated", "unchanged", "skipped", "failed")

Progress = Callable[[int, int], None]


class Result(NamedTuple):
    """What became of one entry of the source. With `staged`, it was put in the review queue."""

    outcome: str
    source: str
    reason: str = ""
    id: str = ""
    type: str = ""
    title: str = ""
    status: str = ""
    scope: str = ""
    staged: bool = False
    warnings: tuple[str, ...] = ()


@dataclass
class Report:
    source: str
    dry_run: bool
    counts: dict[str, int]
    items: list[Result]


def run(view: View, source: str, reading: list[Item | Left], options: Options, progress: Progress) -> Report:
    planner = Planner(view, options)
    steps = [planner.plan(each) for each in reading if isinstance(each, Item)]
    planner.connect()
    if not options.dry_run:
        # Planning has dealt with repeats. Staging would fold more, and lose their source, type and status.
        unfolded = copy.copy(view)
        unfolded.snapshot = view.snapshot.without([*view.snapshot.memories(), *view.snapshot.rows(FLAG, IS_CANDIDATE)])
        work = [step for step in steps if step.writes or step.stale]
        for done, step in enumerate(work, 1):
            try:
                _carry_out(view, unfolded, step)
            except DevContextError as error:
                step.end("failed", str(error))
            progress(done, len(work))
    results = [*map(_result, steps), *(Result(*each) for each in reading if isinstance(each, Left))]
    counts = Counter(each.outcome for each in results)
    return Report(source, options.dry_run, {outcome: counts[outcome] for outcome in OUTCOMES}, results)


def _result(step: Step) -> Result:
    record, warnings = step.record, tuple(step.item.notes) * step.writes
    facts = (step.id, record.type, record.title, record.status, step.scope, step.writes and not step.is_direct)
    # A record that failed may not have had its secrets masked.
    return Result(step.outcome, step.item.key, step.reason, *(facts if step.outcome != "failed" else ()))._replace(
        warnings=warnings
    )


def _carry_out(view: View, unfolded: View, step: Step) -> None:
    written = ""
    with lost.removing(view) as doomed:
        if step.writes:
            written = _admit(view, step) if step.is_direct else _stage(unfolded, step)
        doomed += [(store, name) for store, name in map(view.locate, step.stale) if store.shown(name) != written]


def _stage(view: View, step: Step) -> str:
    record = step.record.replace(approved_by="", approved_at="")
    scope = step.scope
    if record.candidate and record.scope != "project":
        scope = record.scope
    elif record.candidate:
        scope = view.workspace.default_scope
    elif step.memory is None:
        record.action = record.target = record.target_hash = record.reason = ""
    staged = staging.stage(view, record, scope, private=bool(step.item.scope) or step.scope != "project")
    if staged.outcome == "rejected":
        step.end("skipped", staged.notes[0])
    return staged.path


def _admit(view: View, step: Step) -> str:
    if step.item.restores:
        return _restore(view, step)
    record = step.record.replace(approved_by=view.person, approved_at=dates.now())
    if step.memory is None:
        return authoring.create(view, record, step.scope).document.path
    record.fingerprints = drafts.fingerprints(view, record, step.scope)
    changes = queue.changes_by(record) | {
        key: getattr(record, key) for key in ("approved_by", "approved_at", "fingerprints")
    }
    updates = authoring.consequences(view, record, step.scope)
    document = authoring.update_of(view, step.memory, changes).apply()
    for update in updates:
        update.apply()
    return document.path


def _restore(view: View, step: Step) -> str:
    """With its own stamps, so that a memory that was stale does not come back as fresh."""
    store, name = view.workspace.writable(step.scope), step.item.restores
    if store.path(name).exists():
        name = writer.home_of(step.record)
    if store.path(name).exists():
        raise DevContextError(f"{store.shown(name)} is in the way", "Mend or remove it, then import again")
    for receipt in step.item.confirmations:
        confirming.leave_receipt(store, receipt)
    return writer.write(store, name, files.dump(name, step.record)).path
