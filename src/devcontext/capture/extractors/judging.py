"""Whether one sentence states something that will still matter in another session.

No word settles it. A sentence needs the shape of a general statement, and nothing that ties it to the moment.
"""

import re

from devcontext.capture.extractors import cues, vetoes

_FEWEST_WORDS, _MOST_WORDS = 3, 70
_CLAUSE = re.compile(
    r"[;:] |, (?:and |but |so )?(?=we |never |always |don't |all |every )| (?:and|but|so) (?=we |never |always )"
)
_ONE_THING = re.compile(
    r"(?:the|this|that|these|those|it|them|my|your|any of|anything|everything|a|an|which\w*|what\w*|me|each"
    r"|(?:touch|chang|edit)ing)\b"
)


def kind_of(sentence: str, message: str) -> str:
    """The type of memory that `sentence` makes, or nothing. Both texts are `prose.plain`."""
    claim = cues.OPENER.sub("", sentence)
    if not _FEWEST_WORDS <= len(claim.split()) <= _MOST_WORDS or vetoes.QUESTION.search(claim):
        return ""
    if any(veto.search(sentence) for veto in (vetoes.PASSING, vetoes.UNSURE, vetoes.IDIOM)):
        return ""
    if vetoes.REPORTED.search(" ".join(claim.split()[:8])):
        return ""
    if cues.TRIED.search(claim):
        return "failed_attempt"
    # That odd code is meant is worth knowing even when it is only pointed at, if the reason comes with it.
    if (meant := cues.DELIBERATE.search(claim)) and len(message.partition(meant[0])[2].split()) >= 6:
        return "decision"
    is_order = bool(vetoes.ORDER.match(claim))
    declared = cues.DECLARES.search(sentence)
    if cues.HENCEFORTH.search(sentence) or (
        declared and (not is_order or declared[0] not in claim or "make it" in declared[0])
    ):
        return "convention"
    if vetoes.THE_CASE_AT_HAND.search(claim):
        return ""
    if cues.DECIDED.search(claim) and len(message.split()) >= 7:
        return "decision"
    clauses = [claim, *(cues.OPENER.sub("", each) for each in _CLAUSE.split(claim)[1:])]
    # After "add an endpoint:", the rest of the sentence is that endpoint's specification.
    if any(
        _is_rule(each, sentence, message) for each in clauses if not is_order or each == claim or each.startswith("we ")
    ):
        return "convention"
    return "knowledge" if not is_order and any(_is_fact(each, sentence, message) for each in clauses) else ""


def is_explicit(sentence: str) -> bool:
    marks = (cues.DECLARES, cues.HENCEFORTH, cues.REMINDS, cues.DECIDED)
    return any(each.search(sentence) for each in marks) or bool(cues.WE_ALWAYS.match(cues.OPENER.sub("", sentence)))


def _is_rule(clause: str, sentence: str, message: str) -> bool:
    if len(clause.split()) < _FEWEST_WORDS:
        return False
    if cues.WE_ALWAYS.match(clause):
        return True
    if absolute := cues.ABSOLUTE.match(clause):
        # With nothing before it, the "it" of "never run it" is something in the conversation.
        return not (message.startswith(clause) and re.match(r" (?:it|that|this|them)\b", clause[absolute.end() :]))
    if cues.WE_DO.match(clause):
        return not vetoes.FAULT.search(clause.replace("still", "")) or bool(cues.REASON.search(clause))
    if cues.PREREQUISITE.match(clause):
        return True
    if cues.WHENEVER.match(clause):
        return not vetoes.FAULT.search(clause)
    is_wide = bool(cues.PROJECT_WIDE.search(sentence))
    if cues.NONE_OF.match(clause):
        return is_wide or bool(
            cues.EVERY_CASE.search(clause) or re.search(r"[a-z]{3}s (?:in|on|to|outside|without) (?!the)", clause)
        )
    if order := cues.FORBIDS.match(clause) or cues.CHOOSES.match(clause):
        return is_wide or _is_standing_order(order, message)
    return _is_duty(clause, sentence, message, is_wide)


