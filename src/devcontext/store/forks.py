"""Runs a function on another core. It is for our own short commands: a program that embeds us is never forked."""

import _thread
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_SIGKILL = 9
_is_allowed = False


def allow() -> None:
    global _is_allowed
    # macOS does not promise that a forked process can go on without an exec.
    _is_allowed = sys.platform == "linux"


def spare_cores() -> int:
    """None while there are other threads, whose locks a child would inherit."""
    if sys.platform != "linux" or not _is_allowed or _thread._count():
        return 0
    return len(os.sched_getaffinity(0)) - 1


class Fork:
    def __init__(self, work: "Callable[[], object]") -> None:
        """`work` returns what `marshal` can carry. Call this only if there are spare cores."""
        self._pid = 0
        if sys.platform == "linux":
            self._pipe, writing = os.pipe()
            try:
                self._pid = os.fork()
            except OSError:
                os.close(self._pipe)
            else:
                if not self._pid:
                    _work_and_leave(work, writing)
            os.close(writing)

    def result(self) -> "Any":
        """None if anything went wrong, and then the caller does the work itself."""
        if not self._pid:
            return None
        with open(self._pipe, "rb", buffering=0, closefd=False) as pipe:
            data = pipe.readall()
        self.cancel()
        try:
            return marshal.loads(data)
        except (EOFError, ValueError):
            return None

    def cancel(self) -> None:
        if pid := self._pid:
            self._pid = 0
            os.close(self._pipe)
            os.kill(pid, _SIGKILL)


def _work_and_leave(work: "Callable[[], Any]", pipe: int) -> None:
    try:
        # The child holds none of the parent's locks or pipes, so it keeps nobody waiting if the parent is killed.
        os.closerange(0, pipe)
        os.closerange(pipe + 1, 1024)
        with open(pipe, "wb") as out:
            out.write(marshal.dumps(work()))
    finally:
        os._exit(0)
