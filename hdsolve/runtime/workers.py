"""Where jobs run: on this machine's cores, or elsewhere for as long as that works."""

import logging
import os
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from functools import cached_property
from typing import Self

from hdsolve.model.errors import InputError, option, require_count
from hdsolve.runtime.remote import DaskCluster, OtherCodeError, Remote

MAX_WORKERS = 4096
_FAILURES_IN_A_ROW = 3

_log = logging.getLogger("hdsolve")


class Workers:
    """This machine's threads, and the remote workers that take their place while there are any."""

    def __init__(self, cores: int = 1, remote: Remote | None = None) -> None:
        self.cores = cores
        self._remote = remote
        self._given_up = False
        self._failures = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "threads" in vars(self):
            self.threads.shutdown(cancel_futures=True)
        if self._remote is not None:
            self._remote.close()

    @cached_property
    def threads(self) -> Executor:
        return ThreadPoolExecutor(self.cores)

    @property
    def remote(self) -> Remote | None:
        """The workers elsewhere, if jobs should go to them just now."""
        if self._remote is None or self._given_up:
            return None
        if (loss := self._remote.loss()) is not None:
            self._give_up(loss)
            return None
        return self._remote if self._remote.size() else None

    @property
    def size(self) -> int:
        """How many jobs can run at once just now."""
        remote = self.remote
        return self.cores if remote is None else max(1, remote.size())

    def note_success(self) -> None:
        self._failures = 0

    def note_failure(self, error: BaseException) -> None:
        """A remote job was lost. One loss is bad luck, but a few in a row mean that the rest will follow."""
        if self.remote is None:
            return
        self._failures += 1
        if isinstance(error, OtherCodeError):
            self._give_up(str(error))
        elif isinstance(error, BrokenExecutor) or self._failures == _FAILURES_IN_A_ROW:
            self._give_up(f"they keep failing, most lately with {error!r:.200}")
        else:
            _log.warning(f"A worker failed ({error!r:.200}); the run goes on.")

    def _give_up(self, reason: str) -> None:
        self._given_up = True
        _log.warning(f"The run goes on without its remote workers: {reason}.")


def worker_count(workers: int | None) -> int:
    """The number of workers asked for; all cores by default."""
    if workers is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require_count(option("workers"), workers)
    if workers > MAX_WORKERS:
        raise InputError(f"{option('workers')} is {workers}; the limit is {MAX_WORKERS}")
    return int(workers)


def open_workers(
    workers: int | None = None, scheduler: str | None = None, executor: Executor | None = None
) -> Workers:
    """The workers that these three options ask for."""
    count = worker_count(workers)
    if scheduler is not None and executor is not None:
        raise InputError("give a scheduler or an executor, not both")
    cores_here = min(count, worker_count(None))
    if executor is not None:
        return Workers(cores_here, Remote(executor, count))
    if scheduler is not None:
        return Workers(cores_here, DaskCluster(scheduler, workers))
    return Workers(count)
