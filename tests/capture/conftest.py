import pytest
from chat_server import model  # noqa: F401


@pytest.fixture(autouse=True)
def _no_real_agents(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
