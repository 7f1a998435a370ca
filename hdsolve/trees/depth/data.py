"""What the depth search reads and never changes. All its engines share one copy."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, int64, lean_kernel
from hdsolve._jit.simd import LANES, aligned_zeros
from hdsolve.model.masks import WORD_BITS, bit_of, to_mask, word_of
from hdsolve.model.problem import Problem
from hdsolve.model.rules import Game, Rules
from hdsolve.trees.depth.parameters import DepthParameters

# Shifted so far, `code − 1` is odd only for FINISHED, which makes it negative.
_SIGN_SHIFT = 62
# The need of a set that no tree finishes within the cap. It is above the cost of any path.
ENDLESS = 2**61
# The choice of countable rows reads at most so many words.
_COUNTABLE_WORDS = 2**26
# The likeness of two rows is judged on so many queries.
SKETCH_QUERIES = 256
# A vector of queries takes a pass over the rows for each code, so it pays only for so many.
_MOST_SIMD_CODES = 40


class DepthData(NamedTuple):
    """A problem as the search sees it.

    A guess tells nothing about the other rows, so a best tree may as well guess last. Where there are guesses,
    the search therefore stops at one row, and its depths and budgets leave out the last guess.
    """

    game: Game
    # (rows, planes, words): for each bit of `code − 1`, the mask of the queries whose code for the row has it.
    # Where maxima finish rows, one more plane comes first, with the queries that finish the row.
    planes: Array
    all_queries: Array  # A mask.
    capacity: Array  # By depth: the most rows, of distinct labels, that any tree so shallow can deal with.
    label_count: int
    longest_plan: int

    last_code: int
    row_codes: Array  # Row after row, its codes as bytes. It is empty unless `use_simd` holds.

    # These two are empty unless `use_parting` holds.
    sketches: Array  # Row after row, the low byte of its codes at SKETCH_QUERIES queries.
    finishing_queries: Array  # By row: a query or a guess that finishes it.

    has_budgets: bool  # See `needs_budgets`. The rest of this group is read only if it holds.
    is_capped: bool  # A node's depth binds as well as its budget. Otherwise the budget always runs out first.
    by_cost: Array  # The queries, the cheapest first.
    path_costs: Array  # By d: the least that d different queries or guesses cost, or ENDLESS.
    is_countable: Array  # By row. No two of these rows end in one leaf, unless they have one label.
    typicality: Array  # By row: how many cells of the table equal its own in their column.

    uncertain_queries: Array  # The mask of those that have an uncertain cell.
    # (rows, responses × words): for each code, the mask of the uncertain queries at which the row allows it.
    allowed: Array

    use_cache: bool
    use_cores: bool
    use_similar: bool
    use_counting: bool
    use_covering: bool
    use_last_levels: bool
    use_parting: bool
    use_ranking: bool
    use_simd: bool


def needs_budgets(rules: Rules) -> bool:
    """Whether nodes have budgets. With equal costs and certain cells, a depth says all and is faster to search."""
    return not (rules.unit_cost and rules.certain_cells)


def new_data(
    problem: Problem, deepest: int, parameters: DepthParameters, is_capped: bool = False
) -> DepthData:
    """The data for nodes of depths up to `deepest`."""
    all_queries = to_mask(np.ones(problem.queries, bool))
    planes = _bit_planes(problem, len(all_queries))
    is_uncertain = np.zeros(problem.queries, bool)
    longest_plan = 2 * (problem.rows + deepest)
    if not problem.rules.certain_cells:
        is_uncertain = problem.codes.max(axis=1) > problem.responses
        longest_plan = parameters.longest_plan
    allowed = _allowed_masks(problem, np.flatnonzero(is_uncertain), len(all_queries))
    has_budgets = needs_budgets(problem.rules)
    last_code = int(problem.responses.max())
    fits_vectors = problem.queries >= LANES and last_code <= _MOST_SIMD_CODES
    use_simd = parameters.simd and fits_vectors and not problem.rules.shared_labels
    # With two responses, only two or three rows can be parted at once.
    use_parting = parameters.parting and not problem.rules.shared_labels and last_code > 2
    return DepthData(
        game=problem.game,
        planes=planes,
        all_queries=all_queries,
        capacity=_capacities(problem, deepest),
        label_count=problem.label_count,
        longest_plan=longest_plan,
        last_code=last_code,
        row_codes=problem.by_row.astype(np.uint8, copy=False).ravel() if use_simd else np.empty(0, np.uint8),
        sketches=_sketches(problem) if use_parting else np.empty(0, np.uint8),
        finishing_queries=_finishing_queries(problem) if use_parting else np.empty(0, np.int64),
        has_budgets=has_budgets,
        is_capped=is_capped,
        by_cost=np.argsort(problem.costs[: problem.queries], kind="stable"),
        path_costs=np.concatenate(([0], np.sort(problem.costs).cumsum(), [ENDLESS])),
        is_countable=_countable_rows(problem, planes, allowed),
        typicality=_typicality(problem) if has_budgets else np.empty(0, np.int64),
        uncertain_queries=to_mask(is_uncertain),
        allowed=allowed.reshape(problem.rows, -1),
        use_cache=parameters.cache,
        use_cores=parameters.cores,
        use_similar=parameters.similar,
        use_counting=parameters.counting,
        # The query that finishes the anchor removes every row, so under `max` a cover says next to nothing.
        use_covering=parameters.covering and has_budgets and not problem.rules.maxima_finish,
        use_last_levels=parameters.last_levels,
        use_parting=use_parting,
        use_ranking=parameters.ranking,
        use_simd=use_simd,
    )


def capacity_without_queries(problem: Problem) -> int:
    """How many rows of distinct labels fit in the search's depth 0."""
    return 0 if problem.rules.maxima_finish else 1


