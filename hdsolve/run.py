"""What a search is given besides its problem."""

from dataclasses import dataclass, field

from hdsolve.budget import Budget
from hdsolve.checkpoint import Checkpoint
from hdsolve.proof import Proof
from hdsolve.workers import Pool


@dataclass(frozen=True)
class Run:
    """How long to search, where, and what to keep. Without a pool the search uses one core.

    `off` names the techniques to do without, so that each can be measured and tested against its absence.
    """

    budget: Budget = field(default_factory=Budget)
    pool: Pool | None = None
    proof: Proof | None = None
    checkpoint: Checkpoint | None = None
    off: frozenset[str] = frozenset()
