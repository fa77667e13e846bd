"""Whether a match is good enough to be handed to an agent that did not ask for it.

A rank says only that one memory beats another, so silence needs a measure that means the same in every store.
"""

import math
from collections.abc import Iterable

from devcontext.search.matching import CORRECTION, SMALLEST_STORE
from devcontext.search.ranking import Hit, Ranking
from devcontext.search.wordlists import commonplace

# What a matched word counts for, before its topicality (0 to 1) is added. Stray words of an unrelated request do turn
# up in some body; they are seldom what this store's titles and paths are about.
ANY_WORD = 0.6
WORD_ORDER = 0.5
# A short memory that has every subject of a request answers it, even if only in its body. A long one has most words.
WHOLE_REQUEST, SHORT_BODY = 2, 100
# The fit that is needed in the smallest store, and in one of 10,000, where more words meet by chance.
NEEDED_FIT = 0.8, 1.2
# With an embedding model, this cosine is enough too.
NEEDED_COSINE = 0.45, 0.7
# What is left of a match by words when the model sees nothing in it.
DOUBT = 0.85
# Once one memory fits, the request is on topic, and others need only this share.
ONCE_ON_TOPIC = 0.7
_JUDGES = 10


def fit(ranking: Ranking, hit: Hit) -> float:
    """The evidence in a memory's words, in units of one unique word.

    It is divided by the root of what was asked: a long request need not be matched in full, but by more than one word.
    """
    unit = math.log(max(ranking.view.snapshot.count, SMALLEST_STORE))
    asked = sum(word.rarity for word in ranking.words)
    found = WORD_ORDER * hit.signals.get("word order", 0) + hit.signals.get("phrases", 0)
    for word in ranking.words:
        if strength := word.strengths.get(hit.row):
            found += word.rarity * strength * (ANY_WORD + word.topicality) * (CORRECTION if word.is_corrected else 1)
    subjects = [word for word in ranking.words if word.term not in commonplace()]
    is_short = ranking.view.snapshot.lengths[hit.row] <= SHORT_BODY
    is_whole = is_short and subjects and all(hit.row in word.strengths for word in subjects)
    return found * (WHOLE_REQUEST if is_whole else 1) / math.sqrt(unit * asked) if asked else 0


def needed(bounds: tuple[float, float], count: int) -> float:
    growth = math.log(max(count / SMALLEST_STORE, 1)) / math.log(10_000 / SMALLEST_STORE)
    return bounds[0] + (bounds[1] - bounds[0]) * growth


def _share_of_needed(ranking: Ranking, hit: Hit) -> float:
    count = ranking.view.snapshot.count
    by_words = fit(ranking, hit) / needed(NEEDED_FIT, count)
    if hit.row not in ranking.cosines:
        return by_words
    # The model can vouch for a match, and can also doubt one whose words met by chance.
    by_meaning = ranking.cosines[hit.row] / needed(NEEDED_COSINE, count)
    return max(by_meaning, by_words * min(DOUBT + (1 - DOUBT) * by_meaning, 1))


def mark_weak(ranking: Ranking, hits: Iterable[Hit]) -> None:
    """Only the first few hits decide whether the request is on topic, so that asking for more changes no mark."""
    fits = [(hit, _share_of_needed(ranking, hit)) for hit in hits]
    least = ONCE_ON_TOPIC if any(value >= 1 for _, value in fits[:_JUDGES]) else 1
    for hit, value in fits:
        hit.is_weak = value < least and hit.row not in ranking.governing
