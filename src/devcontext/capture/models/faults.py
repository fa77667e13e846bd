"""How a call to a model goes wrong. Each kind is handled differently."""

import re

from devcontext.errors import DevContextError
from devcontext.records import secrets
from devcontext.records.text import one_line


class Unavailable(DevContextError):
    """The model is not set up or cannot be reached, so no other call would do better."""


class Failed(DevContextError):
    """This call gave nothing that can be used."""


class TimedOut(Failed):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The model gave no answer in {seconds:.3g} seconds", "Try again, or raise `capture_timeout_seconds`"
        )


class Busy(Failed):
    """`seconds` is the wait that the server asked for."""

    def __init__(self, cause: str, seconds: float | None = None) -> None:
        super().__init__(cause, "Try again later")
        self.seconds = seconds


def brief(message: str) -> str:
    return one_line(secrets.mask(message[-4_000:], []))[-300:].rstrip(".")


def of_program(name: str, message: str) -> DevContextError:
    """A program tells the kind of fault only in words."""
    cause = f"`{name}` failed: {brief(message) or 'it gave no reason'}"
    if re.search(r"(?i)\b(?:429|529|503)\b|rate.?limit|overloaded|(?:usage|your) limit", message):
        return Busy(cause)
    if re.search(
        r"(?i)\b40[13]\b|log ?in|logged in|api key|authenticat|unknown (?:option|feature)|unexpected argument", message
    ):
        return Unavailable(cause, f"Check that `{name}` is up to date and logged in")
    return Failed(cause, "Try again")
