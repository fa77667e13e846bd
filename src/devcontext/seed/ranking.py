"""Scores a commit by how likely a maintainer is to keep its reason, and picks the sentence that states it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from devcontext.importers import commit_messages
from devcontext.importers.commit_messages import Message
from devcontext.records.terms import terms
from devcontext.seed import reasons, sentences, weights
from devcontext.seed.findings import LONGEST_PASSAGE
from devcontext.seed.history import Patch
from devcontext.seed.places import Place
from devcontext.seed.weights import Features

_LONGEST_MESSAGE, _MOST_SENTENCES = 10_000, 16
# The grades name the best sentence of a message, whether or not it can be read without the others.
FOR_A_TITLE = 0.15


# Each step of scoring a message asks for them in turn.
@lru_cache(maxsize=1)
def sentences_of(message: Message) -> tuple[str, ...]:
    """The sentences that are read. A subject that gives a reason itself is the last of them."""
    subject, body = sentences.bare_subject(message.subject), commit_messages.without_boilerplate(message.body)
    said = sentences.quotable(body[:_LONGEST_MESSAGE])[:_MOST_SENTENCES]
    gives_a_reason = re.search(r"\b(?:because|since|otherwise)\b", subject) and subject in message.subject
    return (*said, subject) if gives_a_reason else said


def message_features(message: Message) -> Features:
    said, subject = sentences_of(message), weights.words(sentences.bare_subject(message.subject))
    body = weights.words(" ".join(said))
    cues = Counter(cue for each in said for cue in reasons.cues(each))
    size = len(commit_messages.without_boilerplate(message.body)) + 1
    shape = {
        "length of message": math.log1p(len(body)) / 2,
        "share that is prose": min(sum(map(len, said)) / size, 1),
        "share that is quoted": 2 * min(LONGEST_PASSAGE / size, 1),
    }
    return {
        "any text": 1,
        **weights.bag("", body + subject),
        **weights.pairs(body),
        **weights.bag("subject ", [*subject, *(f"opens {each}" for each in subject[:1])], 0.6),
        **weights.traits({f"cue {cue}": math.log1p(count) for cue, count in cues.items()}),
        **weights.traits({f"share of {cue}": count / len(said) for cue, count in cues.items()}),
        **weights.traits(shape),
    }


def change_features(message: Message, patches: dict[str, Patch], place: Place) -> Features:
    """What the lines say of the message. Code cannot show the way that it gave up, but it does show what it added."""
    added = " ".join(line for patch in patches.values() for line in patch.added)
    removed = " ".join(line for patch in patches.values() for line in patch.removed)
    text = " ".join((message.subject, *sentences_of(message)))
    names, new, old = reasons.names(text), set(re.findall(r"\w+", added)), set(re.findall(r"\w+", removed))
    words = set(terms(text))
    traits = {
        "lines written": math.log1p(place.written) / 3,
        "share left": place.lines / place.written,
        "only adds": not removed,
        "only removes or moves": place.is_removal,
        "count of anchors": len(place.anchors) / 3,
        "in a symbol": bool(place.symbols),
        "names what went": bool(names & (old - new)),
        "names what came": bool(names & (new - old)),
        "wrote a comment": bool(place.own_comments),
        "words in the lines": 3 * len(words.intersection(terms(added))) / (len(words) + 1),
        "words in comments": 3 * len(words.intersection(terms(place.comments))) / (len(words) + 1),
    }
    return weights.traits(traits)


def sentence_features(said: Sequence[str], at: int) -> Features:
    words = weights.words(said[at])
    traits = {
        "comes first": at == 0,
        "comes last": at == len(said) - 1,
        "has few rivals": 2 / len(said),
        "length of sentence": math.log1p(len(words)) / 3,
        "stands alone": bool(sentences.statement(said[at])),
    }
    traits |= {f"opens {each}": 1 for each in words[:1]} | {f"cue {each}": 1 for each in reasons.cues(said[at])}
    return {"any text": 1, **weights.bag("", words), **weights.traits(traits)}


def score(features: Features) -> float:
    """Of a message's features or of a change's. The two add up to the commit's score."""
    return weights.score("commit", features)


def best_sentence(message: Message) -> str:
    """Empty if no sentence can be quoted alone."""
    said = sentences_of(message)

    def worth(at: int) -> float:
        # A first sentence can lean on the subject, which a title has too.
        makes_a_title = at == 0 or bool(sentences.statement(said[at]))
        return weights.score("sentence", sentence_features(said, at)) + FOR_A_TITLE * makes_a_title

    whole = [at for at, each in enumerate(said) if reasons.is_whole(each)]
    return said[max(whole, key=worth)] if whole else ""
