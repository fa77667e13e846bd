"""How the agents differ."""

from typing import NamedTuple


class Agent(NamedTuple):
    """`client` is the name that it gives over MCP, so that one grant covers its tools and its hooks."""

    name: str
    client: str
    # Whether text given before a tool runs reaches the model. If not, it is given straight after.
    hears_before_tools: bool
    # Whether a failed command has an event of its own, so that the ordinary one means success.
    reports_failures: bool = False


AGENTS = {
    agent.name: agent
    for agent in (
        Agent("claude-code", "claude-code", hears_before_tools=True, reports_failures=True),
        Agent("codex", "codex-mcp-client", hears_before_tools=True),
        Agent("gemini", "gemini-cli-mcp-client", hears_before_tools=False),
        Agent("cursor", "cursor-vscode", hears_before_tools=False),
        Agent("opencode", "opencode", hears_before_tools=False),
    )
}
