"""Writes that are all or nothing, and stamps that tell whether a file has changed."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from devcontext.store.sweep import stamp as stamp

TEMP_SUFFIX = ".tmp"
UNSETTLED = 0

_FINE_CLOCK_NS = 20_000_000
_COARSE_CLOCK_NS = 2_000_000_000


def settled_stamp(status: os.stat_result) -> int:
    """The stamp to remember for what was just read, or UNSETTLED, which matches no later stamp.

    File clocks tick slowly, so a second write within one tick would leave the stamp as it is.
    """
    changed = max(status.st_ctime_ns, status.st_mtime_ns) if os.name == "nt" else status.st_ctime_ns
    tick = _FINE_CLOCK_NS if changed % 1_000_000_000 else _COARSE_CLOCK_NS
    return UNSETTLED if abs(time.time_ns() - changed) < tick else stamp(status)


def temp_name(name: str = "") -> str:
    return f".{name[:40]}.{os.urandom(6).hex()}{TEMP_SUFFIX}"


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` in one step. With `durable`, the new file survives a power cut once this returns."""
    make_folder(path.parent, durable=durable)
    draft = path.with_name(temp_name(path.name))
    try:
        with open(draft, "xb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    if durable:
        sync_folder(path.parent)


def append_line(path: Path, line: str) -> None:
    """Add a line to a private log, in one write, so that the lines of several processes do not mix."""
    flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
    handle = os.open(path, flags, 0o600)
    try:
        # A line that a crash or a full disk cut short must spoil only itself.
        is_cut_short = (
            os.fstat(handle).st_size and os.lseek(handle, -1, os.SEEK_END) >= 0 and os.read(handle, 1) != b"\n"
        )
        os.write(handle, b"\n" * bool(is_cut_short) + line.encode(errors="replace") + b"\n")
    finally:
        os.close(handle)


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The JSON objects of a log. Damaged lines are passed over."""
    import json

    with suppress(OSError), open(path, "rb") as log:
        for line in log:
            with suppress(ValueError, RecursionError):
                if isinstance(value := json.loads(line), dict):
                    yield value


def make_folder(folder: Path, *, durable: bool = True) -> None:
    if not folder.is_dir():
        make_folder(folder.parent, durable=durable)
        folder.mkdir(exist_ok=True)
        if durable:
            sync_folder(folder.parent)


def remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        path.unlink()
        sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and some network file systems refuse to sync one.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
