"""Scores a paragraph of a guide by how likely a maintainer is to keep its rule, and tells what the rule governs."""

import math
import posixpath
import re

from devcontext.capture.extractors.wording import any_of
from devcontext.seed import ranking, sentences, weights
from devcontext.seed.guide_pages import Paragraph
from devcontext.seed.weights import Features

# A rule that is about none of these is about the code.
TOPICS = {
    "commits": any_of(r"commits?|pull.requests?|prs?|patch(?:es)?|rebas\w+|squash\w*|llms?|ai|sign(?:ed)?.?off|dco"),
    "tests": any_of(r"tests?|testing|specs?|mocks?"),
    "docs": any_of(r"docs?|documentation|markdown|man ?pages?"),
    "dependencies": any_of(r"dependenc(?:y|ies)|deps|msrv|package.json|cargo.toml"),
}
LEAST_FOR_A_TOPIC = 0.35
# Below this the topic is in doubt, and the rule is tied to the code as well.
_SURE_OF_A_TOPIC = 0.55
_OF_TESTS = re.compile(r"(?:[\w-]+ ){0,3}?(?:tests?|test (?:cases?|files?)) (?:\w+ )?(?:should|must|needs?)\b")
_ORDER = re.compile(
    r"\b(?:must|should|shall|never|always|do not|don't|avoid|make sure|be sure|remember|ensure|prefer\w*|needs? to"
    r"|ha(?:s|ve) to|requir\w+|not (?:allowed|accepted|permitted)|forbid\w*|please|instead of|rather than|only|cannot"
    r"|may not|we (?:use|try|aim|keep|follow))\b"
    r"|(?:^|[,:] )(?:re-?)?(?:use|keep|put|place|mark|update|add|run|write|include|generate)\b"
)
# Rules are kept more often than their fitted scores say. This puts them on the scale of the commits.
TO_A_CHANCE = 1.25
_FEWEST_WORDS, _MOST_SENTENCES = 5, 8
_CUES = {
    "firm": re.compile(
        r"\b(?:must|should(?:n't| not| never| only| always)|(?:is|are) not (?:allowed|accepted)|forbid\w*|may never"
        r"|(?<!that )(?:needs?|has|have) to be|(?<!if )(?:you|you'll|you will) (?:also )?(?:need|have) to|we require)\b"
        r"|(?:^|[,;:] |(?<!if )\b(?:we|please|also) )"
        r"(?:never|always|do not|don't|avoid|make sure|be sure|remember to|ensure|prefer|only use|use only)\b"
    ),
    "mild": re.compile(r"\bshould\b|(?:^|, |^we |please )(?:use|keep|put|place|mark|update|add)\b"),
    "chatter": any_of(
        r"fork|clone|cla|licen[cs]e|issues?|slack|discord|forum|mailing list|thanks?|welcome|feel free|maintainers?",
        r"git (?:push|pull|checkout|remote|fetch|config|add)|e-?mail|github|you (?:can|may|might|could)",
        r"don't (?:worry|hesitate|be)|(?:don't|do not) (?:need|have) to|install\w*|approv\w+|reviewers?|be able|now",
        r"if you (?:want|like|wish|would like)|^(?:e\.g\.|for (?:example|instance))",
    ),
    # Rules that the code cannot show: what it must not use or break, and what has to go with a change.
    "policy": any_of(
        r"dependenc(?:y|ies)|deps|depend on|abi|public api|backwards?[- ]compat\w+|breaking changes?|c89|c90|msrv",
        r"change ?log|release notes?|news (?:entry|file|fragment)|(?:re|auto-?)?generated?|sign(?:ed)?[- ]off(?:-by)?",
        r"\d+% (?:\w+ )?coverage|sleep|by a human|llms?|ai(?:-\w+)?",
    ),
    "duty": re.compile(r"\b(?:after|when|whenever|if)\b.{0,20}\b(?:chang|modif|edit|add|updat|touch)\w+|regenerat"),
    # A reader of the code sees these, and a formatter mends them.
    "layout": any_of(r"nam(?:es?|ed|ing)|prefix\w*|\w*case|indent\w*|(?:white)?spaces?|tabs|braces?|columns|align\w*"),
    "why": any_of(r"because|otherwise|so that|since|as this|in order to|this (?:will|avoids?|ensures?|keeps?|makes)"),
}


