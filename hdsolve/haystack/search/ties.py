"""The nodes of the search for HD* that floats cannot decide, settled in rationals.

HD* is the optimum of one node's LP, so there the LP ties with the bound, or holds a better witness.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.search.jobs import Job, unpack_bans
from hdsolve.haystack.search.state import ASSUME, CASES, Layout
from hdsolve.haystack.witness import Witness
from hdsolve.lp import solve_covering
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import encode_step


def settle(
    layout: Layout, job: Job, bound: Fraction, budget: Budget
) -> tuple[bytes, list[Job], Witness | None]:
    """Refute the job's first move, or branch on it, or beat the bound. Return the proof and the jobs left."""
    move, path = job.moves[0], (*job.path, job.moves[0])
    assumed = [(query, block) for kind, query, block in path if kind == ASSUME]
    removed = np.ones((layout.codes.shape[1], len(assumed)), np.int64)
    for i, (query, block) in enumerate(assumed):
        at, codes = layout.start[query] + block, layout.codes[query]
        removed[:, i] = (codes < layout.low[at]) | (codes > layout.high[at])
    patterns, classes, sizes = np.unique(removed, axis=0, return_inverse=True, return_counts=True)
    matrix = np.hstack((patterns, np.eye(len(sizes), dtype=np.int64)))
    cover = solve_covering([1] * len(assumed) + sizes.tolist(), matrix, [1] * len(sizes), stop=budget.spent)
    text = encode_step("assume", *move[1:]) if move[0] == ASSUME else b""
    rest = [replace(job, moves=job.moves[1:])] if job.moves[1:] else []
    if cover.value <= bound:
        scale, multipliers = _whole(cover.primal[: len(assumed)])
        pairs = [n for (query, _), value in zip(assumed, multipliers, strict=True) for n in (query, value)]
        return text + encode_step("bound", 1, scale, pairs), rest, None
    _, shares = _whole(tuple(dual / int(size) for dual, size in zip(cover.duals, sizes, strict=True)))
    rows = np.flatnonzero(np.array([share > 0 for share in shares])[classes])
    weights = tuple(shares[c] for c in classes[rows])
    removals = _removals(layout, rows, weights)
    witness = Witness(rows, max(*removals, *weights), weights)
    if witness.value > bound:
        return b"", [job], witness
    query = removals.index(max(removals))
    banned = unpack_bans(layout, job.banned)[layout.start[query] : layout.start[query + 1]]
    moves = (*((ASSUME, query, int(block)) for block in np.flatnonzero(banned == 0)), (CASES, query, query))
    return text, [replace(job, path=path, moves=moves), *rest], None


def _whole(numbers: tuple[Fraction, ...]) -> tuple[int, list[int]]:
    scale = math.lcm(*(number.denominator for number in numbers))
    return scale, [int(number * scale) for number in numbers]


def _removals(layout: Layout, rows: Array, weights: tuple[int, ...]) -> list[int]:
    """For each query, the weight that it removes whatever its response."""
    total = sum(weights)
    exact = np.array(weights, np.int64 if total < 2**62 else object)
    removals = []
    for query, codes in enumerate(layout.codes):
        upto = np.zeros(layout.responses[query] + 2, exact.dtype)
        np.add.at(upto, codes[rows], exact)
        upto, blocks = upto.cumsum(), slice(layout.start[query], layout.start[query + 1])
        removals.append(total - int((upto[layout.high[blocks]] - upto[layout.low[blocks] - 1]).max()))
    return removals
