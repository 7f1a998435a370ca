"""What is known so far of the trees that start with each query."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.plan import checked_plan
from hdsolve.symmetry import Group
from hdsolve.trees.greedy.growing import root_set
from hdsolve.trees.greedy.survey import Surveyor
from hdsolve.trees.task import Ranking, Solved, SolvedFirst, Task

# A cost. Infinity as an upper bound means that no tree is known, and as a lower bound that none fits the cap.
Cost = Fraction | float


class _Standing(NamedTuple):
    lower: Cost = 0
    upper: Cost = math.inf
    plan: Array | None = None


_UNKNOWN = _Standing()


class Standings:
    """The *candidates* are one query of each orbit, of those that tell something. The most informative come first.

    Attributes:
        floor: no tree costs less, whatever it starts with.
    """

    def __init__(self, task: Task, count: int, group: Group) -> None:
        problem = task.problem
        orbit_sizes = np.bincount(group.query_orbits[: problem.queries])
        queries = np.flatnonzero(orbit_sizes)
        surveys = Surveyor(problem).survey(root_set(problem, task.weights), queries, "entropy")
        order = np.argsort(-surveys["gain"] / problem.costs[queries], kind="stable")
        order = order[surveys["may_remove"][order] > 0]
        self.candidates: list[int] = queries[order].tolist()
        self.floor: Cost = 0
        self._task = task
        self._count = count
        self._orbit_sizes = orbit_sizes
        self._standings = dict.fromkeys(self.candidates, _UNKNOWN)
        self._with_plans: set[int] = set()

    def lower(self, query: int) -> Cost:
        return max(self.floor, self._standings[query].lower)

    def upper(self, query: int) -> Cost:
        return self._standings[query].upper

    def raise_lower(self, query: int, lower: Cost) -> None:
        standing = self._standings[query]
        if lower > standing.lower:
            self._standings[query] = standing._replace(lower=lower)

    def offer(self, plan: Array, cost: Fraction) -> None:
        """Keep a plan if it is the best that starts with a candidate."""
        query = int(plan[0])
        if query in self._standings and cost < self.upper(query):
            self._standings[query] = self._standings[query]._replace(upper=cost, plan=plan)
            self._with_plans.add(query)

    def take_overall(self, solved: Solved) -> None:
        """Take in the bounds on the best of all trees."""
        self.floor = max(self.floor, cost_of_lower(solved.lower))
        if solved.plan is not None and solved.upper is not None:
            self.offer(solved.plan, solved.upper)

    def threshold(self) -> Cost:
        """A query that costs this much or more cannot enter the ranking."""
        if len(self._with_plans) < self._count:
            return math.inf
        return sorted(map(self.upper, self._with_plans))[self._count - 1]

    def open_queries(self) -> list[int]:
        """The candidates that are neither solved nor refuted."""
        threshold = self.threshold()
        if self.floor >= threshold:
            return []
        return [query for query in self.candidates if self.lower(query) < min(threshold, self.upper(query))]

    def ranking(self) -> Ranking:
        by_bounds = sorted(self.candidates, key=lambda query: (self.upper(query), self.lower(query)))
        others = by_bounds[self._count :]
        return Ranking(
            leaders=tuple(map(self._solved_first, by_bounds[: self._count])),
            other_count=int(self._orbit_sizes[others].sum()),
            other_lower=_finite(min(map(self.lower, others), default=math.inf)),
        )

    def _solved_first(self, query: int) -> SolvedFirst:
        return SolvedFirst(
            query=query,
            images=int(self._orbit_sizes[query]) - 1,
            lower=_finite(self.lower(query)),
            upper=_finite(self.upper(query)),
            plan=self._standings[query].plan,
        )

    def progress(self) -> str:
        settled = len(self.candidates) - len(self.open_queries())
        return f"{settled} of {len(self.candidates)} first queries settled"

    def to_json(self) -> list[Any]:
        """Each candidate of which something is known, for `restore`."""
        return [
            [query, *solved_json(Solved(_finite(each.lower), _finite(each.upper), each.plan))]
            for query, each in self._standings.items()
            if each is not _UNKNOWN
        ]

    def restore(self, saved: list[Any]) -> None:
        """A larger group may have been found since, and some of the saved queries are then no candidates."""
        for query, *bounds in saved:
            solved = solved_from_json(self._task, bounds)
            if query not in self._standings:
                continue
            self.raise_lower(query, cost_of_lower(solved.lower))
            if solved.plan is not None and solved.upper is not None:
                self.offer(solved.plan, solved.upper)


def cost_of_lower(lower: Fraction | None) -> Cost:
    return math.inf if lower is None else lower


def _finite(cost: Cost) -> Fraction | None:
    return None if cost == math.inf else Fraction(cost)


def solved_json(solved: Solved) -> list[Any]:
    bounds = [None if bound is None else str(bound) for bound in (solved.lower, solved.upper)]
    return [*bounds, None if solved.plan is None else solved.plan.tolist()]


def solved_from_json(task: Task, saved: list[Any]) -> Solved:
    lower, upper, plan = saved
    return Solved(
        lower=None if lower is None else Fraction(lower),
        upper=None if upper is None else Fraction(upper),
        plan=None if plan is None else checked_plan(task.problem, plan),
    )
