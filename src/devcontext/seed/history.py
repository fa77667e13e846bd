"""Reads git's history: every message, but the lines of only the few commits that are asked about."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from devcontext.git import Git
from devcontext.importers import commit_messages
from devcontext.importers.commit_messages import Message
from devcontext.index.sync import Progress

MOST_COMMITS = 50_000
# How often a file changes is counted over this many of the newest commits.
RECENT_COMMITS = 2_000
# Each call to git has a time limit, and its output is held in memory.
_MESSAGES_A_CALL, _TREES_A_CALL, _PATCHES_A_CALL = 5_000, 500, 100
# A sweep across more files than this says nothing about any one of them.
_SWEEP = 30
_BOT = re.compile(r"(?i)\[bot\]|\bbot\b|dependabot|renovate|greenkeeper|github-actions")
_PLAIN_DIFF = ("--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative")


class Patch(NamedTuple):
    """The lines that one commit added to one file, and those that it removed. `after` is its hunks as it left them."""

    added: list[str]
    removed: list[str]
    after: Sequence[str] = ()


def is_bot(name: str) -> bool:
    return bool(_BOT.search(name))


class History:
    def __init__(self, git: Git, paths: Sequence[str] = (), most: int = MOST_COMMITS) -> None:
        """The newest `most` commits that touch `paths`, without merges."""
        self._git = git
        self._files: dict[str, tuple[str, ...]] = {}
        self.ids: list[str] = []
        if git.commit_id("HEAD"):
            listed = git.run("rev-list", "--no-merges", f"--max-count={most}", "HEAD", "--", *paths).decode().split()
            # The oldest commit of a shallow clone seems to add every line.
            boundary = git.shallow_boundary()
            self.ids = [each for each in listed if each not in boundary]

    def messages(self, progress: Progress) -> Iterator[Message]:
        """What people wrote, newest first."""
        for start in range(0, len(self.ids), _MESSAGES_A_CALL):
            lot = self.ids[start : start + _MESSAGES_A_CALL]
            found = commit_messages.read(self._git, "--no-walk=unsorted", "--stdin", feed=_lines(lot))
            yield from (each for each in found if not is_bot(each.author))
            progress(start + len(lot), len(self.ids))

    def files(self, commits: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """The paths that each commit changed."""
        unknown = [each for each in commits if each not in self._files]
        for start in range(0, len(unknown), _TREES_A_CALL):
            for commit, names in self._show(unknown[start : start + _TREES_A_CALL], (), "--name-only", "-z"):
                self._files[commit] = tuple(filter(None, os.fsdecode(names).lstrip("\0\n").split("\0")))
        return {each: self._files.get(each, ()) for each in commits}

    @cached_property
    def changes(self) -> Counter[str]:
        """How many recent commits changed each path."""
        touched = self.files(self.ids[:RECENT_COMMITS]).values()
        return Counter(path for paths in touched if len(paths) <= _SWEEP for path in paths)

    def patches(self, wanted: dict[str, list[str]]) -> Iterator[tuple[str, dict[str, Patch]]]:
        """For each commit, what it did to the paths that are wanted of it."""
        commits = [commit for commit, paths in wanted.items() if paths]
        for start in range(0, len(commits), _PATCHES_A_CALL):
            lot = commits[start : start + _PATCHES_A_CALL]
            paths = sorted({path for commit in lot for path in wanted[commit] if "\n" not in path})
            for commit, diff in self._show(lot, paths, "--patch", "--unified=3", "--no-prefix"):
                found = _parse(diff.decode(errors="replace"))
                yield commit, {path: found[path] for path in wanted[commit] if path in found}

    def _show(self, commits: Sequence[str], paths: Sequence[str], *options: str) -> Iterator[tuple[str, bytes]]:
        # On stdin, because a command line on Windows is short.
        feed = _lines([*commits, "--", *paths] if paths else commits)
        chosen = ("--no-walk=unsorted", "--stdin", "--root", "--encoding=UTF-8", "--format=%x00%x00%H")
        output = self._git.run("log", *chosen, *_PLAIN_DIFF, *options, feed=feed)
        parts = re.split(rb"\0\0([0-9a-f]{40,64})(?=[\0\n])", output)
        return zip(map(bytes.decode, parts[1::2]), parts[2::2], strict=True)


def _lines(names: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{name}\n" for name in names))


def _parse(diff: str) -> dict[str, Patch]:
    found = {}
    for part in diff.split("\ndiff --git ")[1:]:
        header, _, hunks = part.partition("\n@@")
        names = [name for name in re.findall(r"(?m)^(?:---|\+\+\+) (.*?)\t?$", header) if name != "/dev/null"]
        if names:
            lines = hunks.split("\n")[1:]
            signs = ("+", "-", ("+", " "))
            found[names[0]] = Patch(*([line[1:] for line in lines if line.startswith(each)] for each in signs))
    return found
