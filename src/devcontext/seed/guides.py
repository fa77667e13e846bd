"""The rules in CONTRIBUTING and its kin that are particular to the project, one finding each."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial

from devcontext.capture.extractors.proposal import headline
from devcontext.importers.reader import Origin
from devcontext.records import anchors
from devcontext.records.text import digest, one_line
from devcontext.seed import guide_pages, guide_ranking, sentences
from devcontext.seed.findings import LEAST_TO_SHOW, LONGEST_PASSAGE, LONGEST_TITLE, Finding
from devcontext.seed.guide_pages import Paragraph

# From the folder that a guide speaks for and a topic, to anchors.
_Places = Callable[[str, str], tuple[str, ...]]

_TEST_FOLDER = re.compile(r"(?i)(?:^|.*?/)_*(?:tests?|specs?|testsuite|t)_*(?=/)")
_TOPIC_PLACES = {
    "docs": r"docs?|documentation",
    "dependencies": (
        r"package\.json|pyproject\.toml|setup\.(?:py|cfg)|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|Gemfile"
        r"|composer\.json"
    ),
}
# Where guides are kept. A guide in any other folder speaks for that folder.
_GUIDE_FOLDER = re.compile(
    r"(?i)(?:^|/)(?:\.\w+|[\w-]*docs?|documentation|guides|book|contribut[\w-]+|dev(?:el\w*|[-_]?guide)"
    r"|change\w+|news\w*)(?:/.*)?$"
)
# Most paths in a rule are where to write something down. It governs only those that it speaks of like this.
_GOVERNED = re.compile(
    r"(?i)(?:\b(?:after|when|whenever|if|before)\b[^,.]{0,20}\b(?:chang|modif|edit|touch)\w+(?: \w+){0,2}?"
    r"|\b(?:changes to|(?:code|files|functions|anything) (?:in|under))"
    r"|\b(?:never|not|don't)\b[^,]{0,40}? (?:in|into|under|inside)|\b(?:never|not|don't) (?:\w+ )?(?:edit|modify))"
    r" (?:the )?(\S+)"
)
_CHANGE_LOG = re.compile(r"(?i)\b(?:change ?logs?|release notes?|news\w*)\b")
# The further rules of a section tend to be the details of its first.
_FOR_EACH_BETTER_IN_ITS_SECTION, _MOST_BETTER = 0.03, 4
# Each rule is compared with every better one.
_MOST_RULES = 300
_MOST_ANCHORS, _MOST_OF_THE_TESTS = 3, 0.7


def find(origin: Origin, main_place: str, warnings: list[str]) -> Iterator[Finding]:
    """`main_place` is where a rule about code applies, if it names no place."""
    orders = filter(guide_ranking.gives_an_order, guide_pages.paragraphs(origin, warnings))
    scored = sorted(((guide_ranking.score(each), each) for each in orders), reverse=True)
    by_topic = cache(partial(_by_topic, origin, main_place))
    taken: Counter[tuple[str, ...]] = Counter()
    kept: list[Paragraph] = []
    for score, paragraph in scored[:_MOST_RULES]:
        section = (paragraph.file, *paragraph.headings)
        score -= _FOR_EACH_BETTER_IN_ITS_SECTION * min(taken[section], _MOST_BETTER)
        if score < LEAST_TO_SHOW or any(_holds(paragraph, each) or _holds(each, paragraph) for each in kept):
            continue
        if quote := guide_ranking.best_sentence(paragraph):
            taken[section] += 1
            kept.append(paragraph)
            yield _finding(origin, paragraph, quote, score, by_topic)


def _holds(paragraph: Paragraph, other: Paragraph) -> bool:
    """Whether the text of one's memory has the other."""
    is_beside = (paragraph.file, paragraph.headings) == (other.file, other.headings)
    return is_beside and bool(paragraph.section or sentences.readable(other.sentences[0]) in one_line(paragraph.sequel))


