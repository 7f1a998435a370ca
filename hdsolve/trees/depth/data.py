"""What the depth search reads and never changes. All its engines share one copy."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, int64, lean_kernel
from hdsolve.model.problem import Problem
from hdsolve.model.rules import Game
from hdsolve.trees.depth.masks import WORD_BITS, bit_of, to_mask, word_of
from hdsolve.trees.depth.parameters import DepthParameters

# Shifted so far, `code − 1` is odd only for FINISHED, which makes it negative.
_SIGN_SHIFT = 62


class DepthData(NamedTuple):
    """A problem as the search sees it.

    A guess tells nothing about the other rows, so a shallowest tree may as well guess last. Where there are
    guesses, `game` therefore stops at one row, and the depths of the search leave out the last guess.
    """

    game: Game
    # (rows, planes, words): for each bit of `code − 1`, the mask of the queries whose code for the row has it.
    # Where maxima finish rows, one more plane comes first, with the queries that finish the row.
    planes: Array
    all_queries: Array  # A mask.
    capacity: Array  # By depth: the most rows, of distinct labels, that any tree so shallow can deal with.
    label_count: int
    use_cache: bool
    use_cores: bool
    use_similar: bool
    use_counting: bool
    use_last_levels: bool
    use_ranking: bool


def new_data(problem: Problem, deepest: int, parameters: DepthParameters) -> DepthData:
    """The data for deciding depths up to `deepest`."""
    rules = problem.rules
    if rules.has_guesses:
        rules = rules._replace(stops_at_one_label=True)
    all_queries = to_mask(np.ones(problem.queries, bool))
    return DepthData(
        game=problem.game._replace(rules=rules),
        planes=_bit_planes(problem, len(all_queries)),
        all_queries=all_queries,
        capacity=_capacities(problem, deepest),
        label_count=problem.label_count,
        use_cache=parameters.cache,
        use_cores=parameters.cores,
        use_similar=parameters.similar,
        use_counting=parameters.counting,
        use_last_levels=parameters.last_levels,
        use_ranking=parameters.ranking,
    )


def capacity_without_queries(problem: Problem) -> int:
    """How many rows of distinct labels fit in the search's depth 0."""
    return 0 if problem.rules.maxima_finish else 1


def _capacities(problem: Problem, deepest: int) -> Array:
    """A query finishes at most so many rows and leaves at most so many blocks, each for a shallower tree."""
    most_blocks = int(problem.responses.max())
    most_finished = int(problem.finished_counts.max())
    capacity = [capacity_without_queries(problem)]
    for _ in range(deepest):
        capacity.append(min(problem.rows, most_finished + most_blocks * capacity[-1]))
    return np.array(capacity, np.int64)


def _bit_planes(problem: Problem, words: int) -> Array:
    code_bits = max(1, int(problem.responses.max()) - 1).bit_length()
    shifts = list(range(code_bits))
    if problem.rules.maxima_finish:
        shifts.insert(0, _SIGN_SHIFT)
    planes = np.empty((words, len(shifts), problem.rows), np.uint64)
    _fill_planes(problem.codes, np.array(shifts, np.int64), planes)
    return np.ascontiguousarray(planes.transpose(2, 1, 0))


@lean_kernel
def _fill_planes(codes: Array, shifts: Array, planes: Array) -> None:
    """Here `planes` is (words, planes, rows), so that the inner loop runs along a column and is vectorised."""
    for query in range(len(codes)):
        column = codes[query]
        place = np.uint64(query % WORD_BITS)
        # The first query of a word clears it.
        earlier_queries = bit_of(query) - np.uint64(1)
        for p in range(len(shifts)):
            plane = planes[word_of(query), p]
            shift = shifts[p]
            for row in range(len(column)):
                code_bit = np.uint64(((int64(column[row]) - 1) >> shift) & 1)
                plane[row] = (plane[row] & earlier_queries) | (code_bit << place)