def _is_standing_order(order: re.Match[str], message: str) -> bool:
    """ "Don't use lodash" is about a kind of thing, and "don't use that helper" about one."""
    clause, what = order.string, order["what"]
    if re.match(r"(?:it|this|that|them)\b", what) or re.search(r"\bhere\b", clause):
        return False
    if cues.EVERY_CASE.search(clause):
        return True
    # An order that is followed by nothing but a general explanation is itself general.
    explanation = message.partition(re.split(r"[,;.] ", clause, maxsplit=1)[0])[2].lstrip(",;. ")
    if order.re is cues.FORBIDS and not _ONE_THING.match(what) and _is_timeless(explanation, fewest_words=5):
        return True
    is_explained = len(message.split()) >= len(clause.partition(",")[0].split()) + 4 and not vetoes.PERSONAL.search(
        message
    )
    is_choice = clause.startswith(
        ("use ", "prefer ", "don't use ", "do not use ", "don't reach", "avoid ", "stop using ")
    )
    is_sharp = not clause.startswith("use ") or cues.CONTRAST.search(clause)
    return bool(not _ONE_THING.match(what) and is_choice and is_sharp and (is_explained or clause.startswith("prefer")))


def _is_duty(clause: str, sentence: str, message: str, is_wide: bool) -> bool:
    """ "Migrations must be reversible": a class of things, and what is asked of it."""
    if vetoes.POINTING.match(clause) or vetoes.ORDER.match(clause) or clause.startswith("we "):
        return False
    if cues.BANS.search(clause):
        return True
    is_every = is_wide or bool(cues.EVERY_SUBJECT.match(clause))
    verb = cues.OBLIGES.search(clause) or (cues.EXPECTS.search(clause) if is_every else None)
    if not verb or not 0 < len(clause[: verb.start()].split()) <= 9 or vetoes.FAULT.search(clause[: verb.start()]):
        return False
    if is_wide or (is_every and (cues.CORRECTS.match(message) or not vetoes.ASKS_FOR_IT.search(message))):
        return True
    if vetoes.ASKS_FOR_IT.search(message) or re.match(r"(?:user|customer)s? (?:can|have to|should|never)", clause):
        return False
    is_firm = re.search(
        r"\b(?:never|always|ever|at all|layer|directly)\b", clause
    ) and not vetoes.ASKS_FOR_REPAIR.search(message)
    return not _ONE_THING.match(clause) or bool(cues.REASON.search(sentence) or is_firm)


def _is_fact(clause: str, sentence: str, message: str) -> bool:
    statement = re.split(r",? (?:so|because|since|which) |, (?:and|but) ", clause, maxsplit=1)[0]
    is_wide = bool(cues.PROJECT_WIDE.search(sentence))
    if (
        (vetoes.POINTING.match(statement) and not is_wide)
        or vetoes.ORDER.match(statement)
        or vetoes.HAPPENING.search(statement)
    ):
        return False
    arranged = cues.ARRANGED.search(statement)
    verb = arranged or cues.HABITUAL.search(statement)
    if not verb or not verb.start() or len(clause.split()) <= _FEWEST_WORDS or statement.startswith(("we ", "no ")):
        return False
    is_fault, is_task = vetoes.FAULT.search(statement), vetoes.ASKS_FOR_REPAIR.search(message)
    if is_wide or cues.REMINDS.search(sentence):
        return not (is_fault and is_task)
    if is_fault or re.search(r"\bshould\b", statement):
        return False
    if cues.CONSEQUENCE.search(clause):
        return True
    is_correction = bool(cues.CORRECTS.match(message))
    is_task = is_task or vetoes.ASKS_FOR_IT.search(message)
    if arranged:
        return is_correction or not (
            (is_task and _ONE_THING.match(statement) and verb.start() < 16)
            or (vetoes.ASKS_FOR_REPAIR.search(message) and vetoes.FAULT.search(message))
        )
    if is_task or message.endswith("?"):
        return False
    signs = (
        is_correction,
        cues.ASIDE.search(sentence),
        cues.CONTRAST.search(sentence),
        cues.REASON.search(sentence),
        cues.QUANTIFIED.search(clause),
        verb.start() < 40 and not _ONE_THING.match(clause) and re.search(r"^our |[a-z]{2}s ", clause[: verb.start()]),
    )
    # "The log only has…" is as likely an observation as a fact, so one thing needs a second sign.
    is_general = is_correction or not re.match(r"(?:only |all )?(?:the|this|that|a|an)\b", clause)
    return sum(map(bool, signs)) >= (1 if is_general and _is_timeless(message) else 2)


def _is_timeless(message: str, fewest_words: int = 8) -> bool:
    """Whether the whole message only explains: it asks for nothing, and tells of no event, person or fault."""
    clauses = re.split(r"[.,;:!] (?:so |and |but )?| and ", cues.OPENER.sub("", message))
    marks = (vetoes.FAULT, vetoes.HAPPENING, vetoes.PASSING, vetoes.UNSURE, vetoes.THE_CASE_AT_HAND, vetoes.PERSONAL)
    return (
        len(message.split()) >= fewest_words
        and not any(map(vetoes.ORDER.match, clauses))
        and not any(each.search(message) for each in marks)
    )
