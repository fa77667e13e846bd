"""The interface that every extractor has."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from devcontext.capture.turns import Turn

LONGEST_QUOTE = 300
MOST_PER_TOPIC = 5

_MARKS = dict.fromkeys(map(ord, "\"'‘’“”`*"))


class Proposal(NamedTuple):
    """`action` is add, supersede or dispute; the last two have a `target`. `evidence` is a quote of the transcript."""

    type: str
    title: str
    content: str
    evidence: str
    authority: str
    files: tuple[str, ...] = ()
    action: str = "add"
    target: str = ""
    reason: str = ""


class Extractor(Protocol):
    def extract(self, topic: Sequence[Turn]) -> list[Proposal]: ...


def headline(text: str, most: int = 120) -> str:
    """`text` on one line, cut between words."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def comparable(text: str) -> str:
    """Models change the case, spacing and quotation marks of what they copy."""
    return " ".join(text.translate(_MARKS).casefold().split()).strip(" .…")
