"""The one way in for MCP calls and hooks: check the grant, hide what it excludes, redact the reply, log the call."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from devcontext.errors import Denied, DevContextError
from devcontext.policy.assignments import Access, Grants
from devcontext.policy.audit import ALLOWED, DENIED, Audit, Event
from devcontext.policy.redaction import Placeholders
from devcontext.policy.screen import GrantScreen
from devcontext.records import dates, limits, secrets
from devcontext.records.text import one_line
from devcontext.search.library import Library

_LOGGED_CHARACTERS = 300


class Visitor:
    """One connection of one client. The name is the client's own claim."""

    def __init__(self, client: str) -> None:
        self.client = one_line(client)[:80] or "unknown"
        self.id = os.urandom(6).hex()
        self.placeholders = Placeholders()


class Gate:
    def __init__(self, library: Library, grants: Grants, audit: Audit) -> None:
        self._library = library
        self._grants = grants
        self._audit = audit

    def call(
        self,
        visitor: Visitor,
        tool: str,
        query: str,
        answer: Callable[[Access | None], tuple[str, Sequence[str]]],
        *,
        via: str = "mcp",
    ) -> str:
        """Run `answer`, which returns the reply and the ids in it, with the memory as this visitor may see it."""
        library = self._library
        library.workspace.require_memory()
        access, screen, action, reply = None, None, DENIED, ""
        ids: Sequence[str] = ()
        with library.guard:
            try:
                access = self._grants.access(visitor.client)
                if access:
                    screen = library.screen = GrantScreen(access.grant, visitor.placeholders)
                    self._require(access, tool)
                action = ALLOWED
                text, found = answer(access)
                reply, ids = screen.redact(text) if screen else text, found
                return reply
            except Denied:
                action = DENIED
                raise
            except DevContextError as error:
                raise (DevContextError(*screen.redact((error.cause, error.fix))) if screen else error) from None
            finally:
                library.screen = None
                grant = access.grant.name if access else ""
                logged = _loggable(query, screen) if action == ALLOWED or screen else ""
                self._audit.append(
                    Event(dates.now(), visitor.client, via, tool, grant, action, logged, tuple(ids), len(reply))
                )

    def _require(self, access: Access, tool: str) -> None:
        workspace, grant = self._library.workspace, access.grant
        # A worktree is allowed wherever its main checkout is.
        roots = [workspace.root, *([workspace.git.common_dir.parent] if workspace.git else [])]
        for is_allowed, key, wanted in (
            (grant.allows_repository(*roots), "repositories", workspace.root.as_posix()),
            (grant.allows_tool(tool), "tools", tool),
        ):
            if not is_allowed:
                lift = access.assignment.command("reset")
                fix = f"The user can lift the grant with {lift}, or add it to `{key}` in {self._grants.path}"
                raise Denied(f"The grant {grant.name} does not allow {wanted}", fix)


def _loggable(query: str, screen: GrantScreen | None) -> str:
    text = secrets.mask(query[: limits.QUERY_CHARACTERS], [])
    with suppress(Denied):
        return one_line(screen.redact(text) if screen else text)[:_LOGGED_CHARACTERS]
    return ""
