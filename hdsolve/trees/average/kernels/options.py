"""Listing the queries that may beat a set's beta, each with a counting bound."""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.rules import FINISHED
from hdsolve.trees.average.kernels.cheapest import cost_of_queries
from hdsolve.trees.average.kernels.counting import capacity, thin_path_bound
from hdsolve.trees.average.kernels.frames import new_stamp
from hdsolve.trees.average.kernels.layout import (
    ALL_QUERIES,
    AverageData,
    AverageFrame,
    AverageOption,
    AverageState,
)

_MIXED = -1
_CELL_WORK = 4


@inner_kernel
def offer_option(options: Array, frame: AverageFrame, query: int, bound: int, pairs: int) -> None:
    """Keep a query if it may beat beta. Those with low bounds that leave few pairs of rows together come first."""
    if frame.is_one_ply:
        frame.beta = min(frame.beta, bound)
    if bound >= frame.beta:
        frame.least_pruned = min(frame.least_pruned, bound)
        return
    option: AverageOption = options[frame.end_option]
    option.query = query
    option.bound = bound
    # The set may weigh nothing.
    average = bound / (frame.weight + 1e-9)
    option.key = average * (frame.size * frame.size) + 4 * pairs
    frame.end_option += 1


@inner_kernel
def tightened_key(bound: int, disorder: float) -> float:
    """The key of an option whose blocks were formed. Bounds often tie, and costs may be of any size."""
    return (bound + 1.0) * (1.0 + disorder)


@inner_kernel
def list_queries(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """List all queries, for `bound_listed`."""
    for query in range(len(data.game.codes)):
        state.options[frame.first_option + query].query = query
    frame.end_option += len(data.game.codes)


@inner_kernel
def list_finishers(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """List the queries that finish a row of the set, for `bound_listed`."""
    state.counters[0].finisher_scans += 1
    stamp = new_stamp(state)
    for at in range(frame.rows_at, frame.rows_at + frame.size):
        row = state.rows[at]
        for i in range(data.finisher_start[row], data.finisher_start[row + 1]):
            query = data.finishers[i]
            if state.query_marks[query] != stamp:
                state.query_marks[query] = stamp
                state.options[frame.end_option].query = query
                frame.end_option += 1


@inner_kernel
def bound_listed(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """Bound the listed queries one by one. If they stand for all, they give the frame its branching and finishing."""
    sizes = state.size_by_code
    size = frame.size
    rows = state.rows[frame.rows_at : frame.rows_at + size]
    levels = state.levels[frame.levels_at : frame.levels_at + size]
    end = frame.end_option
    frame.end_option = frame.first_option
    room = size if data.game.rules.shared_labels else capacity(data, frame)
    branching = 1
    finishing = 1
    for at in range(frame.first_option, end):
        query = state.options[at].query
        column = data.game.codes[query]
        bound = frame.weight
        pairs = 0
        # This is a hot loop: its indices are unsigned, and it multiplies by a boolean to have no branch.
        for i in range(size):
            row = np.uint32(rows[i])
            code = column[row]
            rank = sizes[code]
            sizes[code] = rank + 1
            bound += data.weights[row] * levels[np.uint64(rank)] * (code != FINISHED)
            pairs += rank
        if data.game.rules.stops_at_one_label:
            bound = _bound_with_labels(data, state, frame, column, bound)
        finished = sizes[FINISHED]
        sizes[FINISHED] = 0
        blocks = 0
        largest = 0
        # Visit the blocks through the rows or through the codes, whichever are fewer; again with no branch.
        for i in range(min(size, len(sizes))):
            code = column[np.uint32(rows[i])] if size < len(sizes) else np.uint64(i)
            blocks += sizes[code] != 0
            largest = max(largest, sizes[code])
            sizes[code] = 0
        branching = max(branching, blocks)
        finishing = max(finishing, finished)
        if largest < size and largest <= room:
            finished_pairs = finished * (finished - 1) // 2
            offer_option(state.options, frame, query, bound, pairs - finished_pairs)
    if frame.stage == ALL_QUERIES:
        frame.branching = branching
        frame.finishing = finishing
    state.counters[0].work += _CELL_WORK * size * (end - frame.first_option)


@inner_kernel
def _bound_with_labels(
    data: AverageData, state: AverageState, frame: AverageFrame, column: Array, by_levels: int
) -> int:
    """A query's bound when blocks of one label are free. `by_levels` holds only if every row is its own label."""
    labels = data.game.labels
    label_by_code = state.label_by_code
    rows = state.rows[frame.rows_at : frame.rows_at + frame.size]
    for row in rows:
        label_by_code[column[row]] = labels[row]
    for row in rows:
        if label_by_code[column[row]] != labels[row]:
            label_by_code[column[row]] = _MIXED
    mixed_weight = 0
    # This is a hot loop, which multiplies by a boolean to have no branch.
    for row in rows:
        mixed_weight += data.weights[row] * (label_by_code[column[row]] == _MIXED)
    if data.game.rules.shared_labels:
        return frame.weight + mixed_weight
    # A row that is alone in its block was counted at level 1.
    return by_levels - (frame.weight - mixed_weight)


@inner_kernel
def list_guesses(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """The rows heavier than the one guessed keep their levels, and the lighter ones move up a rank."""
    size = frame.size
    if size - 1 > capacity(data, frame):
        return
    rows = state.rows[frame.rows_at : frame.rows_at + size]
    levels = state.levels[frame.levels_at : frame.levels_at + size]
    pairs = (size - 1) * (size - 2) // 2
    by_levels = frame.weight
    for rank in range(1, size):
        by_levels += data.weights[rows[rank]] * levels[rank - 1]
    for rank in range(size):
        weight = data.weights[rows[rank]]
        if rank > 0:
            by_levels += (data.weights[rows[rank - 1]] - weight) * levels[rank - 1]
        if not data.game.rules.unit_cost:
            _offer_priced_guess(data, state, frame, int64(rows[rank]), by_levels)
            continue
        bound = by_levels
        if data.uses_thin_guesses:
            bound = max(bound, thin_path_bound(size, frame.weight, weight))
            if by_levels < frame.beta <= bound:
                state.counters[0].thin_guesses += 1
        offer_option(state.options, frame, len(data.game.codes) + rows[rank], bound, pairs)


@inner_kernel
def _offer_priced_guess(
    data: AverageData, state: AverageState, frame: AverageFrame, row: int, by_levels: int
) -> None:
    """With unequal costs, a thin path may shed its weight bit by bit, which saves at most one step of it."""
    guess = len(data.game.codes) + row
    guess_cost = data.game.costs[guess]
    rest = frame.weight - data.weights[row]
    bound = guess_cost * frame.weight + cost_of_queries(
        data, state, frame, guess, rest, by_levels - frame.weight
    )
    if data.uses_thin_guesses:
        by_thin_path = guess_cost * (thin_path_bound(frame.size, frame.weight, data.weights[row]) - rest)
        if bound < frame.beta <= by_thin_path:
            state.counters[0].thin_guesses += 1
        bound = max(bound, by_thin_path)
    if bound >= frame.beta:
        frame.least_pruned = min(frame.least_pruned, bound)
        return
    option: AverageOption = state.options[frame.end_option]
    option.query = guess
    option.bound = bound
    share_left = rest / (frame.weight + 1e-9)
    option.key = tightened_key(bound, share_left * share_left)
    frame.end_option += 1
