"""Fit the weights with which `devcontext seed` ranks commits and rules. This needs `pip install scikit-learn`.

    python benchmarks/seed_ranking.py sheet CLONE...    prints commits and paragraphs that have no grade, for a reader
    python benchmarks/seed_ranking.py fit CLONE...      writes the weights, and how they do on unseen repositories

A clone has the folder name and the commit that data/seed_repositories.tsv gives it. Its work tree is only read.
"""

import argparse
import csv
import json
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from devcontext.core.repository import Repository
from devcontext.importers.commit_messages import Message
from devcontext.importers.reader import Origin
from devcontext.seed import guide_pages, guide_ranking, ranking, reasons, weights
from devcontext.seed.commits import Miner
from devcontext.seed.findings import LEAST_LATER, LEAST_SCORE
from devcontext.seed.guide_pages import Paragraph
from devcontext.seed.history import History, Patch
from devcontext.seed.places import Code, Place

COMMIT_GRADES = Path(__file__).parent / "data" / "seed_grades.tsv"
GUIDE_GRADES = COMMIT_GRADES.with_name("seed_guide_grades.tsv")
WEIGHTS = Path(weights.__file__).with_name("weights.json")
# About the chance that a commit of each grade is kept by a reader who has the clone.
TARGETS = {"0": 0, "1": 0.15, "2": 0.55, "3": 1}
# A word of fewer repositories than this is some project's own, and its weight would not carry to another.
FEWEST_REPOSITORIES = 5
PENALTY, FOLDS, ON_A_SHEET = 3, 6, 100
# A table that only picks among a few loses nothing with its small weights. One that ranks does.
SMALLEST_WEIGHTS, SMALLEST_TO_PICK = {"commit": 0.015, "rule": 0.015}, 0.1


class Change(NamedTuple):
    repository: str
    message: Message
    patches: dict[str, Patch]
    place: Place


class Example(NamedTuple):
    """`table` names the weights that it is fitted to. The sentences of one `item` are rivals."""

    table: str
    repository: str
    item: str
    features: weights.Features
    target: float


@cache
def read_grades(path: Path, key: str) -> dict[tuple[str, str], dict[str, str]]:
    with open(path, encoding="utf-8") as file:
        return {(row["repository"], row[key]): row for row in csv.DictReader(file, delimiter="\t")}


def checksum(text: str) -> str:
    """Names a text in the grades, which hold none of a repository's own."""
    return f"{zlib.crc32(text.encode()):08x}"


def commit_grade(repository: str, commit: str) -> dict[str, str] | None:
    return read_grades(COMMIT_GRADES, "commit").get((repository, commit[:10]))


def guide_grade(repository: str, paragraph: Paragraph) -> dict[str, str] | None:
    return read_grades(GUIDE_GRADES, "paragraph").get((repository, checksum(" ".join(paragraph.sentences))))


@contextmanager
def opened(clone: Path) -> Iterator[Origin]:
    with tempfile.TemporaryDirectory() as home, Repository(clone, Path(home)) as repository:
        yield Origin(repository.workspace)


def changes(clone: Path, graded: bool) -> Iterator[Change]:
    """The commits with a grade, or those without, that `seed` would look at. The likeliest come first."""
    with opened(clone) as origin:
        history = History(origin.git)
        history.ids = [each for each in history.ids if bool(commit_grade(clone.name, each)) == graded]
        miner = Miner(history, Code(origin), lambda done, total: None)
        messages = [each for _, each in miner.ranked_messages()]
        for start in range(0, len(messages), ON_A_SHEET):
            yield from (Change(clone.name, *each) for each in miner.in_the_code(messages[start : start + ON_A_SHEET]))


def paragraphs(clone: Path, graded: bool) -> list[Paragraph]:
    with opened(clone) as origin:
        orders = {
            each.sentences: each for each in guide_pages.paragraphs(origin, []) if guide_ranking.gives_an_order(each)
        }
    return [each for each in orders.values() if bool(guide_grade(clone.name, each)) == graded]


def commit_item(change: Change) -> str:
    lines = [f"## {change.repository} {change.message.id[:10]}", f"Subject: {change.message.subject}"]
    lines += [f"{checksum(each)} {each}" for each in ranking.sentences_of(change.message)]
    removed = [f"- {line.strip()}" for patch in change.patches.values() for line in patch.removed if line.strip()]
    added = [f"+ {line.strip()}" for patch in change.patches.values() for line in patch.added if line.strip()]
    lines += [*removed[:3], *added[:6], f"Anchors: {', '.join(change.place.anchors)}"]
    return "\n".join([*lines, f"Comments nearby: {change.place.comments[:300]}", ""])


def guide_item(repository: str, paragraph: Paragraph) -> str:
    place = " > ".join((paragraph.file, *paragraph.headings))
    lines = [f"## {repository} {checksum(' '.join(paragraph.sentences))} {place}", f"Lead: {paragraph.lead}"]
    lines += [f"{checksum(each)} {each}" for each in paragraph.sentences]
    return "\n".join([*lines, f"Then: {paragraph.sequel[:300]}", ""])


def target(first: str, second: str) -> float:
    """A second grade counts twice, because its reader saw more."""
    return (TARGETS[first] + 2 * TARGETS.get(second, TARGETS[first])) / 3


