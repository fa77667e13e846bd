"""Builds a cold index in a process of its own, which outlives the hook that started it."""

import subprocess
import sys
from contextlib import suppress

from devcontext.errors import DevContextError
from devcontext.memory import Memory


def start(memory: Memory) -> None:
    with suppress(DevContextError, OSError):
        with memory.sessions.sole_warmer():
            pass
        flags = getattr(subprocess, "DETACHED_PROCESS", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        # -P keeps the repository, which is untrusted, off the import path. An inherited pipe would hold the agent up.
        command, nothing = [sys.executable, "-P", "-m", __name__, str(memory.root)], subprocess.DEVNULL
        subprocess.Popen(
            command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True, creationflags=flags
        )


def _warm(root: str) -> None:
    with suppress(DevContextError), Memory(root) as memory, memory.sessions.sole_warmer():
        memory.index.warm()


if __name__ == "__main__":
    _warm(sys.argv[1])
