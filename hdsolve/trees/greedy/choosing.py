"""The query with the most gain for its cost. Floats shortlist, and exact arithmetic decides."""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.trees.greedy.gains import NO_GAIN, exceeds, gain_per_cost
from hdsolve.trees.greedy.growing import OpenSet
from hdsolve.trees.greedy.survey import Surveyor

# So many exact gains are computed without a look at the clock.
_FREE_GAINS = 64


class GainChooser:
    """Ties go to the query that finishes the most rows, then to the first column."""

    def __init__(self, problem: Problem, rule: str, budget: Budget) -> None:
        self._problem = problem
        self._rule = rule
        self._budget = budget
        self._surveyor = Surveyor(problem)
        self._queries = np.arange(problem.queries + (1 if problem.rules.has_guesses else 0))

    def __call__(self, open_set: OpenSet) -> int | None:
        """None if time ran out."""
        problem = self._problem
        queries = self._queries
        if problem.rules.has_guesses:
            # No guess gains more than that of the heaviest row.
            guesses = problem.queries + open_set.rows
            weights = open_set.weights
            if open_set.asked:
                weights = np.where(np.isin(guesses, open_set.asked), -1, weights)
            queries[-1] = guesses[weights.argmax()]
        surveys = self._surveyor.survey(open_set, queries, self._rule)
        if len(open_set.rows) == 1:
            return self._cheapest(queries, surveys)
        useful = np.flatnonzero(surveys["may_remove"])
        gains = surveys["gain"][useful]
        costs = problem.costs[queries[useful]]
        error = self._surveyor.error(open_set)
        surely_gained = ((gains - error) / costs).max()
        close = useful[(gains + error) / costs >= surely_gained]
        shortlist = queries[close[np.argsort(-surveys["finished"][close], kind="stable")]]
        if len(shortlist) > 1:
            shortlist = self._surveyor.without_repeats(open_set, shortlist)
        if len(shortlist) == 1 and surely_gained > 0:
            return int(shortlist[0])

        best = None
        best_gain = NO_GAIN
        for count, query in enumerate(shortlist.tolist()):
            if count >= _FREE_GAINS and self._budget.spent():
                return None
            gain = gain_per_cost(problem, self._rule, query, open_set)
            if exceeds(gain, best_gain):
                best = query
                best_gain = gain
        return self._cheapest(queries, surveys) if best is None else best

    def _cheapest(self, queries: Array, surveys: Array) -> int:
        """Where no query gains anything, as on a single row: the cheapest that is sure to remove a row."""
        sure = np.flatnonzero(surveys["must_remove"])
        order = np.lexsort((-surveys["finished"][sure], self._problem.costs[queries[sure]]))
        return int(queries[sure[order[0]]])
