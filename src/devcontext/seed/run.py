"""One run of `seed`: gather the findings, choose the best that are new, and stage them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from devcontext.capture import planning
from devcontext.capture.budget import Budget, Paused
from devcontext.capture.ledger import Ledger
from devcontext.capture.models import faults
from devcontext.capture.models.calling import Model
from devcontext.config import UserSettings
from devcontext.core.context import RequestContext
from devcontext.core.repository import Repository
from devcontext.errors import GitError, InvalidInput
from devcontext.importers import cleaning
from devcontext.importers.reader import Origin
from devcontext.index.sync import Progress
from devcontext.records import anchors, dates, duplicates, names, secrets
from devcontext.records.duplicates import Claim
from devcontext.records.model import Record
from devcontext.review import staging
from devcontext.seed import by_model, guide_pages, guides, reviews
from devcontext.seed.commits import Miner
from devcontext.seed.findings import LEAST_LATER, LEAST_SCORE, LEAST_TO_SHOW, SOURCE, Finding
from devcontext.seed.history import History
from devcontext.seed.places import Code

DEFAULT_LIMIT = 30
# Each line is a finding's source with the id of its candidate, or with none if a model left it out.
_OFFERED = "seeded.jsonl"
# For each candidate that is wanted, so many commits are found in the code before the best are chosen.
_SPARE = 3
# The most of one run that a kind, or one file, may take while others are left.
_SHARES = {"guide": 0.3, "refixed": 0.07, "review": 0.5, "file": 0.15}
# A rule with no anchor is shown to everybody, so a run offers one for every so many that have an anchor.
_ANCHORED_FOR_EACH_WITHOUT = 4
_SAME = 0.6


class Options(NamedTuple):
    paths: Sequence[str] = ()
    reviews: Path | None = None
    limit: int = DEFAULT_LIMIT
    dry_run: bool = False


class Seeded(NamedTuple):
    """A candidate. In a dry run it has no id."""

    id: str
    kind: str
    type: str
    title: str
    content: str
    evidence: tuple[str, ...]
    related_files: tuple[str, ...]
    related_commits: tuple[str, ...]
    source: str


@dataclass
class SeedReport:
    """`commits`, `guides` and `comments` count what was read. `has_more` is whether another run would find more."""

    dry_run: bool
    extractor: str
    commits: int = 0
    guides: int = 0
    comments: int = 0
    candidates: list[Seeded] = field(default_factory=list)
    has_more: bool = False
    was_seeded: bool = False
    calls: int = 0
    dropped: int = 0
    notes: list[str] = field(default_factory=list)
    stopped: str = ""
    has_failed: bool = False


def cited_commits(context: RequestContext) -> set[str]:
    """The first seven characters of each commit that a memory or a candidate was drawn from."""
    cited = set()
    for file in (*context.lookup.memories(), *context.lookup.candidates()):
        record = file.record
        if record.source.startswith(f"{SOURCE}:commit/"):
            cited.add(record.source.rpartition("/")[2][:7])
        # A list of fixes does not give the reasons for them, and a review's commit is only where it was written.
        if not record.source.startswith((f"{SOURCE}:fixes/", f"{SOURCE}:review/")):
            cited.update(commit[:7] for commit in record.related_commits)
    return cited


class _Known:
    """What the memory already has, or was offered and turned down."""

    def __init__(self, context: RequestContext, ledger: Ledger, with_model: bool) -> None:
        lookup = context.lookup
        self._sources = set(lookup.sources(f"{SOURCE}:"))
        for row in ledger.log(_OFFERED):
            name = str(row.get("id") or "")
            if lookup.rejections(name) if name else with_model:
                self._sources.add(str(row.get("source")))
        self.was_seeded = bool(self._sources)
        records = [file.record for file in (*lookup.memories(), *lookup.candidates())]
        self._commits = cited_commits(context)
        self._quotes = {quote for record in records for quote in record.evidence}
        self._titles = {duplicates.title_key(record.title) for record in records}
        # A rejection that was committed reaches other clones as a hash of the title.
        for name in lookup.rejected_ids():
            self._titles.update(file.receipt.title_hash for file in lookup.rejections(name))

    def _was_offered(self, key: str) -> bool:
        return f"{SOURCE}:{key}" in self._sources

    def is_new_commit(self, key: str, commit: str) -> bool:
        return not self._was_offered(key) and commit[:7] not in self._commits

    def is_new(self, finding: Finding) -> bool:
        if finding.key.startswith("commit/") and not self.is_new_commit(finding.key, finding.commits[0]):
            return False
        was_offered = any(map(self._was_offered, (finding.key, *finding.other_keys)))
        is_quoted = self._quotes.issuperset(finding.evidence)
        return not (was_offered or is_quoted or duplicates.title_key(finding.title) in self._titles)


def seed(
    repository: Repository, settings: UserSettings, options: Options, reading: Progress, checking: Progress
) -> SeedReport:
    """`reading` hears of the messages that are read, and `checking` of the commits that are found in the code."""
    workspace = repository.workspace
    workspace.require_memory()
    comments = reviews.load(options.reviews) if options.reviews else []
    paths = [workspace.anchor(each) for each in options.paths]
    # A dry run spends nothing on a model.
    with_model = settings.capture_extractor != "rules" and not options.dry_run
    report = SeedReport(options.dry_run, settings.capture_extractor if with_model else "rules", comments=len(comments))
    known = repository.read(_Known, Ledger(workspace), with_model)
    report.was_seeded = known.was_seeded
    found = _gather(Origin(workspace), paths, comments, known, _SPARE * options.limit, report, reading, checking)
    least = LEAST_TO_SHOW if with_model else LEAST_LATER
    distinct = _distinct(each for each in found if each.score >= least and known.is_new(each))
    # Someone who rejects most of a first run will not make a second.
    likely = [each for each in distinct if each.score >= LEAST_SCORE] or distinct[:1]
    ranked = _varied(distinct if with_model or known.was_seeded else likely, options.limit)
    chosen = ranked[: options.limit]
    report.has_more = len(distinct) > len(chosen)
    if options.dry_run:
        report.candidates = [_seeded("", each) for each in chosen]
        return report
    with planning.alone(workspace) as ledger:
        if with_model:
            chosen = _reworded(ranked, settings, ledger, options.limit, report)
            report.has_more |= len(distinct) > len(ranked)
        with repository.undoable("seed"), repository.batch():
            repository.write(_stage, chosen, ledger, report)
    return report


def _gather(
    origin: Origin,
    paths: Sequence[str],
    comments: list[reviews.Comment],
    known: _Known,
    most: int,
    report: SeedReport,
    reading: Progress,
    checking: Progress,
) -> list[Finding]:
    code = Code(origin, paths)
    found: list[Finding] = []
    changes: Counter[str] = Counter()
    if not origin.git:
        report.notes.append("This is not a git repository, so it has no history to read.")
    else:
        if origin.git.is_shallow():
            report.notes.append("This clone is shallow. Run `git fetch --unshallow` to read the whole history.")
        try:
            history = History(origin.git, paths)
            miner = Miner(history, code, reading)
            report.commits = len(history.ids)
            found += [*miner.explained(known.is_new_commit, most, checking), *miner.undone(), *miner.refixed()]
            changes = history.changes
        except GitError as error:
            cause = "This partial clone lacks old versions of files" if _is_partial(origin) else error.cause
            report.notes.append(f"{cause}, so the history was not read. Run this in a full clone.")
    report.guides = len(guide_pages.files(origin))
    found += guides.find(origin, code.main_place(changes), report.notes)
    found += reviews.find(comments, code)
    wanted = (each for each in found if not paths or any(map(code.is_wanted, each.anchors)))
    return sorted(wanted, key=lambda each: (-each.score, each.key))


def _is_partial(origin: Origin) -> bool:
    return bool(origin.git and origin.git.ask("config", "--get-regexp", r"^remote\..*\.promisor$"))


def _distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Without those that say what a better one does, as a backport or a guide's copy would."""
    kept: list[tuple[Finding, Claim]] = []
    for finding in findings:
        claim = Claim.of(" ".join(finding.evidence))
        if not any(duplicates.agree(claim, other, _SAME) for _, other in kept):
            kept.append((finding, claim))
    return [finding for finding, _ in kept]


