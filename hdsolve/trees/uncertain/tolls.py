"""What a row's own path must cost, under `identify`.

A row's *contenders* never end in its leaf, so each path of the row asks, for each of them, a query that can remove
it. That is a covering problem. A *toll* on each contender is a solution of its dual: no query can remove contenders
whose tolls add up to more than its cost. The row then pays at least the tolls of those that are still with it.

An uncertain cell of the row counts there with all its responses, as if chance were always kind. So a row may instead
have a *fork*, one such cell, and a *case* of tolls for each of its responses. It pays their mean.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.trees.uncertain.kernels.layout import NONE, WORD_BITS, TollArrays

_MOST_CASES_TRIED = 8  # For one row, over all its forks.


class RowTolls(NamedTuple):
    """A row's fork or NONE, and for each case, in the order of the responses, its tolls by contender."""

    fork: int
    cases: list[dict[int, int]]

    @property
    def mean(self) -> float:
        return sum(sum(case.values()) for case in self.cases) / len(self.cases)


def toll_arrays(rows: int, tolls: Mapping[int, RowTolls]) -> TollArrays:
    by_row = [tolls.get(row, RowTolls(NONE, [])) for row in range(rows)]
    cases = [case for own in by_row for case in own.cases]
    return TollArrays(
        forks=np.array([own.fork for own in by_row], np.int64),
        first_cases=np.cumsum([0, *(len(own.cases) for own in by_row)], dtype=np.int64),
        starts=np.cumsum([0, *map(len, cases)], dtype=np.int64),
        contenders=np.array([contender for case in cases for contender in case], np.int64),
        amounts=np.array([amount for case in cases for amount in case.values()], np.int64),
    )


class TollFinder:
    """Finds tolls for rows among some `candidates`, on others among them."""

    def __init__(self, problem: Problem, sizes: Array, candidates: Array) -> None:
        self._rows = np.sort(candidates)
        self._costs = problem.costs[: problem.queries]
        self._labels = problem.labels[self._rows]
        self._codes = problem.codes[:, self._rows].astype(np.int64)
        self._is_certain = sizes[:, self._rows] == 1
        self._masks = _cell_masks(problem, self._codes, self._is_certain)

    def plain(self, row: int) -> RowTolls:
        contenders, removers = self._contenders(int(self._rows.searchsorted(row)))
        return RowTolls(NONE, [self._case(contenders, removers)])

    def forked(self, row: int, plain: RowTolls) -> RowTolls:
        """The best of these tolls and those with a fork. Only a query that they use up can be holding them down."""
        place = int(self._rows.searchsorted(row))
        (tolls,) = plain.cases
        contenders, removers = self._contenders(place)
        amounts = np.array([tolls.get(each, 0) for each in self._rows[contenders].tolist()], np.int64)
        forks = np.flatnonzero((amounts @ removers == self._costs) & ~self._is_certain[:, place])
        best = plain
        tried = 0
        for fork in forks[np.argsort(self._costs[forks], kind="stable")].tolist():
            responses = [1 << bit for bit in range(WORD_BITS) if int(self._masks[fork, place]) >> bit & 1]
            tried += len(responses)
            if tried > _MOST_CASES_TRIED:
                break
            cases = []
            for response in responses:
                given = removers.copy()
                given[:, fork] = self._masks[fork, contenders] & np.uint64(response) == 0
                cases.append(self._case(contenders, given))
            if RowTolls(fork, cases).mean > best.mean:
                best = RowTolls(fork, cases)
        return best

    def _contenders(self, place: int) -> tuple[Array, Array]:
        """The places of a row's contenders, and for each of them the queries that can remove it."""
        own_masks = self._masks[:, [place]]
        differs = self._codes != self._codes[:, [place]]
        are_certain = self._is_certain & self._is_certain[:, [place]]
        is_parted = np.where(are_certain, differs, own_masks & self._masks == 0).any(axis=0)
        contenders = np.flatnonzero(is_parted & (self._labels != self._labels[place]))
        # A query can remove a contender if the row's cell has a response that the contender's lacks.
        removes = np.where(are_certain, differs, own_masks & ~self._masks != 0)
        return contenders, removes[:, contenders].T

    def _case(self, contenders: Array, removers: Array) -> dict[int, int]:
        tolls = _dual_ascent(removers, self._costs)
        return {int(self._rows[contenders[place]]): amount for place, amount in tolls.items()}


def _cell_masks(problem: Problem, codes: Array, is_certain: Array) -> Array:
    """A bit for each response of a cell. They are exact in the columns that have an uncertain cell."""
    masks: Array = np.uint64(1) << ((codes - 1) % 64).astype(np.uint64)
    queries, places = np.nonzero(~is_certain)
    set_numbers = codes[queries, places] - problem.responses[queries] - 1
    masks[queries, places] = problem.game.set_masks[queries, set_numbers]
    return masks


def _dual_ascent(removers: Array, costs: Array) -> dict[int, int]:
    """Tolls by the contenders' places. Each turn takes the one that yields most for the queries that it uses up."""
    slack = costs.copy()
    places = np.arange(len(removers))
    tolls = {}
    while len(places):
        amounts = np.where(removers, slack, slack.max()).min(axis=1)
        best = int(np.argmax(amounts / removers.sum(axis=1)))
        tolls[int(places[best])] = int(amounts[best])
        slack[removers[best]] -= amounts[best]
        is_open = ~removers[:, slack == 0].any(axis=1)
        removers = removers[is_open]
        places = places[is_open]
    return tolls
