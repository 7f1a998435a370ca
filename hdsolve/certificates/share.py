"""One share of a check, in a child process: python share.py CERTIFICATE SHARE SHARES MAX_BYTES

It runs the lone checker, but only for as long as its standard input is open. The parent holds the other end of
that pipe, and the system closes it however the parent ends, so no share outlives its parent.
"""

import os
import runpy
import sys
import threading
from pathlib import Path


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(2)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    runpy.run_path(str(Path(__file__).with_name("checker.py")), run_name="__main__")
