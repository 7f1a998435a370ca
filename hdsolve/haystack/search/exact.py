"""Nodes of the search for HD*, solved in rationals with no kernel. They have two uses.

HD* is the optimum of one node's LP, so there the LP ties with the bound or holds a better witness, and floats cannot
tell which. And since HD ≤ HD*, a few such nodes often prove the HD of a small table, which spares a first run the
compiling of the search. Their multipliers have Σλ + remainder ≤ M·U, and so refute every k ≥ 1 at once.

Under costs, each λ counts its query's cost, and the remainder counts the cost of finishing one row.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.blocks import block_members
from hdsolve.haystack.capacities import finishing_cost
from hdsolve.haystack.search.arrays import ASSUME, CASES
from hdsolve.haystack.search.jobs import BranchMove, RefutationJob, unpack_bans
from hdsolve.haystack.witness import Witness
from hdsolve.lp import StoppedError, solve_covering
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import encode_step

# The LP has a dense column for each class. Past this many it would exhaust the memory long before it was solved.
_MAX_CLASSES = 2**13


class ExactNode(NamedTuple):
    """Some proof and the jobs that it leaves, as for any turn, and a weighted witness if one beats the bound."""

    text: bytes
    jobs: list[RefutationJob]
    witness: Witness | None = None


def prove_exactly(
    problem: Problem, root: RefutationJob, bound: Fraction, node_limit: int, budget: Budget
) -> list[bytes] | None:
    """The steps of each node of a proof that HD* ≤ `bound`; None if that is false, or needs too many nodes."""
    texts: list[bytes] = []
    waiting = [root]
    while waiting:
        job = waiting.pop()
        if job.moves[0].kind == CASES:
            texts[-1] += encode_step("cases", job.moves[0].subject)
            continue
        if len(texts) == node_limit:
            return None
        # A guided simplex would be compiled, which is what these nodes are here to avoid.
        node = solve_node(problem, job, bound, budget, guided=False)
        if node is None or node.witness is not None:
            return None
        texts.append(node.text)
        waiting += reversed(node.jobs)
    return texts


def solve_node(
    problem: Problem, job: RefutationJob, bound: Fraction, budget: Budget, guided: bool | None = None
) -> ExactNode | None:
    """Refute the job's first move, or branch on it, or beat the bound. None if time or memory is lacking.

    The LP is the dual of the node's: cover every class by the assumed queries, or pay for its rows.
    """
    move = job.moves[0]
    path = (*job.path, move)
    assumed = [each for each in path if each.kind == ASSUME]
    patterns, classes, sizes = _classes(problem, assumed)
    if len(sizes) > _MAX_CLASSES:
        return None
    row_cost = finishing_cost(problem)
    costs = [int(problem.costs[each.subject]) for each in assumed]
    costs += [size * row_cost for size in sizes.tolist()]
    matrix = np.hstack((patterns, np.eye(len(sizes), dtype=np.int64)))
    try:
        cover = solve_covering(costs, matrix, [1] * len(sizes), stop=budget.spent, guided=guided)
    except StoppedError:
        return None

    text = encode_step("assume", move.subject, move.block) if move.kind == ASSUME else b""
    siblings = [replace(job, moves=job.moves[1:])] if job.moves[1:] else []
    if cover.value <= bound:
        scale, multipliers = _whole_multiples(cover.primal[: len(assumed)])
        pairs = []
        for each, multiplier in zip(assumed, multipliers, strict=True):
            pairs += [each.subject, multiplier]
        return ExactNode(text=text + encode_step("bound", job.high, scale, pairs), jobs=siblings)

    _, shares = _whole_multiples([dual / int(size) for dual, size in zip(cover.duals, sizes, strict=True)])
    rows = np.flatnonzero(np.array([share > 0 for share in shares])[classes])
    weights = tuple(shares[each] for each in classes[rows])
    removals = _removed_weights(problem, rows, weights)
    rates = list(map(Fraction, removals, problem.costs.tolist()))
    rate = None if problem.rules.unit_cost else max(*rates, Fraction(max(weights), row_cost))
    witness = Witness(rows=rows, k=max(*removals, *weights), weights=weights, rate=rate)
    if witness.value > bound:
        return ExactNode(text=b"", jobs=[job], witness=witness)

    # The solution beats the bound and its witness does not, so the query with the highest rate is violated.
    query = rates.index(max(rates))
    start = problem.blocks.start
    banned = unpack_bans(job.banned, start[-1])[start[query] : start[query + 1]]
    moves = [BranchMove(ASSUME, query, block) for block in np.flatnonzero(banned == 0).tolist()]
    children = replace(job, path=path, moves=(*moves, BranchMove(CASES, query)))
    return ExactNode(text=text, jobs=[children, *siblings])


def _classes(problem: Problem, assumed: Sequence[BranchMove]) -> tuple[Array, Array, Array]:
    """For each class, which assumptions remove it; each row's class; and each class's size.

    Classes are refined by one assumption at a time. That is far faster than sorting the rows by all of them at once.
    """
    rows = problem.rows
    removed = np.empty((rows, len(assumed)), np.int64)
    classes = np.zeros(rows, np.int64)
    for i, move in enumerate(assumed):
        removed[:, i] = ~block_members(problem, move.subject, move.block)
        halves = 2 * classes + removed[:, i]
        new_numbers = np.cumsum(np.bincount(halves) > 0) - 1
        classes = new_numbers[halves]
    sizes = np.bincount(classes)
    members = np.empty(len(sizes), np.int64)
    members[classes] = np.arange(rows)
    return removed[members], classes, sizes


def _whole_multiples(numbers: Sequence[Fraction]) -> tuple[int, list[int]]:
    """The least scale that makes the numbers whole, and the numbers at that scale."""
    scale = math.lcm(*(number.denominator for number in numbers))
    return scale, [int(number * scale) for number in numbers]


def _removed_weights(problem: Problem, rows: Array, weights: tuple[int, ...]) -> list[int]:
    """For each query, the weight that it removes whatever its response."""
    total = sum(weights)
    exact_weights = np.array(weights, np.int64 if total < 2**62 else object)
    start, low, high = problem.blocks
    removals = []
    for query, codes in enumerate(problem.codes):
        last_code = problem.responses[query]
        set_masks = problem.game.set_masks[query]
        by_code = np.zeros(last_code + len(set_masks) + 2, exact_weights.dtype)
        np.add.at(by_code, codes[rows], exact_weights)
        if len(set_masks):
            allowed = np.unpackbits(set_masks.astype("<u8").view(np.uint8), bitorder="little").reshape(-1, 64)
            spread = by_code[last_code + 1 : -1] @ allowed[:, :last_code]
            by_code[1 : len(spread) + 1] += spread
        up_to_code = by_code.cumsum()
        blocks = slice(start[query], start[query + 1])
        kept = up_to_code[high[blocks]] - up_to_code[low[blocks] - 1]
        removals.append(total - int(kept.max()))
    return removals
