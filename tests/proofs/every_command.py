"""Runs a list of commands in one process, from the current folder, and prints each with its exit code and output."""

import json
import sys
import traceback

from click.testing import CliRunner

from devcontext.cli.app import app

if __name__ == "__main__":
    results = []
    for args, stdin in json.load(sys.stdin):
        done = CliRunner().invoke(app, args, input=stdin)
        is_crash = done.exception and not isinstance(done.exception, SystemExit)
        crash = "".join(traceback.format_exception(done.exception)) if is_crash else ""
        results.append(([each[:80] for each in args[:8]], done.exit_code, done.output + crash))
    json.dump(results, sys.stdout)
