"""Lower bounds that need no search.

Let φ(λ) be the most that a tree can earn when a row finished at depth d pays λ − d. An ideal query finishes
m rows and leaves b blocks, so φ(λ) ≤ m(λ − 1) + b·φ(λ − 1), and any k rows take at least λk − φ(λ) queries.
The best λ for each k gives the r-th heaviest row of a set a *level*: the set costs at least Σ weight × level.
"""

from typing import Any

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.trees.average.kernels.layout import GUESS, MAX, Board, Stack


@inner_kernel
def _ideal(goal: int, frame: Any, finished: Any, block: Any) -> int:
    """The most that one query yields, when a finished row and a block are worth so much each."""
    if goal == MAX:
        return int(frame.finishing * finished + frame.branching * block)
    if goal == GUESS:
        return int(max(finished + block, frame.branching * block))
    return int(frame.branching * max(finished, block))


@inner_kernel
def fill_levels(goal: int, ints: Any, frame: Any) -> None:
    level = earned = rank = int64(0)
    while rank < frame.size:
        level += 1
        more = _ideal(goal, frame, level, earned)
        while rank < min(frame.size, more - earned):
            ints[frame.levels + rank] = level
            rank += 1
        earned = more


@inner_kernel
def capacity(goal: int, frame: Any) -> int:
    """The most rows, or labels, that a block can hold and still be finished within the frame's depth."""
    rows = int64(0)
    for _ in range(frame.depth - 1):
        rows = _ideal(goal, frame, int64(1), rows)
        if rows >= frame.size:
            break
    return int(max(rows, goal > GUESS))


@inner_kernel
def thin_path(size: int, weight: int, guessed: int) -> int:
    """The least cost of an optimal tree that starts by guessing a row of weight `guessed`.

    If the next t queries on that row's path shed more than t times its weight, a later guess is cheaper.
    """
    rest, steps = weight - guessed, size - 1
    if guessed:
        steps = min(steps, (rest + guessed - 1) // guessed)
    return weight + steps * rest - guessed * (steps * (steps - 1) // 2)


@inner_kernel
def witness_bound(board: Board, stack: Stack, frame: Any) -> int:
    """No query removes more than k rows of a witness, so all but tk of them take more than t queries."""
    total, count = frame.weight, int64(0)
    for i in range(frame.rows, frame.rows + frame.size):
        row = stack.ints[i]
        k = board.witness[row]
        if k > 0:
            if count // k >= frame.depth:
                return board.never
            total += board.weights[row] * (count // k)
            count += 1
    return int(total) if count else 0
