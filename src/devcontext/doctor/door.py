"""`Memory.doctor`."""

from collections.abc import Callable, Iterable
from functools import partial

from devcontext.doctor import activity, storage
from devcontext.doctor.connections import Connections
from devcontext.doctor.findings import FAILED, Finding, guarded
from devcontext.errors import DevContextError, NotInitialized
from devcontext.search.library import Library
from devcontext.store.workspace import FOLDER


class Doctor:
    def __init__(self, library: Library) -> None:
        self._library = library

    def examine(self) -> list[Finding]:
        library, workspace = self._library, self._library.workspace
        findings = list(guarded("git", partial(storage.git, workspace)))
        try:
            workspace.require_memory()
        except DevContextError as error:
            # Where a sparse checkout hides the memory, `init` would be the wrong fix.
            is_hidden = any(each.name == "sparse checkout" for each in findings)
            detail = f"{FOLDER} {error.cause}" if not isinstance(error, NotInitialized) else error.cause
            return findings + [Finding("store", FAILED, detail, error.fix)] * (not is_hidden)
        checks: dict[str, Callable[[], Iterable[Finding]]] = {
            "store": partial(storage.store, library),
            "trusted branch": partial(storage.trusted_branch, library),
            "watcher": partial(storage.watcher, workspace),
            "local store": partial(storage.local_store, workspace),
            "synced folder": partial(storage.synced, workspace),
            "grants": partial(activity.grants, workspace),
            "agents": Connections(workspace).findings,
            "hook errors": partial(activity.hook_errors, workspace),
            "last use": partial(activity.last_use, workspace),
            "queue": partial(activity.waiting, library),
        }
        return findings + [finding for name, check in checks.items() for finding in guarded(name, check)]
