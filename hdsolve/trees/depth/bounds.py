"""What is proved about the least worst case, in units of cost, and how a task's terms translate into the search's."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.evaluation import evaluate
from hdsolve.model.problem import Problem
from hdsolve.runtime.pieces import Piece, ProofLostError
from hdsolve.runtime.spool import Spool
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
        guess_costs: what those cost.
        outside_costs: that and the cost of `forced`, none of which a bound on one block of it counts.
        cap: the depth that the search may reach, if that is not just a bound on its cost; else None.
    """

    def __init__(self, task: Task) -> None:
        problem = task.problem
        self.rows = self.in_order(np.arange(problem.rows))
        self.opening: list[int] = []
        self.forced = task.first
        if task.first is not None and problem.is_guess(task.first):
            self.rows = self.rows[self.rows != task.first - problem.queries]
            self.opening = [task.first]
            self.forced = None
        self.guesses = len(self.opening)
        if problem.rules.has_guesses and len(self.rows) > 0:
            self.guesses += 1
        self.guess_costs = self.guesses * int(problem.costs[-1])
        self.outside_costs = self.guess_costs + (
            0 if self.forced is None else int(problem.costs[self.forced])
        )
        self.cap = None
        # A path removes a row with each query but a forced one, so a higher cap never binds.
        if task.max_depth is not None and task.max_depth <= problem.rows and not problem.rules.unit_cost:
            self.cap = task.max_depth - self.guesses

    def largest_block(self, problem: Problem, rows: Array) -> Array:
        """The most of these rows that the task's first query, if it has one, leaves together."""
        rows = rows[np.isin(rows, self.rows)]
        if self.forced is None:
            return rows
        return max(problem.split(self.forced, rows), key=len, default=rows[:0])

    @staticmethod
    def in_order(rows: Array) -> Array:
        """These rows in the order that every set of the search has."""
        return rows[np.argsort(rows * _GOLDEN_RATIO % 2**32)].astype(np.int32)


class DepthBounds:
    """`upper` is the worst case of `plan`, which may break the task's cap. `evidence` proves `lower`.

    `loss` says why there is no evidence, if no disk could hold it.
    """

    def __init__(self, task: Task, root: DepthRoot, plans: Sequence[Array], wants_proof: bool) -> None:
        self._wants_proof = wants_proof
        self._task = task
        self.plan = plans[0]
        self.plan_meets_cap, self.upper = self._measure(self.plan)
        for plan in plans[1:]:
            self.offer(plan)
        least_depth, self.lower = _least_without_evidence(task, root)
        # The most that a tree within the cap can cost.
        self._ceiling = (task.max_depth or 0) * int(task.problem.costs.max())
        if task.max_depth is not None and task.max_depth < least_depth:
            self._ceiling = 0
        self.evidence = Spool()
        self.loss: str | None = None

    @property
    def highest(self) -> int:
        """The greatest worst case still worth deciding."""
        return self.upper - 1 if self.plan_meets_cap else self._ceiling

    @property
    def is_open(self) -> bool:
        return self.lower <= self.highest

    def _measure(self, plan: Array) -> tuple[bool, int]:
        """Whether a plan meets the cap, and its worst case."""
        costs = evaluate(self._task.problem, plan)
        cap = self._task.max_depth
        return cap is None or int(costs.worst_depths.max()) <= cap, int(costs.worst_costs.max())

    def offer(self, plan: Array) -> None:
        """Take a plan, unless the one in hand is better. Meeting the cap counts first."""
        meets_cap, worst_case = self._measure(plan)
        if (meets_cap, -worst_case) >= (self.plan_meets_cap, -self.upper):
            self.plan = plan
            self.plan_meets_cap = meets_cap
            self.upper = worst_case

    def raise_lower(self, lower: int, evidence: Iterable[bytes | Piece]) -> None:
        """Take a bound, with steps that prove it on their own. They are read only if a proof is wanted."""
        if lower <= self.lower:
            return
        self.lower = min(lower, self.highest + 1)
        if self.is_proving:
            self.evidence = Spool(evidence)

    @property
    def is_proving(self) -> bool:
        return self._wants_proof and self.loss is None

    def evidence_pieces(self) -> Iterator[Piece]:
        if self.loss is not None:
            raise ProofLostError(self.loss)
        yield from self.evidence.pieces()

    def solved(self) -> Solved:
        unit = self._task.problem.cost_unit
        if self.plan_meets_cap:
            return Solved(lower=self.lower * unit, upper=self.upper * unit, plan=self.plan)
        if self.is_open:
            return Solved(lower=self.lower * unit, upper=None, plan=None)
        return Solved(lower=None, upper=None, plan=None)


def _least_without_evidence(task: Task, root: DepthRoot) -> tuple[int, int]:
    """The depth and the cost that the checker grants with no lemma."""
    problem = task.problem
    if not problem.rules.has_guesses and problem.is_done(root.rows):
        return 0, 0
    if root.forced is not None:
        return root.guesses + 1, root.guess_costs + int(problem.costs[root.forced])
    if problem.rules.has_guesses:
        return root.guesses, root.guess_costs
    return 1, int(problem.costs.min())
