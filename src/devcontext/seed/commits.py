"""Findings in commits: reasons whose lines are still there, changes that were undone, and code that keeps breaking."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from devcontext.capture.extractors.proposal import headline
from devcontext.importers import commit_messages
from devcontext.importers.commit_messages import Message, Revert
from devcontext.importers.documents import without_html_comments
from devcontext.index.sync import Progress
from devcontext.records import anchors, dates
from devcontext.records.terms import STOP_WORDS
from devcontext.records.text import one_line
from devcontext.seed import judging, ranking, reasons, sentences
from devcontext.seed.findings import LEAST_LATER, LEAST_TO_SHOW, LONGEST_PASSAGE, Finding
from devcontext.seed.history import RECENT_COMMITS, History, Patch
from devcontext.seed.places import Code, Place, is_build_file, is_product_code

_FIX = re.compile(r"(?i)\b(?:fix\w*|regression|crash\w*|leaks?|overflow|race|deadlock|panic|segfault|bug)\b")
_REASON_FOR_SUBJECT = re.compile(
    r"(?i)(?:(?:this|that|it|we do this)\b[^,]{0,30}?,? )?because (?!of)([^,]+?(?:, which.*?)?)\.?"
)
_MOST_FILES = 6
# Lines up to an empty one that is not in fenced code.
_PARAGRAPH = re.compile(r"(?m)(?:^ *```(?s:.*?)```.*\n?|^.*\S.*\n?)+")
_MOST_PARAGRAPHS_AROUND = 30
_MOST_LINES_SHOWN, _LONGEST_LINE_SHOWN = 8, 160
_SAME_CHANGE = 0.6
_FEWEST_FIXES, _MOST_FIXES_READ, _MOST_FIXES_LISTED, _MOST_FIXED_FILES = 5, 300, 6, 20
# The lines of a commit seldom add more than this to the score of its message.
_MOST_FROM_LINES = 0.1
_YEAR = 365 * dates.DAY


class Miner:
    def __init__(self, history: History, code: Code, progress: Progress) -> None:
        self._history, self._code = history, code
        self._scored: list[tuple[float, Message]] = []
        self._reverts: list[Revert] = []
        self._fixes: list[Message] = []
        # The newest commit with each subject.
        self._newest: dict[str, Message] = {}
        self._now = 0
        for count, message in enumerate(history.messages(progress)):
            self._now = self._now or message.time
            self._sort(message, is_recent=count < RECENT_COMMITS)

    def _sort(self, message: Message, is_recent: bool) -> None:
        revert = commit_messages.as_revert(message)
        if revert and not revert.reapplies:
            self._reverts.append(revert)
            return
        self._newest.setdefault(_change_name(revert.attempt if revert else message.subject), message._replace(body=""))
        if judging.is_routine(message.subject):
            return
        if is_recent and _FIX.search(message.subject):
            self._fixes.append(message._replace(body=""))
        if not judging.is_squashed(message) and ranking.sentences_of(message):
            self._scored.append((ranking.score(ranking.message_features(message)), message))

    def ranked_messages(self) -> list[tuple[float, Message]]:
        """The commits that say more than their subject and were not undone, best first by their messages' scores."""
        undone = {name[:7] for revert in self._reverts for name in revert.undoes}
        return sorted((each for each in self._scored if each[1].id[:7] not in undone), reverse=True)

    def explained(self, is_new: Callable[[str, str], bool], most: int, progress: Progress) -> Iterator[Finding]:
        """Commits that give a reason. The likeliest new ones are looked for in the code, until `most` are found."""
        unseen = [
            (score, message)
            for score, message in self.ranked_messages()
            if score + _MOST_FROM_LINES >= LEAST_TO_SHOW and is_new(_key(message), message.id)
        ]
        found = 0
        for start in range(0, len(unseen), most):
            progress(start, len(unseen))
            lot = {message: score for score, message in unseen[start : start + most]}
            for message, patches, place in self.in_the_code(list(lot)):
                score = lot[message] + ranking.score(ranking.change_features(message, patches, place))
                if finding := _reason_finding(message, patches, place, score + self._worth(message, place)):
                    found += 1
                    yield finding
            if found >= most:
                break
        progress(len(unseen), len(unseen))

    def in_the_code(self, messages: Sequence[Message]) -> Iterator[tuple[Message, dict[str, Patch], Place]]:
        """Those whose lines are still in the product's code."""
        by_id = {each.id: each for each in messages}
        for commit, patches in self._patches(list(by_id)):
            place = self._standing(patches)
            if place and not is_build_file(place.path):
                yield by_id[commit], patches, place

    def _patches(self, commits: Sequence[str]) -> Iterator[tuple[str, dict[str, Patch]]]:
        wanted = {}
        for commit, paths in self._history.files(commits).items():
            if sum(map(is_product_code, paths)) <= _MOST_FILES:
                wanted[commit] = [path for path in paths if self._code.successors(path)]
        return self._history.patches(wanted)

    def _standing(self, patches: dict[str, Patch]) -> Place | None:
        """Where the change is, if it was small and most of it is still there."""
        place = self._code.locate(patches)
        return place if place and judging.is_standing(place) else None

    def _worth(self, message: Message, place: Place) -> float:
        """A reason is worth more where people keep editing, the newer it is, and the more of its lines are left."""
        age = min(max(self._now - message.time, 0) / (12 * _YEAR), 1)
        busyness = min(math.log2(1 + self._history.changes[place.path]), 5)
        return 0.01 * busyness - 0.05 * age - 0.2 * (1 - place.lines / place.written)

    def undone(self) -> Iterator[Finding]:
        """Changes that were reverted for a reason, whether or not they were made again."""
        reverts = {each.message.id: each for each in self._reverts if each.reason and _is_attempt(each)}
        remakes = {}
        for commit, revert in reverts.items():
            if later := self._remake(revert):
                remakes[commit] = later
        remade = dict(self._patches([each.id for each in remakes.values()]))
        for commit, patches in self._patches(list(reverts)):
            revert = reverts[commit]
            if not (quote := _harm(revert.message)):
                continue
            if later := remakes.get(commit):
                place = self._standing(remade.get(later.id, {}))
            else:
                place = self._without_attempt(patches)
            if place and not judging.is_said(quote, place):
                yield self._undone(revert, later, quote, place)

    def _remake(self, revert: Revert) -> Message | None:
        """A later commit with the attempt's subject, or with most of its words."""
        name = _change_name(revert.attempt)
        words = set(name.split()) - STOP_WORDS
        alike = (
            message
            for other, message in self._newest.items()
            if message.time >= revert.message.time
            and (other == name or len(words.intersection(other.split())) >= max(_SAME_CHANGE * len(words), 3))
        )
        return next((each for each in alike if not each.id.startswith(tuple(revert.undoes))), None)

    def _without_attempt(self, patches: dict[str, Patch]) -> Place | None:
        """Where the attempt was made, unless its lines have come back or the code that it replaced has gone."""
        attempt = {path: Patch(patch.removed, patch.added) for path, patch in patches.items()}
        if self._standing(attempt):
            return None
        place = self._code.locate(patches)
        if place:
            return place if judging.is_standing(place) else None
        paths = [path for path, patch in patches.items() if path in self._code.paths and not patch.added]
        paths = [path for path in paths if not is_build_file(path)]
        return Place((paths[0],), 1, 1) if paths else None

    def _undone(self, revert: Revert, remake: Message | None, quote: str, place: Place) -> Finding:
        message, attempt = revert.message, headline(sentences.bare_subject(revert.attempt), 90)
        said = headline(" ".join(sentences.paragraphs(revert.reason)), 900)
        finding = Finding(
            "reverted",
            _key(message),
            max(ranking.score(ranking.message_features(message)) + self._worth(message, place), LEAST_LATER),
            "failed_attempt",
            _with_reason(f'"{attempt}" was tried and reverted', quote),
            f"{said}\n\n{_citation(message)}",
            (quote,),
            place.anchors,
            (message.id, *revert.undoes),
            quotable=_own_words(message),
        )
        if not remake:
            return finding
        return finding._replace(
            kind="remade",
            type="discovery",
            title=_with_reason(f'"{attempt}" had to be undone and made again', quote),
            content=f"{finding.content}\nThe change was made again in {remake.id[:10]}.",
            commits=(*finding.commits, remake.id),
        )

    def fixes_by_symbol(self) -> dict[str, list[Message]]:
        """The recent fixes whose lines are still in each function, for the files that were fixed most."""
        files = self._history.files([each.id for each in self._fixes])
        counts = Counter(path for paths in files.values() for path in paths if path in self._code.paths)
        most_fixed = {path for path, count in counts.most_common(_MOST_FIXED_FILES) if count >= _FEWEST_FIXES}
        fixes = {each.id: each for each in self._fixes if most_fixed.intersection(files[each.id])}
        found = defaultdict(list)
        for commit, patches in self._patches(list(fixes)[:_MOST_FIXES_READ]):
            place = self._standing(patches)
            if place and place.symbols:
                found[place.anchors[0]].append(fixes[commit])
        return found

    def refixed(self) -> Iterator[Finding]:
        """Functions that were fixed again and again, with the cases that the next change must not break."""
        for anchor, fixes in self.fixes_by_symbol().items():
            # One afternoon's commits are one fix.
            days = {each.time // dates.DAY for each in fixes}
            telling = [each for each in fixes if len(sentences.bare_subject(each.subject).split()) >= 5]
            if min(len(days), len(telling)) < _FEWEST_FIXES or not self._code.is_function(anchor):
                continue
            listed = telling[:_MOST_FIXES_LISTED]
            quotes = tuple(sentences.bare_subject(each.subject) for each in listed)
            since = dates.iso(min(each.time for each in fixes))[:4]
            title = (
                f"{anchors.split_symbol(anchor)[1]} is easy to break: it has needed {len(fixes)} fixes since {since}"
            )
            cases = "\n".join(f"- {quote} ({each.id[:10]})" for quote, each in zip(quotes, listed, strict=True))
            content = f"A change here must keep these cases working:\n\n{cases}"
            score, commits = LEAST_LATER + min(len(days) / 200, 0.05), tuple(each.id for each in listed)
            yield Finding("refixed", f"fixes/{anchor}", score, "discovery", title, content, quotes, (anchor,), commits)


def _reason_finding(message: Message, patches: dict[str, Patch], place: Place, score: float) -> Finding | None:
    quote = ranking.best_sentence(message)
    if score < LEAST_TO_SHOW or not quote or judging.is_said(quote, place):
        return None
    subject, passage = sentences.capitalized(sentences.bare_subject(message.subject)), _passage(message, quote)
    # The message speaks of the code as it was, so it is given as a quotation.
    opening = f'The change "{subject}" is still in the code. Its author wrote at the time:'
    quoted = "\n".join(f"> {line}".rstrip() for line in passage.splitlines())
    return Finding(
        "reason",
        _key(message),
        score,
        "decision" if reasons.cues(quote) & {"deliberate", "ruled out"} else "discovery",
        _title(subject, quote),
        "\n\n".join(filter(None, (opening, quoted, _small_change(patches), _citation(message)))),
        (quote,),
        place.anchors,
        (message.id,),
        quotable=sentences.quotable(passage),
    )


def _small_change(patches: dict[str, Patch]) -> str:
    """The lines themselves, if they are few and replace others: the way that was given up is no longer in the code."""
    removed = [line.strip() for patch in patches.values() for line in patch.removed if line.strip()]
    added = [line.strip() for patch in patches.values() for line in patch.added if line.strip()]
    lines = [*(f"- {line}" for line in removed), *(f"+ {line}" for line in added)]
    is_plain = all(len(line) <= _LONGEST_LINE_SHOWN and "```" not in line for line in lines)
    if not (removed and is_plain and len(lines) <= _MOST_LINES_SHOWN):
        return ""
    return commit_messages.without_addresses("\n".join(["```diff", *lines, "```"]))


def _passage(message: Message, quote: str) -> str:
    """The quote's paragraph, with as many of those round it as fit. Lists and code stay: the prose needs them."""
    body = without_html_comments(commit_messages.without_boilerplate(message.body))
    blocks = [each.rstrip() for each in _PARAGRAPH.findall(body) if not sentences.is_reference(each)]
    at = next((at for at, block in enumerate(blocks) if quote in one_line(block)), None)
    if at is None or len(blocks[at]) > LONGEST_PASSAGE:
        return quote
    start, end = at, at + 1
    for before, after in [(1, 0), (0, 1)] * _MOST_PARAGRAPHS_AROUND:
        if sum(map(len, blocks[max(start - before, 0) : end + after])) <= LONGEST_PASSAGE:
            start, end = max(start - before, 0), min(end + after, len(blocks))
    # What a last "as follows:" introduces did not fit.
    if end - 1 > at and blocks[end - 1].endswith(":"):
        end -= 1
    return commit_messages.without_addresses("\n\n".join(blocks[start:end]))


def _title(subject: str, quote: str) -> str:
    """The subject and the fact. A fact about our own code, alone, could be read as a bug that is still there."""
    fact, cues = reasons.fact(quote), reasons.cues(quote)
    alone = sentences.statement(fact)
    if subject.lower() in quote.lower():
        return alone or sentences.shortened(sentences.capitalized(fact))
    if found := _REASON_FOR_SUBJECT.fullmatch(quote):
        joined = f"{subject}, because {found[1]}"
    elif alone and cues >= {"outside", "lasting"}:
        return alone
    else:
        joined = f"{subject}: {fact}"
    joined = sentences.shortened(joined)
    if not joined.endswith("…"):
        return joined
    return alone if alone and "lasting" in cues else subject


def _with_reason(title: str, quote: str) -> str:
    joined = sentences.shortened(f"{title}: {sentences.without_lead_in(quote)}")
    return title if joined.endswith("…") else joined


def _change_name(subject: str) -> str:
    """The same for a change and for its second try."""
    subject = re.sub(
        r"(?i)^\W*re-?(?:land|apply)\w*\W+|\W*\b(?:take|attempt|try|v) ?(?:2|two)\W*$|\W*again\W*$", "", subject
    )
    return " ".join(re.findall(r"\w+", re.sub(r"\([#!]\d+\)", "", subject).lower()))


def _is_attempt(revert: Revert) -> bool:
    """A squashed pull request can hold the revert of one of its own commits."""
    is_vague = re.search(r"(?i)\brevert|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|#\d+$", revert.attempt)
    return revert.attempt != revert.message.subject and not (is_vague or judging.is_routine(revert.attempt))


def _own_words(revert: Message) -> tuple[str, ...]:
    whole = one_line(f"{revert.subject} {revert.body}")
    # Where git's own sentence stood in the middle of one, what is left is no quote.
    return tuple(each for each in sentences.quotable(commit_messages.without_boilerplate(revert.body)) if each in whole)


def _harm(revert: Message) -> str:
    """The sentence that says what a reverted change did wrong, and why or where."""
    for sentence in _own_words(revert):
        if reasons.explains_harm(sentence) and commit_messages.is_real_reason(sentence):
            return sentence
    return ""


def _key(message: Message) -> str:
    return f"commit/{message.id[:12]}"


def _citation(message: Message) -> str:
    return f"From commit {message.id[:10]}, {dates.iso(message.time)[:10]}."
