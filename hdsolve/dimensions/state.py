"""What the search for one dimension has proved so far."""

from dataclasses import dataclass, field

from hdsolve._jit.kernels import Array
from hdsolve.runtime.spool import Spool


@dataclass(kw_only=True)
class DimensionState:
    """The witness of `lower` is `queries`, with the `responses` that they specify if it has any.

    `evidence` then proves that no fewer than `lower` queries do. If it `removes_all`, it proves that it takes one
    more to rule out every row.
    """

    upper: int
    lower: int = 0
    queries: list[int] = field(default_factory=list)
    responses: Array | None = None
    evidence: Spool | None = None
    removes_all: bool = False

    @property
    def is_closed(self) -> bool:
        return self.lower == self.upper
