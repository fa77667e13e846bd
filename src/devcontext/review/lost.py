"""Copies of uncommitted candidates, kept in the local store: `git clean` and removing a worktree destroy them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from devcontext.errors import DevContextError
from devcontext.review import queue
from devcontext.search.results import Results
from devcontext.search.view import View
from devcontext.store import writer
from devcontext.store.folder import CANDIDATES, STAGED, Document, Store
from devcontext.store.workspace import FOLDER


def keep_copy(view: View, document: Document) -> None:
    if document.store.scope == "project" and view.workspace.git:
        # The candidate itself is safe on disk, so a copy that cannot be made is no failure.
        with suppress(DevContextError):
            writer.put(
                view.workspace.writable("local"), _copy_name(document.name), document.text.encode(), durable=False
            )


@contextmanager
def removing(view: View) -> Iterator[list[tuple[Store, str]]]:
    """Make the writes of the block and remove the files that it lists, as one change. Their copies go too."""
    doomed: list[tuple[Store, str]] = []
    with writer.together(view.workspace):
        yield doomed
        for store, name in doomed:
            writer.remove(store, name)
    for _, name in doomed:
        drop_copy(view, name)


def drop_copy(view: View, name: str) -> None:
    for store in view.workspace.locals:
        with suppress(OSError):
            store.path(_copy_name(name)).unlink()


def _copy_name(name: str) -> str:
    return f"{STAGED}/{name.rpartition('/')[2]}"


def _lost(view: View) -> Iterator[Document]:
    git, stores = view.workspace.git, view.workspace.locals
    copies = [(store, path.name) for store in stores for path in sorted((store.folder / STAGED).glob("[!.]*"))]
    if not (git and copies):
        return
    commits = git.log([f"{FOLDER}/{CANDIDATES}"], "--branches", "--remotes", "--full-history", "--name-only")
    committed = {path.rpartition("/")[2] for commit in commits for path in commit.paths}
    listed = git.ask("worktree", "list", "--porcelain").split("\n")
    roots = [view.workspace.root, *(Path(line[9:]) for line in listed if line.startswith("worktree "))]
    for store, name in copies:
        with suppress(DevContextError, FileNotFoundError):
            copy = store.read(_copy_name(name))
            if name in committed or queue.is_reviewed(view, copy.record):
                drop_copy(view, name)
            elif not view.snapshot.rows("candidate", copy.record.id) and not any(
                (root / FOLDER / CANDIDATES / name).exists() for root in roots
            ):
                yield copy


def listing(view: View) -> Results:
    results = Results(map(view.entry_of, _lost(view)))
    results.reason = "" if results else "No candidate was lost."
    return results


def restore(view: View) -> list[str]:
    """Put every lost candidate back in the queue, and return their ids."""
    copies = list(_lost(view))
    for copy in copies:
        store = view.workspace.writable(view.workspace.default_scope)
        writer.write(store, f"{CANDIDATES}/{copy.name.rpartition('/')[2]}", copy.text)
    return [copy.record.id for copy in copies]
