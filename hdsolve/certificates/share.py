"""One share of a check, in a child process: python share.py CERTIFICATE SHARE SHARES MAX_BYTES

It runs the checker, but only for as long as its standard input is open. The parent holds the other end of
that pipe, and the system closes it however the parent ends, so no share outlives its parent.
"""

import os
import sys
import threading
from pathlib import Path


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(2)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The parent may have found the package by a path of its own.
    sys.path.insert(0, str(Path(__file__).parents[2]))
    from hdsolve.certificates import checker
    from hdsolve.certificates.quick.reader import QuickReader

    sys.exit(checker.main(sys.argv[1:], QuickReader))
