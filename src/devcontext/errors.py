"""Errors that people and agents see. Each names its cause and, where there is one, the fix."""


class DevContextError(Exception):
    """The base of every error that devcontext raises on purpose."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return " ".join(part if part.endswith("?") else f"{part}." for part in (self.cause, self.fix) if part)


class NotInitialized(DevContextError):
    """The repository has no `.devcontext/` folder."""


class NotFound(DevContextError):
    """No memory or candidate has that id."""


class InvalidInput(DevContextError):
    """An argument is malformed or past a limit. Nothing was written."""


class Conflict(DevContextError):
    """A file is no longer what the caller saw, or another process holds the store. Nothing was written."""


class UnreadableFile(DevContextError):
    """A file cannot be read without guessing. It is left as it is."""

    def __init__(self, cause: str, fix: str = "", *, line: int = 1, path: str = "") -> None:
        super().__init__(cause, fix)
        self.line = line
        self.path = path

    def at(self, path: str) -> "UnreadableFile":
        return UnreadableFile(self.cause, self.fix, line=self.line, path=path)

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.path else f"line {self.line}"
        return f"{place}: {super().__str__()}"


class GitError(DevContextError):
    """The git program is missing, failed or took too long."""


class Denied(DevContextError):
    """The user's grants do not allow this client that call."""
