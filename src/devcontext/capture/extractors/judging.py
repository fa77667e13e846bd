"""Whether one sentence states something that will still matter in another session.

No word settles it. A sentence needs the shape of a general statement, and nothing that ties it to the moment.
"""

import re

from devcontext.capture.extractors import cues, shapes, vetoes

_FEWEST_WORDS, _MOST_WORDS = 3, 70
_CLAUSE = re.compile(
    r"[;:] |, (?:and |but |so )?(?=we |never |always |don't |all |every )| (?:and|but|so) (?=we |never |always )"
)


def kind_of(sentence: str, message: str) -> str:
    """The type of memory that `sentence` makes, or nothing. Both texts are `prose.plain`."""
    claim = cues.OPENER.sub("", sentence)
    if not _FEWEST_WORDS <= len(claim.split()) <= _MOST_WORDS or _is_of_the_moment(sentence, claim):
        return ""
    if cues.TRIED.search(claim):
        return "failed_attempt"
    # That odd code is meant is worth knowing even when it is only pointed at, if the reason comes with it.
    if (meant := cues.DELIBERATE.search(claim, 1)) and len(message.partition(meant[0])[2].split()) >= 6:
        return "decision"
    is_order = bool(vetoes.ORDER.match(claim))
    # "Update the project rules" gives an order about a rule, and states none.
    declaration = sentence.removesuffix(claim) if is_order and not claim.startswith("let's make it") else sentence
    if cues.HENCEFORTH.search(sentence) or cues.DECLARES.search(declaration):
        return "convention"
    if vetoes.THE_CASE_AT_HAND.search(claim):
        return ""
    if cues.DECIDED.search(claim) and len(message.split()) >= 7:
        return "decision"
    later = (cues.OPENER.sub("", each) for each in _CLAUSE.split(claim)[1:])
    # After "add an endpoint:", the rest of the sentence is that endpoint's specification.
    clauses = [claim, *(each for each in later if not is_order or each.startswith("we "))]
    if any(shapes.is_rule(each, sentence, message) for each in clauses if len(each.split()) >= _FEWEST_WORDS):
        return "convention"
    facts = (shapes.is_fact(each, sentence, message) for each in clauses if len(each.split()) > _FEWEST_WORDS)
    return "knowledge" if any(facts) else ""


def _is_of_the_moment(sentence: str, claim: str) -> bool:
    return bool(
        vetoes.QUESTION.search(claim)
        or vetoes.REPORTED.search(" ".join(claim.split()[:8]))
        or any(veto.search(sentence) for veto in (vetoes.PASSING, vetoes.UNSURE, vetoes.IDIOM, vetoes.THE_DAY))
    )


def is_explicit(sentence: str) -> bool:
    marks = (cues.DECLARES, cues.HENCEFORTH, cues.REMINDS, cues.DECIDED)
    return any(each.search(sentence) for each in marks) or bool(cues.WE_ALWAYS.match(cues.OPENER.sub("", sentence)))