def gives_an_order(paragraph: Paragraph) -> bool:
    return any(_ORDER.search(each) and len(each.split()) >= _FEWEST_WORDS for each in _plain(paragraph))


def features(paragraph: Paragraph) -> Features:
    said, plain = list(map(sentences.readable, paragraph.sentences)), _plain(paragraph)
    words, names = weights.words(" ".join(said)), weights.CODE.findall(" ".join(said))
    path = re.sub(r"[\W_]+", " ", posixpath.splitext(paragraph.file)[0].lower())
    shape = {
        "length": math.log1p(len(words)) / 2,
        "count of sentences": math.log(len(said)),
        "count of names": math.log1p(len(names)),
        "is in a list": paragraph.lead.endswith(":"),
        "has a lead": bool(paragraph.lead),
        "has a sequel": bool(paragraph.sequel),
        "lacks its sequel": said[-1].endswith(":") and not paragraph.sequel,
        "stands alone": bool(sentences.statement(said[0])),
        "has a link": any(re.search(r"://|\]\(", each) for each in paragraph.sentences),
    }
    places = {
        "text": " ".join(plain),
        "opening": " ".join(plain[0].split()[:_FEWEST_WORDS]),
        "heading": "".join(paragraph.headings[-1:]).lower(),
        "headings": " ".join(paragraph.headings).lower(),
        "file name": " ".join(re.sub(r"/(?:index|README)\b.*", "", paragraph.file).split("/")[-1].lower().split("_")),
    }
    topics = (f"{topic} in {place}" for topic, cue in TOPICS.items() for place in places if cue.search(places[place]))
    return {
        "any text": 1,
        **weights.bag("", words),
        **weights.pairs(words),
        **weights.bag("opens ", (word for each in said for word in weights.words(each)[:1]), 0.5),
        **weights.bag("name ", re.findall(r"[a-z]{2,}", " ".join((*names, paragraph.sequel)).lower()), 0.6),
        **weights.bag("heading ", weights.words(" ".join(paragraph.headings[-2:])), 0.8),
        **weights.bag("file ", weights.words(path), 0.6),
        **weights.traits(shape | dict.fromkeys(topics, 1) | _cues(plain)),
    }


def score(paragraph: Paragraph) -> float:
    return TO_A_CHANCE * weights.score("rule", features(paragraph))


def sentence_features(paragraph: Paragraph, at: int) -> Features:
    said = [sentences.readable(each) for each in paragraph.sentences[:_MOST_SENTENCES]]
    plain = sentences.plain(said[at])
    return ranking.sentence_features(said, at) | weights.traits({"order": bool(_ORDER.search(plain))} | _cues([plain]))


def quotable(paragraph: Paragraph) -> list[int]:
    """The sentences that can stand for the rule. One that introduces a list cannot without it."""
    return [
        at
        for at, each in enumerate(paragraph.sentences[:_MOST_SENTENCES])
        if len(each.split()) >= _FEWEST_WORDS and not each.endswith("?" if paragraph.sequel else ("?", ":"))
    ]


def best_sentence(paragraph: Paragraph) -> str:
    """Empty if no sentence can be quoted alone."""

    def worth(at: int) -> float:
        makes_a_title = bool(sentences.statement(sentences.readable(paragraph.sentences[at]).rstrip(":")))
        return weights.score("rule sentence", sentence_features(paragraph, at)) + ranking.FOR_A_TITLE * makes_a_title

    whole = quotable(paragraph)
    return paragraph.sentences[max(whole, key=worth)] if whole else ""


def topics(paragraph: Paragraph) -> tuple[str, ...]:
    if _OF_TESTS.match(_plain(paragraph)[0]):
        return ("tests",)
    found = features(paragraph)
    likeness, name = max((weights.score(f"about {each}", found), each) for each in TOPICS)
    if likeness < LEAST_FOR_A_TOPIC:
        return ("code",)
    return (name,) if likeness >= _SURE_OF_A_TOPIC else (name, "code")


def _plain(paragraph: Paragraph) -> list[str]:
    return [sentences.plain(sentences.readable(each)) for each in paragraph.sentences]


def _cues(plain: list[str]) -> Features:
    return {name: 1 for name, cue in _CUES.items() if any(map(cue.search, plain))}
