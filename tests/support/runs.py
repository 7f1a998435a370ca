"""Pieces of a run, for tests that call a solver directly."""

from contextlib import closing, contextmanager

from hdsolve.api.running import open_run
from hdsolve.certificates import checker
from hdsolve.model.setting import PLAIN
from hdsolve.runtime.checkpoint import Saved
from hdsolve.runtime.checkpoint_file import CheckpointFile
from hdsolve.runtime.run import RunOptions


@contextmanager
def certificate_file(path, table, setting=PLAIN):
    """A proof about `table` that appears at `path` when the block ends."""
    with open_run(table, RunOptions(certificate=path, workers=1), setting=setting) as run:
        yield run.proof
        run.finish(None)


def saved_in(path):
    """What a checkpoint holds, whatever its table and options."""
    with closing(CheckpointFile.open(path)) as file:
        return Saved(file.read_index())


def stated_table(table, folder, setting=PLAIN):
    """A table as the checker reads it from a certificate."""
    with certificate_file(folder / "frame", table, setting):
        pass
    with (folder / "frame").open("rb") as stream:
        steps = checker.StepReader(stream, 0, 1, checker.MAX_BYTES)
        (version,) = steps.expect(checker.FORMAT, 1)
        return checker.StatedTable(steps, version)
