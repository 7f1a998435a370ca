"""What is proved about the least depth, and how a task's depths translate into the search's."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.plan import Strategy
from hdsolve.model.replay import row_depths
from hdsolve.runtime.spool import ProofLostError, Spool
from hdsolve.trees.task import Solved, Task

# Knuth's multiplicative hash, which scatters the rows.
_GOLDEN_RATIO = 0x9E3779B1


class DepthRoot:
    """The root of the search, which asks the table's own queries and no guess.

    Attributes:
        rows: shuffled, so that the first rows of any set are a fair sample of it.
        opening: the task's first query as a plan, if it is a guess. That row is not among `rows`.
        forced: the task's first query, if it is not a guess.
        guesses: what a tree's depth has more than the search's: the opening and the last guess.
    """

    def __init__(self, task: Task) -> None:
        problem = task.problem
        self.rows = np.argsort(np.arange(problem.rows) * _GOLDEN_RATIO % 2**32).astype(np.int32)
        self.opening: list[int] = []
        self.forced = task.first
        if task.first is not None and problem.is_guess(task.first):
            self.rows = self.rows[self.rows != task.first - problem.queries]
            self.opening = [task.first]
            self.forced = None
        self.guesses = len(self.opening)
        if problem.rules.has_guesses and len(self.rows) > 0:
            self.guesses += 1


class DepthBounds:
    """`upper` is the depth of `plan`, which may break the task's cap. `evidence` proves `lower`.

    `loss` says why there is no evidence, if the temporary folder could not hold it.
    """

    def __init__(self, task: Task, root: DepthRoot, strategy: Strategy) -> None:
        self._task = task
        self.plan = strategy.plan
        self.upper = strategy.depth
        self.lower = _depth_without_evidence(task, root)
        self.evidence = Spool()
        self.loss: str | None = None

    @property
    def highest(self) -> int:
        """The greatest depth still worth deciding."""
        if self._task.max_depth is None:
            return self.upper - 1
        return min(self.upper - 1, self._task.max_depth)

    @property
    def is_open(self) -> bool:
        return self.lower <= self.highest

    @property
    def plan_meets_cap(self) -> bool:
        return self._task.max_depth is None or self.upper <= self._task.max_depth

    def offer(self, plan: Array) -> None:
        """Take a plan, unless it is deeper than the one in hand."""
        depth = int(row_depths(self._task.problem, plan).max())
        if depth <= self.upper:
            self.plan = plan
            self.upper = depth

    def evidence_chunks(self) -> Iterator[bytes]:
        if self.loss is not None:
            raise ProofLostError(self.loss)
        yield from self.evidence.chunks()

    def solved(self) -> Solved:
        if self.plan_meets_cap:
            return Solved(lower=Fraction(self.lower), upper=Fraction(self.upper), plan=self.plan)
        if self.is_open:
            return Solved(lower=Fraction(self.lower), upper=None, plan=None)
        return Solved(lower=None, upper=None, plan=None)


def _depth_without_evidence(task: Task, root: DepthRoot) -> int:
    """The lower bound that the checker grants with no lemma."""
    if task.problem.rules.has_guesses:
        return root.guesses if root.forced is None else root.guesses + 1
    return 0 if task.problem.is_done(root.rows) else 1
