"""The command line."""

import sys


def main() -> None:
    # Hooks run on every edit, and loading click would be a third of their time.
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and not sys.argv[2].startswith("-"):
        from devcontext.hooks import run

        return run(sys.argv[2])

    from devcontext.cli.app import start

    return start()
