"""From the options that the solving functions share to a run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from hdsolve.certificates.writer import open_certificate
from hdsolve.model.setting import PLAIN, Setting
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.disks import DiskWatch
from hdsolve.runtime.outputs import Outputs
from hdsolve.runtime.pieces import shared_store
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.runtime.workers import open_workers


@contextmanager
def open_run(
    table: Table, options: RunOptions, question: Mapping[str, object] | None = None, setting: Setting = PLAIN
) -> Iterator[Run]:
    """A run on `table`, the whole one of a problem with a `setting`.

    End the block with `return run.finish(result)`, which writes its files.
    `question` holds the options that decide the answer, which a checkpoint must match.
    """
    checkpoint = None
    if options.checkpoint is not None:
        is_proving = options.certificate is not None
        asked = {**(question or {}), "certificate": is_proving}
        if setting != PLAIN:
            asked |= {"costs": setting.costs, "guess_cost": setting.guess_cost, "given": setting.given}
        checkpoint = Checkpoint(options.checkpoint, table, asked)
    with (
        open_workers(options.workers, options.scheduler, options.executor) as workers,
        Budget(options.time_limit, options.progress) as budget,
        Outputs(table._origin.path) as outputs,
        shared_store() as store,
    ):
        proof = None
        if options.certificate is not None:
            proof = open_certificate(outputs.open(options.certificate), table, setting)
        disks = DiskWatch(store, budget, options.certificate, options.checkpoint)
        yield Run(
            budget=budget, workers=workers, proof=proof, checkpoint=checkpoint, disks=disks, outputs=outputs
        )
