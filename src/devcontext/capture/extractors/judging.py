"""Whether one sentence states something that will still matter in another session.

No word settles it. A sentence needs the shape of a general statement, and nothing that ties it to the moment.
"""

import re

from devcontext.capture.extractors import cues

_FEWEST_WORDS, _MOST_WORDS = 3, 70
_CLAUSE = re.compile(
    r"[;:] |, (?:and |but |so )?(?=we |never |always |don't |all |every )| (?:and|but|so) (?=we |never |always )"
)


def is_passing(sentence: str) -> bool:
    return bool(cues.PASSING.search(sentence))


def kind_of(sentence: str, message: str) -> str:
    """The type of memory that `sentence` makes, or nothing. Both texts are `prose.plain`."""
    claim = cues.OPENER.sub("", sentence)
    if not _FEWEST_WORDS <= len(claim.split()) <= _MOST_WORDS or cues.QUESTION.search(claim):
        return ""
    is_declared = bool(cues.DECLARES.search(sentence))
    if any(veto.search(sentence) for veto in (cues.PASSING, cues.UNSURE, cues.IDIOM)):
        return ""
    if cues.REPORTED.search(" ".join(claim.split()[:8])):
        return ""
    if cues.TRIED.search(claim):
        return (
            "failed_attempt"
            if re.search(r"\b(?:ago|last|before|once|already|in 20\d\d|back|revert\w*)\b", claim)
            else ""
        )
    # That odd code is meant is worth knowing even when it is only pointed at, if the reason comes with it.
    if (meant := cues.DELIBERATE.search(claim)) and len(claim[meant.end() :].split()) >= 6:
        return "decision"
    if cues.THE_CASE_AT_HAND.search(claim) and not is_declared:
        return ""
    if cues.DECIDED.search(claim):
        return "decision"
    clauses = [cues.OPENER.sub("", each) for each in _CLAUSE.split(claim)]
    if (is_declared and not cues.COMMAND.match(clauses[0])) or (is_declared and cues.OPENER.match(sentence)):
        return "convention"
    # After "add an endpoint:", the rest of the sentence is that endpoint's specification.
    is_order = bool(cues.COMMAND.match(claim))
    if any(
        _is_rule(each, sentence) for each in clauses if not is_order or each == clauses[0] or each.startswith("we ")
    ):
        return "convention"
    if is_declared and re.search(r"from (?:now|here) on|going forward|in (?:the )?future", sentence):
        return "convention"
    return "knowledge" if any(_is_fact(each, sentence, message) for each in clauses[: 1 if is_order else None]) else ""


def _is_rule(clause: str, sentence: str) -> bool:
    if len(clause.split()) < _FEWEST_WORDS:
        return False
    if cues.WE_DO.match(clause) or cues.ABSOLUTE.match(clause):
        return True
    is_wide = bool(cues.PROJECT_WIDE.search(sentence))
    if cues.FORBIDS.match(clause):
        return is_wide or bool(cues.EVERY_CASE.search(clause)) or (clause.startswith("no ") and _is_plural(clause))
    if cues.CHOOSES.match(clause):
        return is_wide or clause.startswith("prefer") or bool(cues.FOR_GOOD.search(sentence))
    if cues.WHENEVER.match(clause):
        return not cues.FAULT.search(clause) and not re.match(r"\w+(?: time)? i\b", clause)
    if cues.POINTING.match(clause) or cues.COMMAND.match(clause):
        return False
    if obliges := cues.OBLIGES.search(clause):
        subject = clause[: obliges.start()]
        return bool(subject) and (
            is_wide or obliges[0].startswith(("is", "are")) or _is_a_kind(subject) or bool(cues.REASON.search(sentence))
        )
    expects = cues.EXPECTS.search(clause)
    return bool(expects and (is_wide or cues.EVERY_SUBJECT.match(clause)) and not cues.FAULT.search(clause))


def _is_a_kind(subject: str) -> bool:
    """Whether the subject is a class of things ("migrations", "every handler") and not one of them ("the button")."""
    return not subject.startswith(("the ", "something", "someone"))


def _is_plural(clause: str) -> bool:
    return bool(re.search(r"[a-z]{3}s (?:in|on|outside|inside|without)\b", clause)) and " the " not in clause


def _is_fact(clause: str, sentence: str, message: str) -> bool:
    if cues.POINTING.match(clause) or cues.COMMAND.match(clause) or cues.HAPPENING.search(clause):
        return False
    is_flagged = bool(cues.REMINDS.search(sentence) or cues.PROJECT_WIDE.search(sentence))
    arranged = cues.ARRANGED.search(clause)
    verb = arranged or cues.HABITUAL.search(clause)
    if not verb or not verb.start() or len(clause.split()) <= _FEWEST_WORDS or clause.startswith("we "):
        return False
    if re.search(r"\d, not \d", clause):
        return False
    is_fault = cues.ASKS_FOR_REPAIR.search(message) or cues.FAULT.search(clause)
    if is_flagged:
        return not (cues.ASKS_FOR_REPAIR.search(message) and cues.FAULT.search(clause))
    if arranged:
        return not (is_fault and not cues.CORRECTS.match(message))
    signs = (
        cues.CORRECTS.match(message),
        cues.ASIDE.search(sentence),
        cues.CONTRAST.search(sentence),
        cues.REASON.search(sentence),
        cues.QUANTIFIED.search(clause),
        verb.start() < 40 and (clause.startswith("our ") or _is_a_kind(clause)),
    )
    return not is_fault and not re.search(r"\bshould\b", sentence) and sum(map(bool, signs)) >= 2
