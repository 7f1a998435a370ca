"""Clique cuts. On sparse tables, half of each query settles every pair, and the bound from pairs alone is weak.

Take k rows of which every two must be settled. Of the rows that one query leaves unsettled among themselves, keep a
largest set, and call the number of the others its *coefficient*. A cover leaves no two rows unsettled, so its
coefficients add up to k − 1 at least. Three rows need two queries of yes or no, for example.
"""

from itertools import combinations

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.layout import NONE, CliqueCuts
from hdsolve.covering.pool import PairPool
from hdsolve.model.masks import to_mask

LARGEST_CLIQUE = 5
_LARGEST_COEFFICIENT = 2  # Two masks then hold a cut's coefficients.
_MOST_CUTS = 2000


def new_cuts(queries: int, room: int) -> CliqueCuts:
    no_masks = to_mask(np.zeros((room, queries), bool))
    return CliqueCuts(
        rows=np.full((room, LARGEST_CLIQUE), NONE, np.int64),
        needs=np.zeros(room, np.int64),
        masks=no_masks,
        doubles=no_masks.copy(),
        multipliers=np.zeros(room, np.int64),
    )


def cuts_for(pool: PairPool, cliques: Array) -> CliqueCuts:
    """The cuts of those lines of rows, padded with NONE, that are cliques with small coefficients.

    The pool gets their pairs, so that any set which settles the pool obeys them. Lines of two rows do only that.
    """
    cuts = new_cuts(len(pool.data.costs), len(cliques))
    cuts.rows[:] = cliques
    cuts.needs[:] = np.count_nonzero(cliques != NONE, axis=1) - 1
    is_kept = np.zeros(len(cliques), bool)
    for size in range(2, LARGEST_CLIQUE + 1):
        lines = np.flatnonzero(cuts.needs == size - 1)
        if len(lines) == 0:
            continue
        edges = list(combinations(range(size), 2))
        pairs = np.sort(cliques[lines][:, edges], axis=2)
        is_settled = pool.demands.settling(pairs.reshape(-1, 2)).reshape(len(lines), len(edges), -1)
        coefficients = _coefficients(size, dict(zip(edges, is_settled.swapaxes(0, 1), strict=True)))
        is_fit = np.all(is_settled.any(axis=2), axis=1) & (coefficients.max(axis=1) <= _LARGEST_COEFFICIENT)
        pool.add_missing(pairs[is_fit].reshape(-1, 2), is_settled[is_fit].reshape(-1, is_settled.shape[2]))
        cuts.masks[lines] = to_mask(coefficients >= 1)
        cuts.doubles[lines] = to_mask(coefficients >= 2)
        is_kept[lines] = is_fit & (size > 2)
    return some_cuts(cuts, is_kept)


def _coefficients(size: int, is_settled: dict[tuple[int, int], Array]) -> Array:
    """One for each number from 2 such that the query settles a pair within every subset of so many rows."""
    coefficients = np.zeros(is_settled[0, 1].shape, np.uint8)
    for count in range(2, size + 1):
        subsets = combinations(range(size), count)
        within = [np.any([is_settled[edge] for edge in combinations(each, 2)], axis=0) for each in subsets]
        coefficients += np.all(within, axis=0)
    return coefficients


def some_cuts(cuts: CliqueCuts, is_kept: Array) -> CliqueCuts:
    return CliqueCuts(*(array[is_kept] for array in cuts))


def joined_cuts(old: CliqueCuts, new: CliqueCuts) -> CliqueCuts:
    return CliqueCuts(*(np.concatenate(arrays)[:_MOST_CUTS] for arrays in zip(old, new, strict=True)))
