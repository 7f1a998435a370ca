"""The run that a solving command opens from its `RunOptions`."""

from dataclasses import dataclass, field
from typing import TypeVar

from hdsolve.model.errors import OutputError
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.disks import DiskWatch
from hdsolve.runtime.options import RunOptions as RunOptions
from hdsolve.runtime.outputs import Outputs
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.workers import Workers

Result = TypeVar("Result")


@dataclass(frozen=True)
class Run:
    """What a solver is given besides its problem. By default: no limit, one core, and nothing kept."""

    budget: Budget = field(default_factory=Budget)
    workers: Workers = field(default_factory=Workers)
    proof: Proof | None = None
    checkpoint: Checkpoint | None = None
    disks: DiskWatch | None = None
    outputs: Outputs = field(default_factory=Outputs)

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
