"""A full disk, a read-only git directory, and stores on different file systems: real mounts, in a private namespace."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from aftermath import CACHE, IS_LONG, WRITES, Expectation, answers, assert_sound, copy_of, furnish, report, text
from victims import Victims

from devcontext import DevContextError, Memory

_UNSHARE = ["unshare", "--map-root-user", "--mount"]
_PAGE = 4096


def mount(*args):
    subprocess.run(["mount", *map(str, args)], check=True)


@pytest.fixture
def is_inside(request, tmp_path, monkeypatch):
    """Runs the test again in a mount namespace of its own. There it is true; here nothing is left to do."""
    monkeypatch.setenv("DEVCONTEXT_HOME", str(tmp_path / "user"))
    if os.environ.get("PROOF_NAMESPACE"):
        return True
    trial = [*_UNSHARE, "mount", "-t", "tmpfs", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("needs a private mount namespace: `unshare --map-root-user --mount` is missing or refused")
    options = ["-qs", "-p", "no:cacheprovider", "--tb=short", f"--basetemp={tmp_path / 'inside'}"]
    command = [*_UNSHARE, sys.executable, "-m", "pytest", *options, f"{__file__}::{request.node.name}"]
    done = subprocess.run(command, env=os.environ | {"PROOF_NAMESPACE": "1"}, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode == 0 and "1 passed" in done.stdout
    return False


def small_disk(folder):
    folder.mkdir()
    mount("-t", "tmpfs", "-o", "size=2m,nr_inodes=500", "tmpfs", folder)
    return folder


@contextmanager
def filled(disk, resource, free):
    """Leave `free` blocks, or room for `free` more files."""
    (ballast := disk / "ballast").mkdir()
    if resource == "blocks":
        (ballast / "all").write_bytes(bytes((os.statvfs(disk).f_bavail - free) * os.statvfs(disk).f_frsize))
    else:
        for number in range(os.statvfs(disk).f_favail - free):
            (ballast / str(number)).touch()
    yield
    shutil.rmtree(ballast)


@contextmanager
def read_only(folder):
    mount("--bind", "-o", "ro", folder, folder)
    with pytest.raises(OSError) as refusal:
        (folder / "trial").touch()
    assert refusal.value.errno == errno.EROFS
    yield
    subprocess.run(["umount", "--lazy", folder], check=True)


def assert_done_or_refused(expected, copy, ended):
    now = expected.assert_all_or_nothing(copy)
    if ended.code == 0:
        assert now == expected.after, ended.output
    else:
        assert ended.code == 1 and "free space" in ended.output, ended.output
        assert now == expected.before or expected.command[0] == "import", f"Done, yet it said: {ended.output}"


def test_a_full_disk(is_inside, project, tmp_path):
    if not is_inside:
        return
    commands, disk, codes = furnish(project), small_disk(tmp_path / "disk"), []
    with Victims() as victims:
        for write in WRITES if IS_LONG else ("stage", "approve-successor", "supersede", "reindex"):
            expected = Expectation(project, disk / "copy", victims, commands[write])
            for resource in ("blocks", "files") if IS_LONG else ("blocks",):
                for free in range(12 if IS_LONG else 3):
                    copy = copy_of(project, disk / "copy")
                    if free % 2 == 0:
                        shutil.rmtree(copy.root / ".git" / CACHE)
                    with filled(disk, resource, free):
                        ended = victims.run(copy.root, expected.command)
                        assert_done_or_refused(expected, copy, ended)
                    expected.assert_recovers(copy)
                    codes.append(ended.code)
    assert set(codes) == {0, 1}
    report("full disk", commands_done=codes.count(0), refused_cleanly=codes.count(1))


def test_feedback_that_fills_the_disk_is_not_acknowledged(is_inside, project, tmp_path):
    if not is_inside:
        return
    furnish(project)
    copy = copy_of(project, (disk := small_disk(tmp_path / "disk")) / "copy")
    with Memory(copy.root) as memory:
        name = memory.memories()[0].id
        memory.feedback(name, "helpful")
        with filled(disk, "blocks", 0), pytest.raises((OSError, DevContextError)):
            for acknowledged in range(2, _PAGE):
                memory.feedback(name, "helpful")
                assert copy.read(".git/devcontext/feedback.jsonl").count("}") == acknowledged


def test_a_read_only_git_directory(is_inside, project, tmp_path):
    if not is_inside:
        return
    commands, refused = furnish(project), set()
    writes = WRITES if IS_LONG else ("add-local", "stage", "approve", "approve-local", "move-to-project", "reindex")
    with Victims() as victims:
        for write in writes:
            expected = Expectation(project, tmp_path / "copy", victims, commands[write])
            copy = copy_of(project, tmp_path / "copy")
            with read_only(copy.root / ".git"):
                ended = victims.run(copy.root, expected.command)
                assert_done_or_refused(expected, copy, ended)
            refused.update([write] * ended.code)
            expected.assert_recovers(copy)
    # Only these two must remove a file that lies in the git directory.
    assert refused == {"approve-local", "move-to-project"}
    report("read-only git directory", commands_done=len(writes) - len(refused), refused_cleanly=len(refused))


def test_a_kill_in_a_move_between_file_systems(is_inside, project, tmp_path):
    """No rename can do this move, so the memory may be in both scopes until the next write, of any kind."""
    if not is_inside:
        return
    command, disk = furnish(project)["move-to-user"], small_disk(tmp_path / "disk")
    with Victims() as victims:
        for step in itertools.count(1):
            copy = copy_of(project, tmp_path / "copy")
            os.environ["DEVCONTEXT_HOME"] = str(disk / str(step))
            ended = victims.run(copy.root, command, step=step, spare=CACHE)
            copy.run("check")
            assert any(title == "Keep the guard" for title, *_ in answers(copy))
            copy.run("add", "knowledge", "Life goes on", "-c", text("Life goes on"))
            (scope,) = (scope for title, scope, _ in answers(copy) if title == "Keep the guard")
            assert_sound(copy)
            if not ended.was_killed:
                break
    assert (ended.code, scope) == (0, "user")
    report("move between file systems", kills_survived=step - 1)
