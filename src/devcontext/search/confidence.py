"""Whether a match is good enough to be handed to an agent that did not ask for it."""

from devcontext.search.ranking import Hit, Ranking


def is_weak(ranking: Ranking, hit: Hit) -> bool:
    if hit.row in ranking.governing:
        return False
    total = sum(word.rarity for word in ranking.words)
    return sum(word.rarity for word in ranking.words if hit.row in word.strengths) < 0.3 * total
