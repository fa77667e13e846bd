"""`Memory.project`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from devcontext.policy.audit import Audit
from devcontext.project import registry, settings, status
from devcontext.project.settings import Setting
from devcontext.project.status import Status
from devcontext.search.library import Library
from devcontext.search.view import View

if TYPE_CHECKING:
    from devcontext.search.evaluation import Scores


class Project:
    def __init__(self, library: Library, audit: Audit) -> None:
        self._library = library
        self._audit = audit

    def status(self) -> Status:
        return self._library.inspect(status.status, self._audit)

    def repositories(self) -> list[registry.Repository]:
        return registry.repositories(self._library.workspace)

    def settings(self, key: str = "") -> list[Setting]:
        return settings.current(self._library.workspace, key)

    def set(self, key: str, value: str | None) -> Setting:
        return settings.change(self._library.workspace, key, value)

    def advice_on(self, key: str) -> list[str]:
        """What is amiss with a setting that has just been changed."""
        missing = self._library.inspect(View.missing_trust) if key in ("trusted_branch", "merged_only") else None
        return [str(missing)] * bool(missing)

    def evaluate(self, questions: str, progress: Callable[[int, int], None] | None = None) -> "Scores":
        from devcontext.search import evaluation

        return evaluation.score(
            self._library.recall(evaluation.answers, evaluation.read_questions(questions), progress)
        )

    def is_current(self) -> bool:
        """Whether the folder that this memory was opened from still belongs to the same repository."""
        return self._library.workspace.is_current()

    def require(self) -> None:
        """Raise NotInitialized unless the repository has a memory."""
        self._library.workspace.require_memory()
