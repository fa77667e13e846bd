"""The `init` command."""

import click

from devcontext.cli import console, options
from devcontext.render.safety import line


@click.command()
@click.option("--local", is_flag=True, help="Keep the memory private to this clone, with no trace in the work tree.")
@options.as_json
def init(local: bool, as_json: bool) -> None:
    """Give this repository a memory. It is safe to run again.

    \b
    Example:
      devcontext init
    """
    setup = options.memory().init(local=local)
    lines = [f"Created {line(path, 1_000)}" for path in setup.created] or ["The memory is already set up."]
    if not setup.has_git:
        console.warn(["This is not a git repository. Memory works, but only git can share it or track its history."])
    console.report(as_json, setup, "\n".join(lines))
