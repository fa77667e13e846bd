"""Every agent that we can connect. Paths in braces are the user's (see `places.user_path`)."""

from collections.abc import Callable
from typing import NamedTuple

from devcontext.agents import guards, hooking, servers
from devcontext.agents.edits import Edit
from devcontext.agents.places import Target

SERVER, HOOKS, RULES, INSTRUCTIONS = "server", "hooks", "deny rules", "instructions"
FALLBACK = "pointer to CLAUDE.md"


class Spot(NamedTuple):
    """The files that can hold one part, at each level. Of several, the first that exists is used, else the last."""

    edit: Callable[[Target], Edit]
    project: str
    user: str


class Agent(NamedTuple):
    """`signs` are files that show it is in use. `reads` are its instruction files, chosen as a Spot's are."""

    title: str
    program: str
    signs: str
    reads: str
    next_step: str
    server: Spot
    hooks: Spot | None = None
    rules: Spot | None = None
    next_with_hooks: str = ""

    def spots(self) -> dict[str, Spot]:
        found = {SERVER: self.server, HOOKS: self.hooks, RULES: self.rules}
        return {part: spot for part, spot in found.items() if spot}


_OPENCODE = "opencode.jsonc opencode.json", "{config}/opencode/opencode.jsonc {config}/opencode/opencode.json"

AGENTS = {
    "claude-code": Agent(
        "Claude Code",
        program="claude",
        signs=".claude CLAUDE.md .mcp.json {claude}",
        reads=".claude/rules/devcontext.md CLAUDE.md .claude/CLAUDE.md AGENTS.md",
        next_step="Start it, and approve the devcontext server if it asks.",
        server=Spot(servers.claude_code, ".mcp.json", "{claude_state}/.claude.json"),
        hooks=Spot(hooking.claude_code, ".claude/settings.json", "{claude}/settings.json"),
        rules=Spot(guards.claude_code, ".claude/settings.json", "{claude}/settings.json"),
        next_with_hooks="It loads a project's hooks only when started in the top folder.",
    ),
    "codex": Agent(
        "Codex",
        program="codex",
        signs=".codex {codex}",
        reads="AGENTS.override.md AGENTS.md",
        next_step="Start it, and trust this project when it asks.",
        server=Spot(servers.codex, ".codex/config.toml", "{codex}/config.toml"),
        hooks=Spot(hooking.codex, ".codex/hooks.json", "{codex}/hooks.json"),
        rules=Spot(guards.codex, ".codex/rules/devcontext.rules", "{codex}/rules/devcontext.rules"),
        next_with_hooks="Then trust the hooks with /hooks: until you do, it skips them silently.",
    ),
    "cursor": Agent(
        "Cursor",
        program="cursor-agent",
        signs=".cursor .cursorrules {home}/.cursor",
        reads="AGENTS.md",
        next_step="Switch the devcontext server on in its MCP settings.",
        server=Spot(servers.cursor, ".cursor/mcp.json", "{home}/.cursor/mcp.json"),
        hooks=Spot(hooking.cursor, ".cursor/hooks.json", "{home}/.cursor/hooks.json"),
        rules=Spot(guards.cursor, ".cursor/cli.json", "{home}/.cursor/cli-config.json"),
        next_with_hooks="The deny rules hold in its CLI, not in the editor.",
    ),
    "opencode": Agent(
        "OpenCode",
        program="opencode",
        signs=".opencode opencode.json opencode.jsonc {config}/opencode",
        reads="AGENTS.md CLAUDE.md AGENTS.md",
        next_step="Restart it.",
        server=Spot(servers.opencode, *_OPENCODE),
        hooks=Spot(hooking.opencode, ".opencode/plugins/devcontext.js", "{config}/opencode/plugins/devcontext.js"),
        rules=Spot(guards.opencode, *_OPENCODE),
    ),
    "gemini": Agent(
        "Gemini CLI",
        program="gemini",
        signs=".gemini GEMINI.md {gemini}/settings.json",
        reads="GEMINI.md",
        next_step="Start it in the top folder, and trust the folder when it asks.",
        server=Spot(servers.gemini, ".gemini/settings.json", "{gemini}/settings.json"),
        hooks=Spot(hooking.gemini, ".gemini/settings.json", "{gemini}/settings.json"),
        rules=Spot(guards.gemini, "", "{gemini}/policies/devcontext.toml"),
    ),
    "vscode": Agent(
        "VS Code",
        program="",
        signs=".vscode/mcp.json .github/copilot-instructions.md {apps}/Code/User/globalStorage/github.copilot-chat",
        reads=".github/copilot-instructions.md",
        next_step="Run `MCP: List Servers`, start devcontext, and chat in agent mode.",
        server=Spot(servers.vscode, ".vscode/mcp.json", "{apps}/Code/User/mcp.json"),
    ),
    "windsurf": Agent(
        "Windsurf",
        program="",
        signs=".windsurf .windsurfrules .devin {home}/.codeium/windsurf {config}/devin",
        reads="AGENTS.md",
        next_step="Refresh its MCP servers. Its older agent, Cascade, reads only what --user writes.",
        server=Spot(
            servers.plain,
            ".devin/config.json",
            "{config}/devin/mcp_config.json {home}/.codeium/windsurf/mcp_config.json",
        ),
    ),
    "claude-desktop": Agent(
        "Claude Desktop",
        program="",
        signs="{apps}/Claude/claude_desktop_config.json",
        reads="",
        next_step="Quit it and open it again. To reach another repository, give its path in the chat.",
        server=Spot(servers.claude_desktop, "", "{apps}/Claude/claude_desktop_config.json"),
    ),
    "antigravity": Agent(
        "Antigravity",
        program="",
        signs=".agents/mcp_config.json .agent/rules {gemini}/antigravity",
        reads="AGENTS.md",
        next_step="Refresh its MCP servers.",
        server=Spot(servers.plain, ".agents/mcp_config.json", "{gemini}/config/mcp_config.json"),
    ),
}
