"""`verify --fix`: writes into each memory what is already known of it, so no verdict gets better or worse."""

from collections.abc import Collection, Sequence

from devcontext.checks.findings import Rewrite
from devcontext.review.authoring import update_of
from devcontext.search.filters import history_rows
from devcontext.search.results import WORST_FIRST
from devcontext.search.view import View
from devcontext.store import writer
from devcontext.store.folder import CONFIRMATIONS


def tidy(view: View) -> list[Rewrite]:
    snapshot = view.snapshot
    confirmed, history = snapshot.ever_values(CONFIRMATIONS), history_rows(view)
    rewrites = []
    for row in sorted(snapshot.memories(), key=snapshot.keys.__getitem__):
        memory_id = snapshot.ids[row]
        # Of two files with one id, nobody knows which one was confirmed.
        if snapshot.file_counts[row] and memory_id not in snapshot.shared_ids and view.scope(row) != "user":
            if row not in history:
                rewrites += _rewrite(view, row, ("moved",))
            elif memory_id in confirmed:
                rewrites += _rewrite(view, row, ())
    return rewrites


def follow(view: View, memory_id: str) -> list[Rewrite]:
    row = view.find(memory_id)
    has_moved = any(each.moved_to for each in view.judge(view.snapshot.record(row), view.scope(row)))
    return _rewrite(view, row, ("moved", "changed")) if has_moved else []


def best_stamp(view: View, anchor: str, stamps: Sequence[str], text: str) -> str:
    """The stamp that fits the code best, and of equals the last."""
    if len(set(stamps)) == 1:
        return stamps[0]
    return max(reversed(stamps), key=lambda stamp: WORST_FIRST.index(view.code.judge(anchor, [stamp], text).state))


def _rewrite(view: View, row: int, followed: Collection[str]) -> list[Rewrite]:
    """Follow the anchors whose state is in `followed`. Confirmations name the old anchors, so they are folded too."""
    record, scope = view.snapshot.record(row), view.scope(row)
    states = view.judge(record, scope) if followed else ()
    moves = {each.anchor: each.moved_to for each in states if each.moved_to and each.freshness in followed}
    receipts = [view.locate(each) for each in view.snapshot.rows(CONFIRMATIONS, record.id)]
    receipts = [(store, name) for store, name in receipts if store.scope == scope]
    if not moves and not receipts:
        return []
    stamps: dict[str, list[str]] = {}
    known = view.stamps(record)
    for anchor in record.related_files:
        stamps.setdefault(moves.get(anchor, anchor), []).extend(known.get(anchor, ()))
    wanted = {
        "related_files": tuple(stamps),
        "fingerprints": {each: best_stamp(view, each, stamps[each], record.text) for each in stamps if stamps[each]},
    }
    changes = {key: value for key, value in wanted.items() if value != getattr(record, key)}
    document = update_of(view, row, changes).apply()
    for store, name in receipts:
        writer.remove(store, name)
    done = [f"{old} is now {new}" for old, new in moves.items()]
    done += [f"folded in {store.shown(name)}" for store, name in receipts]
    done += [f"masked a secret ({kind}); rotate it if it is real" for kind in dict.fromkeys(document.masked)]
    return [Rewrite(document.path, what) for what in done]