def commit_examples(change: Change) -> Iterator[Example]:
    repository, message, patches, place = change
    row, said = commit_grade(repository, message.id), ranking.sentences_of(message)
    features = ranking.message_features(message) | ranking.change_features(message, patches, place)
    yield Example("commit", repository, message.id, features, target(row["grade"], row["with_code"]))
    if row["sentence"] in map(checksum, said):
        for at in (at for at, each in enumerate(said) if reasons.is_whole(each)):
            is_best = checksum(said[at]) == row["sentence"]
            yield Example("sentence", repository, message.id, ranking.sentence_features(said, at), is_best)


def guide_examples(repository: str, paragraph: Paragraph) -> Iterator[Example]:
    row, features = guide_grade(repository, paragraph), guide_ranking.features(paragraph)
    item = row["paragraph"]
    yield Example("rule", repository, item, features, target(row["grade"], row["as_worded"]))
    if row["grade"] == "0":
        return
    for topic in guide_ranking.TOPICS:
        yield Example(f"about {topic}", repository, item, features, row["topic"] == topic)
    for at in guide_ranking.quotable(paragraph):
        is_best = checksum(paragraph.sentences[at]) == row["sentence"]
        yield Example("rule sentence", repository, item, guide_ranking.sentence_features(paragraph, at), is_best)


def fit(examples: list[Example]) -> dict[str, float]:
    seen_in = defaultdict(set)
    for each in examples:
        for name in each.features:
            seen_in[name].add(each.repository)
    common = {name for name, repositories in seen_in.items() if len(repositories) >= FEWEST_REPOSITORIES}
    columns = DictVectorizer()
    rows = columns.fit_transform(
        {name: each.features[name] for name in each.features.keys() & common} for each in examples
    )
    model = Ridge(PENALTY, fit_intercept=False).fit(rows, [each.target for each in examples])
    fitted = zip(columns.feature_names_, model.coef_, strict=True)
    smallest = SMALLEST_WEIGHTS.get(examples[0].table, SMALLEST_TO_PICK)
    return {name: round(float(weight), 2) for name, weight in fitted if abs(weight) >= smallest}


def unseen_scores(examples: list[Example]) -> np.ndarray:
    """Each example's score, by weights that were fitted without its repository."""
    scores = np.zeros(len(examples))
    for train, test in GroupKFold(FOLDS).split(examples, groups=[each.repository for each in examples]):
        fitted = fit([examples[at] for at in train])
        scores[test] = [weights.weighted_sum(examples[at].features, fitted) for at in test]
    return scores


def report_ranking(name: str, examples: list[Example], scale: float = 1) -> None:
    scores = scale * unseen_scores(examples)
    kept = np.array([each.target > (TARGETS["1"] + TARGETS["2"]) / 2 for each in examples])
    print(f"{len(examples):,} {name}, {kept.mean():.0%} graded worth keeping. AUC {roc_auc_score(kept, scores):.3f}")
    for least, most in ((LEAST_SCORE, np.inf), (LEAST_LATER, LEAST_SCORE)):
        within = kept[(least <= scores) & (scores < most)]
        print(f"  Scores from {least} to {most}: {len(within):,}, {within.mean():.0%} graded worth keeping")


def report_sentences(examples: list[Example]) -> None:
    rivals = defaultdict(list)
    for each, score in zip(examples, unseen_scores(examples), strict=True):
        rivals[each.repository, each.item].append((score, each.target))
    picked = np.mean([max(each)[1] for each in rivals.values()])
    by_chance = np.mean([np.mean([target for _, target in each]) for each in rivals.values()])
    print(f"  The reader's sentence is picked in {picked:.0%} of {len(rivals):,}. By chance: {by_chance:.0%}")


def report_topics(tables: dict[str, list[Example]]) -> None:
    about = [tables[f"about {topic}"] for topic in guide_ranking.TOPICS]
    # The last row is the code, which is the topic when no other scores enough.
    scores = [*map(unseen_scores, about), [guide_ranking.LEAST_FOR_A_TOPIC] * len(about[0])]
    named = [*([each.target for each in examples] for examples in about), [0.5] * len(about[0])]
    print(f"  The reader's topic is picked in {np.mean(np.argmax(scores, 0) == np.argmax(named, 0)):.0%}")


def write_weights(examples: Iterable[Example]) -> None:
    tables = defaultdict(list)
    for example in examples:
        tables[example.table].append(example)
    report_ranking("commits", tables["commit"])
    report_sentences(tables["sentence"])
    report_ranking("paragraphs", tables["rule"], guide_ranking.TO_A_CHANCE)
    report_sentences(tables["rule sentence"])
    report_topics(tables)
    WEIGHTS.write_text(json.dumps({table: fit(tables[table]) for table in sorted(tables)}, indent=0) + "\n")


def graded_examples(clone: Path) -> Iterator[Example]:
    for change in changes(clone, graded=True):
        yield from commit_examples(change)
    for paragraph in paragraphs(clone, graded=True):
        yield from guide_examples(clone.name, paragraph)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("sheet", "fit"))
    parser.add_argument("clones", type=Path, nargs="+")
    given = parser.parse_args()
    clones = [each.resolve() for each in given.clones]
    if given.what == "fit":
        write_weights(example for clone in clones for example in graded_examples(clone))
    else:
        for clone in clones:
            print(*map(commit_item, islice(changes(clone, graded=False), ON_A_SHEET)), sep="\n")
            print(*(guide_item(clone.name, each) for each in paragraphs(clone, graded=False)[:ON_A_SHEET]), sep="\n")


if __name__ == "__main__":
    main()
