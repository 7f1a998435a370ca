"""`python -m hdsolve` is the `hdsolve` command."""

import sys

from hdsolve.cli.main import launch

sys.exit(launch())
