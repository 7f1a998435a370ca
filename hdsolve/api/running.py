"""From the options that the solving functions share to a run."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager

from hdsolve.budget import Budget, Progress
from hdsolve.certificates.writer import certificate_file
from hdsolve.checkpoint import Checkpoint
from hdsolve.files import PathLike
from hdsolve.run import Run
from hdsolve.table import Table
from hdsolve.workers import open_pool


@contextmanager
def open_run(
    table: Table,
    question: Mapping[str, object],
    *,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    certificate: PathLike | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> Iterator[Run]:
    """A run on `table`. `question` holds the options that decide the answer, which a checkpoint must match."""
    saved = None
    if checkpoint is not None:
        saved = Checkpoint(checkpoint, table, {**question, "certificate": certificate is not None})
    with (
        open_pool(workers, scheduler, executor) as pool,
        Budget(time_limit, progress) as budget,
        certificate_file(certificate, table) as proof,
    ):
        yield Run(budget, pool, proof, saved)
