"""The command that lists work sessions."""

from typing import Any

import click

from devcontext.cli import console, options
from devcontext.cli.listing import paging, show_page
from devcontext.render.safety import line


@click.command()
@click.option("--close", "closed", metavar="ID", help="Close an open or interrupted session without a summary.")
@paging
def sessions(closed: str | None, as_json: bool, **filters: Any) -> None:
    """List work sessions: open and interrupted ones, summaries that wait for review, then approved ones.

    \b
    Example:
      devcontext sessions --status interrupted
      devcontext sessions --close sess-7k3m9q2x
    """
    if closed is None:
        return show_page(options.memory().sessions.listing(**filters), filters["offset"], as_json)
    work = options.memory().sessions.close(closed)
    result = {"id": work.id, "title": work.intent, "status": "closed"}
    return console.report(as_json, result, f"Closed [{work.id}] {line(work.intent)}")
