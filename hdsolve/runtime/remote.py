"""Workers in other processes: the caller's executor, or a Dask cluster."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Any

from hdsolve._jit.sources import package_digest
from hdsolve.model.errors import InputError, option

_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 0.5
_CENSUS_SECONDS = 0.25
_SILENT_SECONDS = 60.0
_SAME_CODE = "install the same hdsolve on every machine"

_log = logging.getLogger("hdsolve")


class OtherCodeError(Exception):
    """A worker was given a job by another version of hdsolve, and did not do it."""


class Remote:
    """The caller's executor. Nothing can stop its jobs, so they must be short, and picklable."""

    def __init__(self, executor: Executor, size: int) -> None:
        self._executor = executor
        self._size = size

    def size(self) -> int:
        """How many jobs can run at once just now."""
        return self._size

    def loss(self) -> str | None:
        """Why no job will ever come back, if that is known."""
        return None

    def share(self, data: object) -> Any:
        """What to pass to jobs in place of a large argument that many of them have."""
        return data

    def submit(self, function: Callable[..., Any], *arguments: object) -> Future[Any]:
        return self._executor.submit(_run_if_same_code, package_digest(), function, *arguments)

    def close(self) -> None:
        """The executor is the caller's to shut down."""


def _run_if_same_code(digest: str, function: Callable[..., Any], *arguments: object) -> Any:
    if digest != package_digest():
        raise OtherCodeError(f"a worker has other hdsolve code than this machine; {_SAME_CODE}")
    return function(*arguments)


class DaskCluster(Remote):
    """A cluster, whose workers may come and go. `size` fixes the number of jobs, if it is given."""

    def __init__(self, address: str, size: int | None) -> None:
        self._address = address
        self._client = _connect(address)
        self._closed = threading.Event()
        super().__init__(self._client.get_executor(pure=False), size or 0)
        try:
            self._require_same_code()
            self._count_threads()
        except BaseException:
            self.close()
            raise
        self._is_empty = False
        # Asking a scheduler that has died can block, so the search itself never asks.
        threading.Thread(target=self._keep_counting, name="hdsolve census", daemon=True).start()

    def _require_same_code(self) -> None:
        try:
            digests = self._client.run(package_digest)
        except Exception as error:
            raise InputError(
                f"a worker of {self._address} lacks this version of hdsolve ({error!r}); {_SAME_CODE}"
            ) from error
        for worker, digest in digests.items():
            if digest != package_digest():
                raise InputError(
                    f"the worker {worker} has other hdsolve code than this machine; {_SAME_CODE}"
                )

    def _count_threads(self) -> None:
        self._threads: int = sum(self._client.nthreads().values())
        self._heard_at = time.monotonic()

    def _keep_counting(self) -> None:
        while not self._closed.wait(_CENSUS_SECONDS) and self._client.status == "running":
            with suppress(Exception):
                self._count_threads()

    def size(self) -> int:
        threads = self._threads
        if threads == 0 and not self._is_empty:
            _log.warning(f"No worker is connected to {self._address}; this machine works until one joins.")
        if threads > 0 and self._is_empty:
            _log.info(f"Workers have joined {self._address}.")
        self._is_empty = threads == 0
        return 0 if self._is_empty else self._size or threads

    def loss(self) -> str | None:
        if self._client.status != "running" or time.monotonic() - self._heard_at > _SILENT_SECONDS:
            return f"the Dask scheduler at {self._address} does not answer"
        return None

    def share(self, data: object) -> Any:
        """A task and not scattered data, so that the cluster can make it again if its worker dies."""
        return self._client.submit(_identity, data, pure=False)

    def close(self) -> None:
        self._closed.set()
        with suppress(Exception):
            self._client.close(timeout=_CLOSE_SECONDS)


def _identity(data: object) -> object:
    return data


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            f"{option('scheduler')} needs Dask; install it with: pip install 'hdsolve[cluster]'"
        ) from error
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address!r}; start one with: dask scheduler"
        ) from error