def _varied(findings: Sequence[Finding], limit: int) -> list[Finding]:
    """Best first, but what would crowd out the rest waits at the end."""
    first: list[Finding] = []
    later: list[Finding] = []
    taken: Counter[tuple[str, str]] = Counter()
    anchored = min(sum(bool(each.anchors) for each in findings), limit - 1)
    unanchored = [each for each in findings if not each.anchors][: max(anchored // _ANCHORED_FOR_EACH_WITHOUT, 1)]
    for finding in (each for each in findings if each.anchors or each in unanchored):
        groups = [(finding.kind, ""), *(("file", anchors.split_symbol(each)[0]) for each in finding.anchors[:1])]
        if any(taken[group] >= max(_SHARES.get(group[0], 1) * limit, 1) for group in groups):
            later.append(finding)
        else:
            taken.update(groups)
            first.append(finding)
    return first + later


def _reworded(
    ranked: Sequence[Finding], settings: UserSettings, ledger: Ledger, limit: int, report: SeedReport
) -> list[Finding]:
    budget = Budget(settings.capture_max_calls, settings.capture_max_seconds)
    kept: list[Finding] = []
    asked = 0
    try:
        model = Model(settings, budget, ledger)
        while asked < len(ranked) and len(kept) < limit:
            lot = ranked[asked : asked + min(by_model.AT_A_TIME, limit - len(kept))]
            answered = by_model.reword(model, lot)
            for source in {each.source for each in lot} - {each.source for each in answered}:
                ledger.append(_OFFERED, {"source": source})
            kept += answered
            asked += len(lot)
    except (Paused, faults.Unavailable, faults.Failed) as error:
        report.stopped, report.has_failed = str(error), not isinstance(error, Paused)
    report.calls, report.dropped, report.has_more = budget.calls, asked - len(kept), asked < len(ranked)
    return kept


def _stage(context: RequestContext, findings: Sequence[Finding], ledger: Ledger, report: SeedReport) -> None:
    for finding, record in zip(findings, _records(findings), strict=True):
        record, _ = cleaning.without_hidden(record)
        record.content = cleaning.without_false_links(record, lambda _: False)
        try:
            staged = staging.stage(context, record, "", private=True)
        except InvalidInput as error:
            report.notes.append(f"{finding.source} was left out: {error.cause}.")
            continue
        ledger.append(_OFFERED, {"source": finding.source, "id": staged.id})
        if staged.outcome == "staged":
            report.candidates.append(_seeded(staged.id, finding))


def _records(findings: Sequence[Finding]) -> Iterator[Record]:
    # The queue is oldest first, so each is dated a second after the one that is better.
    start = dates.seconds_of(dates.now()) - len(findings)
    for rank, finding in enumerate(findings, 1):
        yield Record(
            id=names.new_id(finding.type),
            type=finding.type,
            title=finding.title,
            status="active",
            created_at=dates.iso(start + rank),
            author=SOURCE,
            source=finding.source,
            triggers=finding.triggers,
            related_files=finding.anchors,
            related_commits=finding.commits,
            evidence=finding.evidence,
            content=finding.content,
        )


def _seeded(candidate_id: str, finding: Finding) -> Seeded:
    title, content, evidence = secrets.mask((finding.title, finding.content, finding.evidence), [])
    facts = (finding.anchors, finding.commits, finding.source)
    return Seeded(candidate_id, finding.kind, finding.type, title, content, evidence, *facts)
