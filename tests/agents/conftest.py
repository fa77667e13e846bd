import shutil
import sys

import pytest


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """A PATH with git and devcontext and no agent, so that nothing of this machine is detected or changed."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    (folder / "devcontext").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m devcontext "$@"\n')
    (folder / "devcontext").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def files_of():
    """Every file and folder below a folder, but for git's and the memory's."""

    def read(folder):
        paths = (path for path in folder.rglob("*") if not {".git", ".devcontext", ".local"} & set(path.parts))
        return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in paths}

    return read
