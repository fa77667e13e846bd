"""What every source yields."""

from typing import NamedTuple

SOURCE = "seed"
# A message that is cut in the middle of its argument is seldom understood.
LONGEST_TITLE, LONGEST_PASSAGE = 200, 2_400
# A score is roughly the chance that a finding is worth keeping. A first run offers what reaches this, or else the best.
LEAST_SCORE = 0.55
# A later run goes down to this. What is below it is filler.
LEAST_LATER = 0.3
# A model or an agent reads each finding and judges it, so it is shown more.
LEAST_TO_SHOW = 0.2
# Told to a capture model and to the user's agent alike.
GOOD_MEMORY = (
    "A good memory is one lasting fact that the code does not show, and that would change what someone does in the "
    "next edit: why the code is as it is, what the outside world requires of it, what was tried and failed, or a rule "
    "of this project. Not worth keeping: what a commit changed, what a comment or the code already says, version "
    "bumps, routine work, general good practice, and a revert that gives no real reason."
)


class Finding(NamedTuple):
    """A candidate to be. `kind` is reason, reverted, remade, refixed, guide or review.

    `key` names what it was found in, and is the same in every run and clone. Each of `evidence` is a quote of that.
    """

    kind: str
    key: str
    score: float
    type: str
    title: str
    content: str
    evidence: tuple[str, ...]
    anchors: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    # The other sentences of the source, exactly as written, that a model may quote in place of the evidence.
    quotable: tuple[str, ...] = ()
    # Its keys under its other sentences, one of which may have scored best before an edit or an upgrade.
    other_keys: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        return f"{SOURCE}:{self.key}"
