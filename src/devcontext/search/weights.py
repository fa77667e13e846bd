"""How much a word counts for in a memory: BM25F over title, related paths and body.

A posting's weight packs two numbers. The part from title and paths is scaled against fixed typical lengths, so it can
be stored; the body's count is scaled at query time, against the store's average length.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

# BM25's k1: how long more occurrences keep adding.
SATURATION = 2.0
# A title or a path says what a memory is about; a body also says much else.
TITLE, PATH, NAME = 1.5, 1.25, 1.0
# BM25's b for each field, and the number of terms that is typical of the two short ones.
TITLE_LENGTH, PATH_LENGTH, BODY_LENGTH = 0.5, 0.4, 0.4
TYPICAL_TITLE, TYPICAL_PATHS = 7, 36

_STEPS, _MOST_COUNTED = 32, 1023


def postings(
    in_title: Sequence[str], in_paths: Sequence[str], in_body: Counter[str], names: Iterable[str]
) -> dict[str, int]:
    found = dict(in_body)
    if in_body.total() > _MOST_COUNTED:
        found = {term: min(count, _MOST_COUNTED) for term, count in found.items()}
    fields = (
        (in_title, TITLE / (1 - TITLE_LENGTH + TITLE_LENGTH * len(in_title) / TYPICAL_TITLE)),
        (in_paths, PATH / (1 - PATH_LENGTH + PATH_LENGTH * len(in_paths) / TYPICAL_PATHS)),
        (names, NAME),
    )
    for terms, each in fields:
        for term, count in Counter(terms).items():
            # Whoosh keeps weights as 32-bit floats, which are exact up to 2**24.
            found[term] = found.get(term, 0) + (min(max(round(count * each * _STEPS), 1), 4095) << 10)
    return found


def strengths(rows: Sequence[int], weights: Sequence[int], lengths: Sequence[int], average: float) -> dict[int, float]:
    """Each row's saturated frequency: 1 for one occurrence in a body of average length, and below SATURATION + 1."""
    base, slope, top = 1 - BODY_LENGTH, BODY_LENGTH / average, SATURATION + 1
    scale = top * SATURATION
    return {
        row: top - scale / ((weight >> 10) / _STEPS + (weight & 1023) / (base + slope * lengths[row]) + SATURATION)
        for row, weight in zip(rows, weights, strict=True)
    }


def topicality(weights: Sequence[int]) -> float:
    """The share of a word's postings that come from a title or path. One more is assumed that does not."""
    return sum(map(_MOST_COUNTED.__lt__, weights)) / (len(weights) + 1)


def saturated(frequency: float) -> float:
    return frequency * (SATURATION + 1) / (frequency + SATURATION)


def rarity(matching: int, total: int) -> float:
    return math.log(1 + (max(total, matching) - matching + 0.5) / (matching + 0.5))
