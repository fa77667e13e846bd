"""The limits of one run."""

import time

from devcontext.errors import DevContextError


class Paused(DevContextError):
    """The run must stop here. What is left stays pending."""


class Budget:
    def __init__(self, most_calls: int, most_seconds: float) -> None:
        self.calls = 0
        self._most_calls = most_calls
        self._most_seconds = most_seconds
        self._deadline = time.monotonic() + most_seconds

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def require_time(self) -> None:
        if self.seconds_left <= 0:
            raise Paused(f"The limit of {self._most_seconds:g} seconds was reached", "Run it again to go on")

    def spend_call(self) -> None:
        self.require_time()
        if self.calls >= self._most_calls:
            raise Paused(f"The limit of {self._most_calls} model call(s) was reached", "Run it again to go on")
        self.calls += 1
