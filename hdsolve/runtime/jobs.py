"""A queue of jobs that outlives its workers: a job that is lost elsewhere is done again here."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import Any, Generic, NamedTuple, TypeVar

from hdsolve.model.errors import InputError
from hdsolve.runtime.budget import POLL_SECONDS
from hdsolve.runtime.remote import Remote
from hdsolve.runtime.workers import Workers

Ticket = TypeVar("Ticket")


class Shared:
    """A large argument of many jobs, which a cluster receives once. A job sees `value` itself."""

    def __init__(self, value: object) -> None:
        self.value = value
        self._stand_in: Any = None

    def stand_in(self, remote: Remote) -> Any:
        if self._stand_in is None:
            self._stand_in = remote.share(self.value)
        return self._stand_in


class _Job(NamedTuple):
    ticket: Any
    function: Callable[..., Any]
    arguments: tuple[object, ...]
    is_remote: bool


class JobQueue(Generic[Ticket]):
    """Jobs in flight. Each is a short call of a module's function, and comes back with the caller's ticket.

    With `redo_lost` false, a lost job comes back with the result None instead of being done again.
    """

    def __init__(self, workers: Workers, *, redo_lost: bool = True) -> None:
        self._workers = workers
        self._redo_lost = redo_lost
        self._jobs: dict[Future[Any], _Job] = {}

    def __len__(self) -> int:
        return len(self._jobs)

    @property
    def tickets(self) -> list[Ticket]:
        return [job.ticket for job in self._jobs.values()]

    def submit(self, ticket: Ticket, function: Callable[..., Any], *arguments: object) -> None:
        """Start a job, elsewhere if there are workers there."""
        remote = self._workers.remote
        if remote is None:
            self.submit_here(ticket, function, *arguments)
            return
        try:
            sent = [each.stand_in(remote) if isinstance(each, Shared) else each for each in arguments]
            future = remote.submit(function, *sent)
        except Exception as error:
            future = Future()
            future.set_exception(error)
        self._jobs[future] = _Job(ticket, function, arguments, is_remote=True)

    def submit_here(self, ticket: Ticket, function: Callable[..., Any], *arguments: object) -> None:
        """Start a job that shares this process's memory. On one core it runs at once, on the caller's thread."""
        values = [each.value if isinstance(each, Shared) else each for each in arguments]
        if self._workers.cores > 1:
            future = self._workers.threads.submit(function, *values)
        else:
            future = Future()
            future.set_result(function(*values))
        self._jobs[future] = _Job(ticket, function, arguments, is_remote=False)

    def collect(self, patience: float = POLL_SECONDS) -> list[tuple[Ticket, Any]]:
        """The jobs that have ended, with their results, after waiting up to `patience` seconds for one."""
        if patience and not any(future.done() for future in self._jobs):
            wait(self._jobs, patience, FIRST_COMPLETED)
        is_cut_off = self._workers.remote is None
        ended = []
        for future, job in list(self._jobs.items()):
            if not future.done() and not (job.is_remote and is_cut_off):
                continue
            del self._jobs[future]
            if not job.is_remote or self._came_back(future):
                ended.append((job.ticket, future.result()))
            elif self._redo_lost:
                self.submit_here(job.ticket, job.function, *job.arguments)
            else:
                ended.append((job.ticket, None))
        return ended

    def _came_back(self, future: Future[Any]) -> bool:
        """Whether a remote job has a result, or an InputError, which would be the same here."""
        if not future.done():
            future.cancel()
            return False
        error = CancelledError() if future.cancelled() else future.exception()
        if error is None or isinstance(error, InputError):
            self._workers.note_success()
            return True
        self._workers.note_failure(error)
        return False

    def wait_here(self) -> None:
        """Wait for the jobs on this machine's threads. Remote ones may take long, or never end."""
        wait([future for future, job in self._jobs.items() if not job.is_remote])

    def cancel(self) -> None:
        """Forget every job. Those that have not begun never will."""
        for future in self._jobs:
            future.cancel()
        self._jobs.clear()

    def close(self) -> None:
        """Cancel every job, and wait for those that have begun on this machine, so that none outlives its search."""
        begun_here = [
            future for future, job in self._jobs.items() if not future.cancel() and not job.is_remote
        ]
        self._jobs.clear()
        wait(begun_here)