def _capacities(problem: Problem, deepest: int) -> Array:
    """A query finishes at most so many rows and leaves at most so many blocks, each for a shallower tree."""
    most_blocks = int(problem.responses.max())
    if problem.rules.has_guesses:
        # A guess parts one row from the others.
        most_blocks = max(most_blocks, 2)
    most_finished = int(problem.finished_counts.max())
    capacity = [capacity_without_queries(problem)]
    for _ in range(deepest):
        capacity.append(min(problem.rows, most_finished + most_blocks * capacity[-1]))
    return np.array(capacity, np.int64)


def _allowed_masks(problem: Problem, uncertain_queries: Array, words: int) -> Array:
    """(rows, responses, words). It has no responses if all cells are certain."""
    most_responses = int(problem.responses[uncertain_queries].max(initial=0))
    allowed = np.zeros((problem.rows, most_responses, words), np.uint64)
    places = np.arange(most_responses, dtype=np.uint64)
    for query in uncertain_queries.tolist():
        single_responses = np.uint64(1) << places[: problem.responses[query]]
        by_code = np.concatenate((single_responses, problem.game.set_masks[query]))
        cells = by_code[problem.codes[query] - 1]
        word, place = divmod(query, WORD_BITS)
        allowed[:, :, word] |= (cells[:, None] >> places & np.uint64(1)) << np.uint64(place)
    return allowed


def is_parted_from(planes: Array, allowed: Array, row: int, others: Array | slice) -> Array:
    """For each of some rows, whether its cell and that of `row` are disjoint at some query."""
    unlike = np.bitwise_or.reduce(planes[others] ^ planes[row], axis=1)
    common = (allowed[others] & allowed[row]).reshape(
        len(unlike), allowed[row].size // unlike.shape[1], unlike.shape[1]
    )
    is_parted: Array = (unlike & ~np.bitwise_or.reduce(common, axis=1)).any(axis=1)
    return is_parted


def _countable_rows(problem: Problem, planes: Array, allowed: Array) -> Array:
    """Rows of which some query parts every two, chosen greedily. A guess parts any two."""
    is_countable = np.ones(problem.rows, bool)
    if problem.rules.certain_cells or problem.rules.has_guesses:
        return is_countable
    examined = _COUNTABLE_WORDS // (planes.size + allowed.size)
    is_countable[examined:] = False
    for row in range(min(examined, problem.rows)):
        if is_countable[row]:
            later = slice(row + 1, examined)
            is_countable[later] &= is_parted_from(planes, allowed, row, later)
    return is_countable


def _sketches(problem: Problem) -> Array:
    # A fixed stride could fall in step with a game's order of queries.
    sample = np.resize(np.random.default_rng(0).permutation(problem.queries), SKETCH_QUERIES)
    sketches = aligned_zeros(problem.rows * SKETCH_QUERIES, np.uint8)
    sketches[:] = problem.codes[sample].T.astype(np.uint8).ravel()
    return sketches


def _finishing_queries(problem: Problem) -> Array:
    if not problem.rules.maxima_finish:
        return problem.queries + np.arange(problem.rows)
    maxima: Array = problem.table.codes.argmax(axis=1)
    return maxima


def _typicality(problem: Problem) -> Array:
    typicality = np.zeros(problem.rows, np.int64)
    for column in problem.codes:
        typicality += np.bincount(column)[column]
    return typicality


def _bit_planes(problem: Problem, words: int) -> Array:
    last_code = int(problem.responses.max()) + problem.game.set_masks.shape[1]
    code_bits = max(1, last_code - 1).bit_length()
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
