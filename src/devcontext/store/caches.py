"""Small disposable caches. Each holds one value, and the key that it is true for."""

import marshal
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from devcontext.store import disk

T = TypeVar("T")


class Caches:
    def __init__(self, folder: Callable[[], Path | None]) -> None:
        self._folder = folder
        self._held: dict[str, tuple[object, Any]] = {}

    def load(self, name: str) -> tuple[object, Any]:
        """The key and value that were last saved, by any process."""
        if folder := self._folder():
            with suppress(OSError, ValueError, EOFError, TypeError):
                data = memoryview((folder / f"{name}-1").read_bytes())
                # Damaged input can crash marshal, so it sees only what passes the checksum.
                if zlib.crc32(data[4:]).to_bytes(4) == data[:4]:
                    key, value = marshal.loads(data[4:])
                    return key, value
        return None, None

    def save(self, name: str, key: object, value: object) -> None:
        if folder := self._folder():
            body = marshal.dumps((key, value))  # type: ignore[arg-type]
            with suppress(OSError):
                disk.write_atomically(folder / f"{name}-1", zlib.crc32(body).to_bytes(4) + body, durable=False)

    def get(self, name: str, key: object, compute: Callable[[], T]) -> T:
        if self._held.get(name, (None,))[0] != key:
            if (saved := self.load(name))[0] != key:
                saved = key, compute()
                self.save(name, *saved)
            self._held[name] = saved
        return self._held[name][1]  # type: ignore[no-any-return]
