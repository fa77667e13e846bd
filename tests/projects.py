"""A repository with a memory, and the ways that users reach it: the library, the command, and an MCP client."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cached_property, partial
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from repos import Repo

from devcontext import Memory
from devcontext.cli.app import app

COMMAND = [sys.executable, "-m", "devcontext"]
WEBHOOK = "def handle_event(event, seen):\n    if event.id in seen:\n        return None\n    return charge(event)\n"


class Done(NamedTuple):
    code: int
    out: str
    err: str


class Project(Repo):
    @cached_property
    def memory(self):
        return Memory(self.root)

    def run(self, *args, stdin="", code=0):
        """Run a command in this process, which is quick. A traceback fails the test."""
        done = CliRunner().invoke(app, ["-C", str(self.root), *map(str, args)], input=stdin, catch_exceptions=False)
        assert code is None or done.exit_code == code, done.output
        return Done(done.exit_code, done.stdout, done.stderr)

    def spawn(self, *args, stdin="", code=0, env=None, cwd="."):
        """Run a command as its own process."""
        done = subprocess.run(
            [*COMMAND, *map(str, args)],
            cwd=self.root / cwd,
            env=os.environ | (env or {}),
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            timeout=120,
        )
        result = Done(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert "Traceback" not in result.err and code in (None, result.code), result
        return result

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).out)

    def titles(self, question, **filters):
        return [entry.title for entry in self.memory.ask(question, **filters)]

    def waiting(self):
        return [entry.title for entry in self.memory.candidates()]

    @contextmanager
    def agent(self, name="test-agent", *args, **options):
        """The SDK's client, talking to a real server over stdio."""
        from mcp import Client, StdioServerParameters
        from mcp.types import Implementation

        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "mcp", *args], cwd=self.root, env=dict(os.environ)
        )
        client = Client(server, client_info=Implementation(name=name, version="1"), **options)
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as connected:
            yield Agent(portal, connected)


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def raw(self, tool, /, **arguments):
        return self.portal.call(partial(self.client.call_tool, tool, arguments))

    def call(self, tool, /, **arguments):
        result = self.raw(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def refused(self, tool, /, **arguments):
        result = self.raw(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text
