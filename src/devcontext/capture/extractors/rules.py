"""The default extractor: rules, corrections, decisions and facts that the user stated, in the user's own words."""

import re
from collections.abc import Iterator, Sequence

from devcontext.capture.extractors import cues, judging, prose
from devcontext.capture.extractors.proposal import LONGEST_QUOTE, MOST_PER_TOPIC, Proposal, headline
from devcontext.capture.turns import Turn

# A message longer than this is a specification or a paste, whose "must" and "never" are about one piece of work.
_LONGEST_CHAT = 1_500
_MOST_SENTENCES = 3
_PATH = re.compile(r"(?<![\w/.:-])[\w.-]+(?:/[\w.-]*)+|(?<![\w/.-])[\w-]+\.[a-z]{1,5}\b")


class Rules:
    def extract(self, topic: Sequence[Turn]) -> list[Proposal]:
        return [each for turn in topic for each in list(stated_in(turn.prompt))[:MOST_PER_TOPIC]]


def stated_in(message: str) -> Iterator[Proposal]:
    """One proposal for each paragraph or list item that states something lasting."""
    paragraphs = prose.paragraphs(message)
    whole = " ".join(prose.plain(sentence) for sentences in paragraphs for sentence in sentences)
    heading = ""
    for sentences in paragraphs:
        plain = [prose.plain(each) for each in sentences]
        if plain[-1].endswith(":"):
            heading = plain[-1]
            sentences, plain = sentences[:-1], plain[:-1]
            is_listed = False
        else:
            is_listed = bool(cues.DECLARES.search(heading) or re.search(r"\b(?:rules|conventions|remember)\b", heading))
            # The items under "Add an export page:" are its requirements.
            if (
                heading
                and not is_listed
                and (cues.COMMAND.match(heading) or judging.is_passing(heading) or "requirements" in heading)
            ):
                continue
        kinds = [judging.kind_of(f"as a rule, {each}" if is_listed else each, whole) for each in plain]
        if len(whole) > _LONGEST_CHAT and not is_listed:
            kinds = [kind if _is_explicit(each) else "" for kind, each in zip(kinds, plain, strict=True)]
        yield from _proposals(sentences, plain, kinds)


def _is_explicit(sentence: str) -> bool:
    marked = cues.DECLARES.search(sentence) or cues.REMINDS.search(sentence) or cues.DECIDED.search(sentence)
    return bool(marked or cues.WE_DO.match(cues.OPENER.sub("", sentence)))


def _proposals(sentences: list[str], plain: list[str], kinds: list[str]) -> Iterator[Proposal]:
    at = 0
    while at < len(sentences):
        if not kinds[at]:
            at += 1
            continue
        # "Never edit it by hand" means nothing without the sentence before.
        leans_back = (
            at > 0
            and not kinds[at - 1]
            and re.search(r"\b(?:it|them|that|those|there)\b", " ".join(plain[at].split()[:5]))
        )
        start, end = at - bool(leans_back), at + 1
        while end < min(len(sentences), at + _MOST_SENTENCES) and _explains(plain[end], kinds[end]):
            end += 1
        if not any(map(_takes_back, plain[:at] + plain[end:])):
            yield _proposal(kinds[at], sentences[at], sentences[start:end])
        at = end


def _explains(sentence: str, kind: str) -> bool:
    if re.match(r"(?:also|and|another|second\w*|oh|btw)\b", sentence) or cues.QUESTION.search(sentence):
        return False
    is_order = cues.COMMAND.match(cues.OPENER.sub("", sentence)) and not cues.CHOOSES.match(sentence)
    return bool(kind) or not (is_order or judging.is_passing(sentence) or re.match(r"(?:i|i'\w+|thanks)\b", sentence))


def _takes_back(sentence: str) -> bool:
    return bool(
        re.search(
            r"\b(?:just (?:for )?this (?:once|time|one)|only for (?:this|now|today)|just for (?:now|today|this)|kidding|scratch that)\b",
            sentence,
        )
    )


def _proposal(kind: str, claim: str, sentences: list[str]) -> Proposal:
    text = " ".join(sentences)
    title = _tidy(claim).rstrip(".!")
    content = _tidy(text)
    files = tuple(dict.fromkeys(found.rstrip(".") for found in _PATH.findall(text)))
    is_said = headline(title) == content.rstrip(".!")
    return Proposal(kind, headline(title), "" if is_said else content, claim[:LONGEST_QUOTE], "user_confirmed", files)


def _tidy(text: str) -> str:
    text = cues.OPENER.sub("", text) or text
    # A name such as `pnpm` or iOS keeps its case; only a word that is plainly English is changed.
    is_plain = re.match(
        r"(?:we|our|the|all|every|any|always|never|don't|do|use|in|no|this|when|prefer)\b(?![./_-])", text
    )
    return text[0].upper() + text[1:] if is_plain else text
