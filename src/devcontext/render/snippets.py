"""The part of a long text that matched."""

from collections.abc import Sequence

from devcontext.render.safety import shortened

_LEAD = 40
_MOST_TERMS, _MOST_PLACES = 12, 6


def snippet(text: str, terms: Sequence[str], size: int) -> str:
    """The `size` characters that hold the most different terms; of equally good ones, the first."""
    if len(text) <= size:
        return text
    lowered = text.lower()
    places = []
    for term in terms[:_MOST_TERMS]:
        # A stem may end in a letter that the word lacks, as `retri` does for `retry`.
        start, at = term[:-1] if len(term) > 4 else term, -1
        for _ in range(_MOST_PLACES):
            if (at := lowered.find(start, at + 1)) < 0:
                break
            places.append((at, term))
    starts = sorted({0, *(max(at - _LEAD, 0) for at, _ in places)})
    best = max(starts, key=lambda start: len({term for at, term in places if start <= at < start + size - 15}))
    if best == 0:
        return shortened(text, size)
    space = text.find(" ", best, best + _LEAD)
    return shortened("…" + text[space + 1 if space >= 0 else best :], size)
