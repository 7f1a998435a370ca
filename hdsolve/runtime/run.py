"""The options that every solving command shares, and the run that they open."""

from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TypeVar

from hdsolve.model.errors import OutputError
from hdsolve.runtime.budget import Budget, Progress
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.outputs import Outputs
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.workers import Pool, Workers

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to run a solve. None of these changes the question, or an answer that is proved."""

    time_limit: float | None = None  # Seconds after which to return the bounds reached.
    workers: int | None = None  # How many cores to use; all by default.
    scheduler: str | None = None  # The address of a Dask cluster to spread the work over.
    executor: Executor | None = None  # The caller's own executor, to do the same.
    certificate: PathLike | None = None  # Where to write a proof.
    checkpoint: PathLike | None = None  # Where to save progress, and resume from.
    progress: Progress | None = None  # Called now and then with a line that says where the solve stands.


@dataclass(frozen=True)
class Run:
    """What a solver is given besides its problem. By default: no limit, one core, and nothing kept."""

    budget: Budget = field(default_factory=Budget)
    workers: Workers = field(default_factory=Workers)
    proof: Proof | None = None
    checkpoint: Checkpoint | None = None
    outputs: Outputs = field(default_factory=Outputs)
    off: frozenset[str] = frozenset()  # OLD: goes once every solver has Parameters.

    @property
    def pool(self) -> Pool:  # OLD: goes once every solver is on the driver.
        return Pool(self.workers.threads, self.workers.cores, True)

    def finish(self, result: Result) -> Result:
        """Put the run's files in their places. If one fails, the OutputError still brings the result."""
        if self.proof is not None:
            self.proof.end()
        failures = self.outputs.commit()
        if self.checkpoint is not None and self.checkpoint.failure is not None:
            failures.append(self.checkpoint.failure)
        if failures:
            raise OutputError(failures, result)
        return result
