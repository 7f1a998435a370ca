"""Pieces of a run, for tests that call a solver directly."""

from contextlib import contextmanager

from hdsolve.api.running import open_run
from hdsolve.runtime.run import RunOptions


@contextmanager
def certificate_file(path, table):
    """A proof about `table` that appears at `path` when the block ends."""
    with open_run(table, RunOptions(certificate=path, workers=1)) as run:
        yield run.proof
        run.finish(None)
