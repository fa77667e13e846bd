"""On PYTHONPATH, this makes every Python process note each touch of the folder PROOF_OUTSIDE in PROOF_LOG."""

import os
import sys

_OUTSIDE, _LOG = os.environ["PROOF_OUTSIDE"], os.environ["PROOF_LOG"]
_EVENTS = ("open", "os.listdir", "os.scandir", "sqlite3.connect")


def _audit(event, args):
    if event in _EVENTS and isinstance(args[0], str | bytes | os.PathLike):
        path = os.fsdecode(args[0]).removeprefix("file:")
        if "\0" not in path and os.path.realpath(path).startswith(_OUTSIDE):
            caller = sys._getframe(1).f_code
            # `rmtree` names each folder relative to an open one, which the event does not give.
            if not caller.co_name.startswith("_rmtree"):
                with open(_LOG, "a") as log:
                    print(event, path, "by", caller.co_filename, file=log)


sys.addaudithook(_audit)
