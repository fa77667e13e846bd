"""Measure `devcontext seed` on clones of public repositories.

    python benchmarks/seed.py quality CLONE...    of two runs, the shares that are worth keeping and anchored
    python benchmarks/seed.py export CLONE...     writes CLONE.json, for a reader to label by data/seed_rubric.md
    python benchmarks/seed.py speed CLONE         time against `git log --numstat`, and peak memory

A clone has the folder name and the commit that data/seed_labels.tsv gives it. Each gets an
empty private memory (`init --local`), and its work tree is only read.
"""

import argparse
import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import chain
from pathlib import Path

from devcontext import Memory
from devcontext.core.repository import Repository

LABELS = Path(__file__).parent / "data" / "seed_labels.tsv"
LEAST_KEPT, LEAST_ANCHORED, MOST_TIMES_GIT, MOST_MEGABYTES = 0.6, 0.8, 10, 500


def command(clone: Path, home: str, *args: str) -> dict:
    line = [sys.executable, "-m", "devcontext", "-C", str(clone), *args, "--json"]
    done = subprocess.run(line, env=os.environ | {"DEVCONTEXT_HOME": home}, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)["data"]


def prepare(clone: Path, home: str) -> None:
    with Memory(clone, home=home) as memory:
        memory.init(local=True)
        if memory.candidates() or memory.memories():
            sys.exit(f"{clone} already has memories or candidates, which would change what is found.")


def head(clone: Path) -> str:
    return subprocess.run(["git", "-C", clone, "rev-parse", "HEAD"], capture_output=True, text=True).stdout.strip()


def two_runs(clone: Path, home: str) -> list[list[dict]]:
    """The candidates of a first run and of a second. The first is undone."""
    first = command(clone, home, "seed")["candidates"]
    second = command(clone, home, "seed", "--dry-run")["candidates"]
    if first:
        command(clone, home, "undo")
    return [first, second]


def export(clone: Path, home: str) -> None:
    candidates = [
        {"key": each["source"], "title": each["title"], "text": each["content"], "evidence": each["evidence"]}
        | {"anchors": each["related_files"], "commits": each["related_commits"]}
        # By key, so that the reader cannot tell their rank.
        for each in sorted(chain(*two_runs(clone, home)), key=lambda each: each["source"])
    ]
    path = clone.with_name(f"{clone.name}.json")
    path.write_text(json.dumps({"repository": clone.name, "head": head(clone), "candidates": candidates}, indent=2))
    print(f"{path}: {len(candidates)} candidates")


def quality(clone: Path, home: str, candidates: list[dict]) -> Counter[str]:
    with open(LABELS, encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["repository"] == clone.name]
    for labelled in {row["head"] for row in rows} - {head(clone)}:
        sys.exit(f"The labels for {clone.name} are of another commit. Check out {labelled}.")
    labels = {row["key"]: row["label"] for row in rows}
    second = {row["key"]: row["second_label"] for row in rows}
    tally: Counter[str] = Counter()
    with Repository(clone, Path(home)) as repository:
        for each in candidates:
            anchors = each["related_files"]
            is_anchored = bool(anchors) and all(map(repository.code.exists, anchors))
            # A candidate that has no label counts against the share.
            tally.update(["candidates", labels.get(each["source"], "unlabelled")])
            tally.update(second=second.get(each["source"]) == "keep")
            tally.update(anchored=is_anchored, symbols=is_anchored and "#" in anchors[0])
    return tally


def shares(name: str, tally: Counter[str]) -> str:
    total = tally["candidates"]
    keep, anchored = (f"{tally[key]} ({tally[key] / max(total, 1):.0%})" for key in ("keep", "anchored"))
    rest = f"{tally['symbols']} to a symbol; {tally['unlabelled']} unlabelled"
    return f"{name}: {total} candidates, {keep} worth keeping, {anchored} anchored, {rest}"


def speed(clone: Path, home: str) -> bool:
    start = time.perf_counter()
    result = command(clone, home, "seed", "--dry-run")
    ours = time.perf_counter() - start
    # Of the largest process so far, which is the command or a git that it ran.
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"seed: {result['commits']:,} commits, {len(result['candidates'])} candidates, {ours:.1f} s, {megabytes:.0f} MB"
    )
    start = time.perf_counter()
    log = ["git", "-C", clone, "log", "--no-merges", "--numstat", f"--max-count={result['commits']}"]
    subprocess.run(log, stdout=subprocess.DEVNULL, check=True)
    theirs = time.perf_counter() - start
    print(f"git log --numstat: {theirs:.1f} s. Ratio: {ours / theirs:.2f}")
    return ours <= MOST_TIMES_GIT * theirs and megabytes < MOST_MEGABYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("quality", "export", "speed"))
    parser.add_argument("clones", type=Path, nargs="+")
    given = parser.parse_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        for clone in (each.resolve() for each in given.clones):
            prepare(clone, home)
            if given.what == "quality":
                first, second = (quality(clone, home, each) for each in two_runs(clone, home))
                total += first
                print(shares(clone.name, first), shares("  second run", second), sep="\n")
            elif given.what == "export":
                export(clone, home)
            elif not speed(clone, home):
                sys.exit("A target is missed.")
    if total:
        count = total["candidates"]
        print(shares("all first runs", total))
        print(f"  by the second reader: {total['second']} ({total['second'] / count:.0%}) worth keeping")
        if min(total["keep"], total["second"]) < LEAST_KEPT * count or total["anchored"] < LEAST_ANCHORED * count:
            sys.exit("A target is missed.")


if __name__ == "__main__":
    main()
