"""A user's own greedy rule: a function that picks one of a list of candidates."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.trees.greedy.growing import OpenSet, shares_of
from hdsolve.trees.greedy.rules import rule_name
from hdsolve.trees.greedy.survey import Surveyor

_ROWS_SHOWN = 3


class Candidate:
    """A query or a guess that may remove one of the rows in hand. Its facts are worked out when first read."""

    def __init__(self, problem: Problem, open_set: OpenSet, number: int) -> None:
        self._problem = problem
        self._open_set = open_set
        self._number = number

    def __repr__(self) -> str:
        return f"<Candidate {'guess' if self.is_guess else 'query'} {self.query!r}>"

    @property
    def query(self) -> str:
        """The query's name; for a guess, the row's."""
        if self.is_guess:
            return self._problem.table.row_names[self._number - self._problem.queries]
        return self._problem.table.query_names[self._number]

    @property
    def is_guess(self) -> bool:
        return self._problem.is_guess(self._number)

    @property
    def cost(self) -> Fraction:
        return int(self._problem.costs[self._number]) * self._problem.cost_unit

    @property
    def finished(self) -> int:
        """How many rows the query finishes."""
        return len(self._by_code.get(FINISHED, ()))

    @cached_property
    def blocks(self) -> tuple[tuple[str, ...], ...]:
        """The names of the rows that each response leaves. The finished rows, if any, are the first block."""
        names = self._problem.table.row_names
        return tuple(tuple(names[row] for row in block.tolist()) for block in self._by_code.values())

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The number of rows in each block."""
        return tuple(map(len, self._by_code.values()))

    @cached_property
    def chances(self) -> tuple[Fraction, ...]:
        """How likely each block is, under the prior and the answers so far. All are 0 if no row has weight."""
        shares, _ = shares_of(self._problem, self._number, self._open_set)
        weights = [shares[self._open_set.rows.searchsorted(block)].sum() for block in self._by_code.values()]
        total = sum(weights) or 1
        return tuple(Fraction(weight, total) for weight in weights)

    @cached_property
    def _by_code(self) -> dict[int, Array]:
        return self._problem.blocks_by_code(self._number, self._open_set.rows)


class FunctionChooser:
    """Offers the function the useful queries in the table's order, and then the guesses."""

    def __init__(self, problem: Problem, function: Callable[[list[Candidate]], object]) -> None:
        self._problem = problem
        self._function = function
        self._surveyor = Surveyor(problem)

    def __call__(self, open_set: OpenSet) -> int:
        problem = self._problem
        surveys = self._surveyor.survey(open_set, np.arange(problem.queries), "parts")
        numbers = np.flatnonzero(surveys["may_remove"]).tolist()
        if problem.rules.has_guesses:
            guesses = (problem.queries + open_set.rows).tolist()
            numbers += [guess for guess in guesses if guess not in open_set.asked]
        candidates = [Candidate(problem, open_set, number) for number in numbers]
        picked = self._function(candidates.copy())
        for candidate in candidates:
            if picked is candidate or (isinstance(picked, str) and picked == candidate.query):
                return candidate._number
        raise InputError(self._refusal(picked, open_set))

    def _refusal(self, picked: object, open_set: OpenSet) -> str:
        table = self._problem.table
        names = [brief(table.row_names[row]) for row in open_set.rows[:_ROWS_SHOWN]]
        if len(open_set.rows) > _ROWS_SHOWN:
            names.append(f"and {len(open_set.rows) - _ROWS_SHOWN:,} more")
        if isinstance(picked, str) and picked in table.query_names:
            fault = f"picked {brief(picked)}, which can remove none of the rows that are left"
        else:
            fault = f"returned {picked!r:.60}, which is not a candidate for the rows that are left"
        return (
            f"the greedy rule {rule_name(self._function)!r} {fault} ({', '.join(names)}); "
            "it must return one of the candidates that it is given, or that candidate's query"
        )
