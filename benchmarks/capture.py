"""Precision and recall of the default extractor on the held-out turns.

Each turn goes through the transcript reader and the extractor, as it does in `devcontext capture`. Only counts are
printed: whoever sees the misses can no longer change the extractor without spoiling the set.

    python benchmarks/capture.py
"""

import json
import sys
from collections import Counter
from pathlib import Path

from devcontext.capture import turns
from devcontext.capture.extractors.rules import Rules
from devcontext.capture.readers import claude_code

TURNS = Path(__file__).parent / "data/capture_turns.jsonl"
LEAST_PRECISION, LEAST_RECALL = 0.9, 0.5


def is_kept(case: dict[str, str]) -> bool:
    said = (("assistant", case["assistant"]), ("user", case["user"]), ("assistant", "Understood."))
    rows = [{"type": speaker, "message": {"content": text}} for speaker, text in said]
    return bool(Rules().extract(list(turns.finished(claude_code.events(rows)))))


def main() -> int:
    cases = [json.loads(line) for line in TURNS.read_text(encoding="utf-8").splitlines() if line.strip()]
    counts = Counter((case["keep"], is_kept(case)) for case in cases)
    right = counts[True, True]
    proposed, worth_keeping = right + counts[False, True], right + counts[True, False]
    precision, recall = right / max(proposed, 1), right / worth_keeping
    print(f"{len(cases)} model-labelled turns, {worth_keeping} worth keeping")
    print(f"precision {precision:.1%} ({right} of {proposed}); the aim is {LEAST_PRECISION:.0%}")
    print(f"recall    {recall:.1%} ({right} of {worth_keeping}); the aim is {LEAST_RECALL:.0%}")
    return int(precision < LEAST_PRECISION or recall < LEAST_RECALL)


if __name__ == "__main__":
    sys.exit(main())
