"""A score is a sum of weights, one for each word and trait of a text.

`benchmarks/seed_ranking.py` fits the tables of weights to grades and writes `weights.json`, so run it again after any
change to the features, or to the cues that they use.
"""

import json
import math
import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise

from devcontext.records.terms import stem

Features = dict[str, float]

# A word's value falls with the length of its text, and this many more are counted so that a short one is not all cue.
_PADDING = 10
# About the value of a word in a short text. The fit holds back all weights alike, so values must be alike.
_TRAIT = 0.25
CODE = re.compile(r"`[^`]+`|\b\w+(?:(?:\.|#|::|->)\w+)+|\b\w*(?:_|[a-z][A-Z])\w*|\b\w+\(\)")
_stem = lru_cache(1 << 15)(stem)


def words(text: str) -> list[str]:
    """Stems, with the small words that a search drops: "must not" says more here than any noun."""
    text = CODE.sub(" _code ", re.sub(r"https?://\S+", " _url ", text.replace("’", "'")))
    return [_stem(each) for each in re.findall(r"[\w']+", re.sub(r"\d+", "0", text.lower()))]


def bag(prefix: str, found: Iterable[str], value: float = 1) -> Features:
    distinct = sorted(set(found))
    return {prefix + each: value / math.sqrt(len(distinct) + _PADDING) for each in distinct}


def pairs(found: Sequence[str]) -> Features:
    return bag("pair ", map(" ".join, pairwise(found)), 0.75)


def traits(values: dict[str, float]) -> Features:
    return {name: _TRAIT * value for name, value in values.items()}


def weighted_sum(features: Features, weights: dict[str, float]) -> float:
    # Exact, because the cues come from a set, whose order differs from run to run.
    return math.fsum(weights.get(name, 0) * value for name, value in features.items())


def score(table: str, features: Features) -> float:
    return weighted_sum(features, _tables()[table])


@cache
def _tables() -> dict[str, dict[str, float]]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes()))
