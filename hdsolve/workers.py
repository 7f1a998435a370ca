"""Where independent jobs run: on this machine's cores, on a Dask cluster, or on the caller's executor."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from hdsolve.errors import InputError, require_count

MAX_WORKERS = 4096
_CONNECT_SECONDS = 10


class Pool(NamedTuple):
    """An executor and how many jobs to keep in it.

    Jobs of a `local` pool are threads: they share memory and see a budget's flag. Other jobs must be picklable
    functions of their arguments alone, and short, because nothing can stop them.
    """

    executor: Executor
    size: int
    local: bool
    client: Any = None

    def share(self, data: object) -> Any:
        """A stand-in for a large argument of many jobs, so that a cluster receives it once."""
        return data if self.client is None else self.client.submit(_identity, data, pure=False)


def _identity(data: object) -> object:
    return data


def worker_count(workers: int | None) -> int:
    """The number of workers asked for; all cores by default."""
    if workers is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require_count("--workers", workers)
    if workers > MAX_WORKERS:
        raise InputError(f"--workers is {workers}; the limit is {MAX_WORKERS}")
    return workers


@contextmanager
def open_pool(
    workers: int | None = None, scheduler: str | None = None, executor: Executor | None = None
) -> Iterator[Pool]:
    """The pool that the options `workers`, `scheduler` and `executor` ask for."""
    size = worker_count(workers)
    if scheduler is not None and executor is not None:
        raise InputError("give a scheduler or an executor, not both")
    if executor is not None:
        yield Pool(executor, size, local=False)
    elif scheduler is not None:
        with _connect(scheduler) as client:
            size = workers or max(1, sum(client.nthreads().values()))
            yield Pool(client.get_executor(pure=False), size, False, client)
    else:
        with ThreadPoolExecutor(size) as threads:
            yield Pool(threads, size, local=True)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask; install it with: pip install 'hdsolve[cluster]'") from error
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address!r}; start one with: dask scheduler"
        ) from error
