"""Finds memories that repeat or contradict each other, without comparing each with every other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from typing import NamedTuple

from devcontext.capture import likeness
from devcontext.capture.likeness import Claim
from devcontext.records.model import Record

_RARE_WORDS, _NEIGHBOURS = 4, 6
_COMPARED_CHARACTERS = 4_000


class Note(NamedTuple):
    """A memory, and what its title and its whole text claim."""

    row: int
    scope: str
    record: Record
    title: Claim
    whole: Claim

    @classmethod
    def of(cls, row: int, scope: str, record: Record) -> "Note":
        return cls(row, scope, record, Claim.of(record.title), Claim.of(record.text[:_COMPARED_CHARACTERS]))


def neighbours(notes: Sequence[Note]) -> Iterator[tuple[Note, Note]]:
    """Pairs, the earlier first, that share two of their rarest words."""
    frequency = Counter(chain.from_iterable(note.whole.words for note in notes))
    buckets: dict[int, tuple[int, ...]] = {}
    for at, note in enumerate(notes):
        near: set[int] = set()
        keys: set[object] = {note.title.words}
        for words in (note.title.words, note.whole.words):
            rare = sorted((frequency[word], word) for word in words if frequency[word] > 1)[:_RARE_WORDS]
            keys.update(combinations((word for _, word in rare), 2))
        for key in keys:
            bucket = buckets.get(name := hash((note.scope, key)), ())
            near.update(bucket)
            buckets[name] = (*bucket[1 - _NEIGHBOURS :], at)
        yield from ((notes[other], note) for other in sorted(near) if _share_ground(notes[other].record, note.record))


def _share_ground(first: Record, second: Record) -> bool:
    """Rules for different parts of the code may differ, and may read alike without being one rule."""
    if not (first.related_files and second.related_files):
        return True
    ours, theirs = (
        [each.partition("#")[0].rstrip("/") + "/" for each in one.related_files[:20]] for one in (first, second)
    )
    return any(one.startswith(other) or other.startswith(one) for one in ours for other in theirs)


def are_duplicates(first: Note, second: Note) -> bool:
    if likeness.overlap(first.whole.words, second.whole.words) < 0.3 or first.record.type != second.record.type:
        return False
    if first.record.status != second.record.status or first.record.status != "active":
        return False
    if first.record.type == "procedure":
        return likeness.same_procedure(first.record.text, second.record.text)
    # Under titles that say the same, the texts may be put more freely. A merge keeps the words of both.
    if likeness.agree(first.title, second.title) and likeness.is_within(first.title, second.title):
        return likeness.agree(first.whole, second.whole, 0.45)
    return likeness.is_repeat(first.whole, second.whole)


def contradiction(first: Note, second: Note) -> str:
    """How the two disagree, or nothing."""
    kinds = {first.record.type, second.record.type}
    if kinds & {"procedure", "failed_attempt"} or likeness.overlap(first.title.words, second.title.words) < 0.3:
        return ""
    if how := likeness.conflict(first.title, second.title):
        return how
    is_one_subject = likeness.agree(first.title, second.title) and first.record.content and second.record.content
    return likeness.conflict(Claim.of(first.record.content), Claim.of(second.record.content)) if is_one_subject else ""