def _finding(origin: Origin, paragraph: Paragraph, quote: str, score: float, by_topic: _Places) -> Finding:
    topics, folder = guide_ranking.topics(paragraph), _GUIDE_FOLDER.sub("", posixpath.dirname(paragraph.file))
    is_about_commits = "commits" in topics
    # A rule about the change log is for whoever changes the code. Who opens the log has not forgotten it.
    if _CHANGE_LOG.search(quote) and not re.search(r"(?i)\b(?:title|message)", quote):
        places, is_about_commits = by_topic(folder, "code"), True
    else:
        usual = (place for topic in topics for place in by_topic(folder, topic))
        places = _governed(origin, paragraph.file, quote) or tuple(dict.fromkeys(usual))
    return Finding(
        "guide",
        _key(paragraph, quote),
        score,
        "convention",
        _title(paragraph, quote),
        _text(paragraph),
        (quote,),
        places,
        triggers=("git commit",) if is_about_commits else (),
        quotable=paragraph.sentences,
        other_keys=tuple(_key(paragraph, each) for each in paragraph.sentences if each != quote),
    )


def _key(paragraph: Paragraph, quote: str) -> str:
    return f"guide/{paragraph.file}#{digest(quote)[:8]}"


def _title(paragraph: Paragraph, quote: str) -> str:
    said = sentences.readable(quote).rstrip(": ")
    title = sentences.statement(said)
    # "The example must…" and "Must include…" need what stands above them.
    if not title or re.match(r"(?:The|Your?|Each|Must|Should) [a-z]|[a-z]", said):
        lead = sentences.readable(paragraph.lead)
        continues_its_lead = lead.endswith(":") and title and quote == paragraph.sentences[0]
        above = lead.rstrip(": ") if continues_its_lead else "".join(paragraph.headings[-1:])
        rule = title or sentences.without_lead_in(said)
        title = f"{above}: {rule}" if above and len(above) + len(rule) < LONGEST_TITLE - 1 else rule
    code = [line.strip() for line in paragraph.sequel.splitlines() if re.match(r"\s*(?!```|~~~)\S", line)]
    if quote.endswith(":") and len(code) == 1 and "`" not in code[0] and len(title + code[0]) < LONGEST_TITLE - 4:
        title = f"{title}: `{code[0]}`"
    return sentences.shortened(title)


def _text(paragraph: Paragraph) -> str:
    under = f', under "{" > ".join(paragraph.headings[-2:])}"' if paragraph.headings else ""
    return f"{paragraph.section or _excerpt(paragraph)}\n\nFrom {paragraph.file}{under}."


def _excerpt(paragraph: Paragraph) -> str:
    said, lead = paragraph.sentences, sentences.readable(paragraph.lead)
    # What a last "as follows:" introduces did not fit.
    if said[-1].endswith(":") and not paragraph.sequel:
        said = said[:-1]
    rule = headline(re.sub(r" ?::$", ":", sentences.readable(" ".join(said))), LONGEST_PASSAGE)
    return "\n\n".join(filter(None, (lead, f"- {rule}" if lead.endswith(":") else rule, paragraph.sequel)))


def _governed(origin: Origin, guide: str, quote: str) -> tuple[str, ...]:
    named = origin.mentions(" ".join(_GOVERNED.findall(sentences.readable(quote))), posixpath.dirname(guide))
    return tuple(each for each in named if not guide_pages.is_guide(each))[:_MOST_ANCHORS]


def _by_topic(origin: Origin, main_place: str, folder: str, topic: str) -> tuple[str, ...]:
    if topic == "commits":
        return ()
    if topic == "tests" and (tests := _tests(origin, folder)):
        return (tests,)
    if names := _TOPIC_PLACES.get(topic):
        for top in (folder, *([] if folder else [main_place, *anchors.parents(main_place)])):
            pattern = re.compile(f"{re.escape(top)}/(?:{names})" if top else names, re.IGNORECASE)
            if found := sorted(filter(pattern.fullmatch, origin.listing | origin.folders)):
                return tuple(found[:_MOST_ANCHORS])
    return (folder or main_place,) if folder or main_place else ()


def _tests(origin: Origin, within: str) -> str:
    """The folder that holds most of the tests or, where each package has its own, a glob for them all."""
    paths = [path for path in sorted(origin.listing) if not within or anchors.covers(within, path)]
    # Go keeps its tests beside the code.
    if any(path.endswith("_test.go") for path in paths):
        return posixpath.join(within, "**/*_test.go")
    folders = Counter(found[0] for found in map(_TEST_FOLDER.match, paths) if found)
    for folder, count in folders.most_common(1):
        is_main = count >= _MOST_OF_THE_TESTS * folders.total()
        return folder if is_main else posixpath.join(within, "**", posixpath.basename(folder), "**")
    return ""
