"""Lower bounds that need no search.

Let φ(λ) be the most that a tree can earn when a row finished at depth d pays λ − d. An ideal query finishes
m rows and leaves b blocks, so φ(λ) ≤ m(λ − 1) + b·φ(λ − 1), and any k rows take at least λk − φ(λ) queries.
The best λ for each k gives the r-th heaviest row of a set a *level*: the set costs at least Σ weight × level.
This is the usual counting bound of decision trees, in Lagrangian form so that it serves every goal.
"""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.trees.average.kernels.layout import AverageData, AverageFrame, AverageState


@inner_kernel
def _ideal_yield(data: AverageData, frame: AverageFrame, per_finished: int, per_block: int) -> int:
    """The most that one query yields, when a finished row and a block are worth so much each."""
    if data.game.rules.maxima_finish:
        return frame.finishing * per_finished + frame.branching * per_block
    if data.game.rules.has_guesses:
        return max(per_finished + per_block, frame.branching * per_block)
    return frame.branching * max(per_finished, per_block)


@inner_kernel
def fill_levels(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    level = int64(0)
    earned = int64(0)
    rank = int64(0)
    while rank < frame.size:
        level += 1
        earned_deeper = _ideal_yield(data, frame, level, earned)
        while rank < min(frame.size, earned_deeper - earned):
            state.levels[frame.levels_at + rank] = level
            rank += 1
        earned = earned_deeper


@inner_kernel
def capacity(data: AverageData, frame: AverageFrame) -> int:
    """The most rows, or labels, that a block can hold and still be finished within the frame's depth."""
    rows = int64(0)
    for _ in range(frame.depth - 1):
        rows = _ideal_yield(data, frame, int64(1), rows)
        if rows >= frame.size:
            break
    if data.game.rules.stops_at_one_label:
        return max(rows, 1)
    return rows


@inner_kernel
def thin_path_bound(size: int, weight: int, guessed_weight: int) -> int:
    """The least cost of an optimal tree that starts with a guess, by an exchange argument of ours.

    If the next t queries on the guessed row's path shed more than t times its weight, a later guess is cheaper.
    """
    rest = weight - guessed_weight
    steps = size - 1
    if guessed_weight > 0:
        steps = min(steps, (rest + guessed_weight - 1) // guessed_weight)
    return weight + steps * rest - guessed_weight * (steps * (steps - 1) // 2)


@inner_kernel
def witness_bound(data: AverageData, state: AverageState, frame: AverageFrame) -> int:
    """No query removes more than k rows of a witness, so all but tk of them take more than t queries.

    This is the haystack paper's lower bound, with weights.
    """
    total = frame.weight
    count = int64(0)
    for at in range(frame.rows_at, frame.rows_at + frame.size):
        row = state.rows[at]
        k = data.witness[row]
        if k > 0:
            if count // k >= frame.depth:
                return data.infinity
            total += data.weights[row] * (count // k)
            count += 1
    return total if count > 0 else 0
