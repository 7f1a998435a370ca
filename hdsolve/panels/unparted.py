"""The pairs of rows with different labels that no query parts. No panel can tell them apart."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.parting import answer_groups, certain_queries
from hdsolve.covering.row_sets import all_rows, row_sets
from hdsolve.model.problem import Problem

MOST_NAMED_PAIRS = 1000


class UnpartedPairs(NamedTuple):
    total: int
    first: list[tuple[int, int]]  # Up to MOST_NAMED_PAIRS of them.


def find_unparted(problem: Problem) -> UnpartedPairs:
    """The rows are distinct, so only uncertain cells make such pairs, and only where the certain queries agree."""
    if problem.rules.certain_cells:
        return UnpartedPairs(0, [])
    is_certain = certain_queries(problem)
    groups = answer_groups(problem, np.flatnonzero(is_certain))
    rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
    rows = rows[np.argsort(groups[rows], kind="stable")]
    total = 0
    first: list[tuple[int, int]] = []
    for group in np.split(rows, np.flatnonzero(np.diff(groups[rows])) + 1):
        for at, rivals in enumerate(_later_rivals(problem, group, np.flatnonzero(~is_certain))):
            total += rivals.bit_count()
            unnamed = rivals
            while unnamed and len(first) < MOST_NAMED_PAIRS:
                lowest = unnamed & -unnamed
                first.append((int(group[at]), int(group[lowest.bit_length() - 1])))
                unnamed ^= lowest
    return UnpartedPairs(total, sorted(first))


def _later_rivals(problem: Problem, rows: Array, queries: Array) -> Iterator[int]:
    """For each of these rows, the set of the later ones with other labels that none of the queries parts from it."""
    labels = problem.labels[rows]

    @cache
    def overlapping(query: int, code: int) -> int:
        responses = _response_masks(problem, query)
        return row_sets((responses[problem.codes[query, rows]] & responses[code] != 0)[None])[0]

    @cache
    def labelled(label: int) -> int:
        return row_sets((labels == label)[None])[0]

    later = all_rows(len(rows))
    query_list = queries.tolist()
    for at, row in enumerate(rows.tolist()):
        later ^= 1 << at
        rivals = later
        if problem.rules.shared_labels:
            rivals &= ~labelled(int(labels[at]))
        for query, code in zip(query_list, problem.by_row[row, queries].tolist(), strict=True):
            if not rivals:
                break
            rivals &= overlapping(query, code)
        yield rivals


def _response_masks(problem: Problem, query: int) -> Array:
    """For each code of a query with uncertain cells, the responses that it allows. No row has the code 0."""
    certain = np.uint64(1) << np.arange(problem.responses[query], dtype=np.uint64)
    return np.concatenate((np.zeros(1, np.uint64), certain, problem.game.set_masks[query]))
