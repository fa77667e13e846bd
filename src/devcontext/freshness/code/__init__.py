"""Whether the code that a memory points to is still as it was. `docs/fingerprints.md` defines the schemes."""

from devcontext.freshness.code.verdict import Verdict
from devcontext.freshness.code.worktree import WorkTree

__all__ = ["Verdict", "WorkTree"]
