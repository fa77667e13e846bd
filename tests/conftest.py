import os

import pytest
from repos import Repo


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty home, so that no real setting or memory is read or written."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "DEVCONTEXT_", "GITHUB_")) or name in ("EDITOR", "VISUAL", "NO_COLOR"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (folder / ".gitconfig").write_text(
        "[user]\nname = reviewer\nemail = reviewer@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
    )
    return folder


@pytest.fixture
def git_repo(tmp_path):
    """An empty git repository without a memory."""
    return Repo.create(tmp_path / "shop")
