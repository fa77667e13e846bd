"""On PYTHONPATH, this makes every Python process note each touch of the folder PROOF_OUTSIDE in PROOF_LOG."""

import os
import sys

_OUTSIDE, _LOG = os.environ["PROOF_OUTSIDE"], os.environ["PROOF_LOG"]


def _audit(event, args):
    if event in ("open", "os.listdir", "os.scandir", "sqlite3.connect") and isinstance(
        args[0], str | bytes | os.PathLike
    ):
        path = os.fsdecode(args[0]).removeprefix("file:")
        # `rmtree` names each folder relative to an open one, which the event does not give.
        if sys._getframe(1).f_code.co_name.startswith("_rmtree"):
            return
        if "\0" not in path and os.path.realpath(path).startswith(_OUTSIDE):
            with open(_LOG, "a") as log:
                print(event, path, "by", sys._getframe(1).f_code.co_filename, sys.argv[1:], file=log)


sys.addaudithook(_audit)
