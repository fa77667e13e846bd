"""The command line."""

import gc
import os
import sys

from devcontext.store import forks, sweep

# Agents run these before every prompt and edit, so their whole process is tuned.
_HURRIED = ("ask", "search", "context", "file-context", "hook")


def main() -> None:
    args = sys.argv[1:]
    folder, args = (args[1], args[2:]) if len(args) > 2 and args[0] == "-C" else (".", args)
    forks.allow()
    if not args or args[0] not in _HURRIED:
        return _run()
    gc.disable()
    try:
        sweep.head_start(folder)
    except OSError:  # The folder has gone, which the command itself reports.
        return _run()
    try:
        _run()
    except SystemExit as leaving:
        if leaving.code:
            raise
    finally:
        sweep.cancel_head_starts()
    return _leave()


def _run() -> None:
    # Loading click would be a quarter of a hook's time.
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and not sys.argv[2].startswith("-"):
        from devcontext.hooks import run

        run(sys.argv[2])
    else:
        from devcontext.cli.app import start

        start()


def _leave() -> None:
    """Exit without taking the interpreter apart object by object."""
    from contextlib import suppress

    from devcontext import telemetry

    telemetry.flush()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(0)
