"""What `check` and the two `--fix` options report."""

from dataclasses import dataclass, field
from typing import NamedTuple

ERROR, WARNING = "error", "warning"
RUN_FIX = "Run `devcontext check --fix`"


class Finding(NamedTuple):
    """A fault in a file. `rule` is a stable name for its kind, and only an error fails the check."""

    path: str
    line: int
    rule: str
    cause: str
    fix: str = ""
    severity: str = ERROR


class Rewrite(NamedTuple):
    """A change that was made to a file."""

    path: str
    what: str


@dataclass
class Validation:
    scope: str
    files: int
    findings: list[Finding]
    fixed: list[Rewrite] = field(default_factory=list)
    # How many faults reading met in the scopes that were not checked.
    elsewhere: dict[str, int] = field(default_factory=dict)

    @property
    def errors(self) -> int:
        return sum(each.severity == ERROR for each in self.findings)
