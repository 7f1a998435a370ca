"""The classes that learning theory and search start from."""

from itertools import combinations, product
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdsolve.families.pieces import numbered, vector_name
from hdsolve.families.registry import Recipe, family, power, whole
from hdsolve.model.coding import bands, code_type
from hdsolve.model.errors import InputError
from hdsolve.model.limits import ASTRONOMICAL, MAX_SIDE
from hdsolve.model.table import Table

_PEAKS_COUNTED = 2000  # With more peaks, the rows are past every limit.


@family("thresholds", "16", whole("n"))
def thresholds(n: int) -> Recipe:
    """Row t is 1 from query t on; the last row is never 1. Identifying it is binary search."""
    return Recipe(
        n + 1, n, lambda: Table._from_integers(~np.tri(n + 1, n, -1, bool), numbered("t", n + 1, 1))
    )


@family("intervals", "8", whole("n"))
def intervals(n: int) -> Recipe:
    """A row is 1 on an interval of the n queries and 0 elsewhere."""

    def build() -> Table:
        low, high = np.triu_indices(n)
        points = np.arange(n)
        names = [f"[{a + 1}..{b + 1}]" for a, b in zip(low.tolist(), high.tolist(), strict=True)]
        return Table._from_integers((low[:, None] <= points) & (points <= high[:, None]), names)

    return Recipe(n * (n + 1) // 2, n, build)


def _choose(n: int, k: int) -> int:
    """C(n, k), or a number past every limit when that would take long to compute."""
    if k > n:
        return 0
    most_factors = 63 if n < ASTRONOMICAL else 1
    if min(k, n - k) > most_factors:
        return ASTRONOMICAL
    return comb(n, k)


@family("unimodal", "5,5", whole("n"), whole("levels"))
def unimodal(n: int, levels: int) -> Recipe:
    """Rows of n values in 0 … levels − 1 that rise strictly to one peak and then fall strictly."""
    if n > 2 * levels - 1:
        raise InputError(
            f"no row of {n} values rises and falls within {levels} levels; give at least {n // 2 + 1}"
        )
    # Under a peak of height h, each of the h lower values may stand once on each side.
    tops = range(levels - 1, n // 2 - 1, -1)

    def build() -> Table:
        cells = []
        for top in tops:
            for left in range(max(0, n - 1 - top), min(n - 1, top) + 1):
                falls = [fall[::-1] for fall in _slopes(top, n - 1 - left)]
                cells += [(*rise, top, *fall) for rise in _slopes(top, left) for fall in falls]
        return Table._from_integers(np.array(sorted(cells), code_type(levels)))

    if n == 1:
        return Recipe(levels, n, build)
    rows = sum(_choose(2 * top, n - 1) for top in tops[:_PEAKS_COUNTED])
    uncounted_tops = tops[_PEAKS_COUNTED:]
    return Recipe(rows, n, build, exact=not uncounted_tops)


def _slopes(top: int, length: int) -> list[tuple[int, ...]]:
    """The strictly rising runs of values below `top`."""
    if length == 0:
        return [()]  # `combinations` would copy the whole range first.
    return list(combinations(range(top), length))


@family("lipschitz", "5,4", whole("n"), whole("levels", least=2), whole("slope", default=1))
def lipschitz(n: int, levels: int, slope: int) -> Recipe:
    """Rows of n values in 0 … levels − 1, with neighbours at most `slope` apart."""
    slope = min(slope, levels - 1)

    def build() -> Table:
        cells: NDArray[Any] = np.arange(levels, dtype=code_type(levels))[:, None]
        for _ in range(n - 1):
            last = cells[:, -1].astype(np.int64)
            low = np.maximum(last - slope, 0)
            counts = np.minimum(last + slope + 1, levels) - low
            following = np.arange(counts.sum()) + np.repeat(low - counts.cumsum() + counts, counts)
            cells = np.column_stack([np.repeat(cells, counts, axis=0), following.astype(cells.dtype)])
        return Table._from_integers(cells)

    if levels > MAX_SIDE:
        return Recipe(levels, n, build, exact=n == 1)
    heights = np.arange(levels)
    ending = np.ones(levels, np.int64)  # How many rows so far end at each height.
    for _ in range(n - 1):
        if ending.sum() > ASTRONOMICAL // (2 * slope + 1):
            return Recipe(int(ending.sum()), n, build, exact=False)
        below = np.concatenate(([0], ending.cumsum()))
        ending = below[np.minimum(heights + slope + 1, levels)] - below[np.maximum(heights - slope, 0)]
    return Recipe(int(ending.sum()), n, build)


@family("linear", "3", whole("dimension"), whole("bound", default=1))
def linear(dimension: int, bound: int) -> Recipe:
    """Row w has <w, x> at query x: whole weights within ±bound, queried at the corners of the cube."""

    def build() -> Table:
        weights = list(product(range(-bound, bound + 1), repeat=dimension))
        corners = list(product((-1, 1), repeat=dimension))
        kind = np.min_scalar_type(-dimension * bound - 1)
        return Table._from_integers(
            np.array(weights, kind) @ np.array(corners, kind).T,
            [vector_name("w", w) for w in weights],
            [vector_name("x", x) for x in corners],
        )

    return Recipe(power(2 * bound + 1, dimension), power(2, dimension), build)


@family("group-testing", "6,2", whole("items"), whole("defective", default=1))
def group_testing(items: int, defective: int) -> Recipe:
    """A row is a set of defective items and a query a pool: 1 if they meet. For --goal identify."""
    if defective > items:
        raise InputError(f"group-testing has {defective} defective among {items} items; give at most {items}")

    def build() -> Table:
        sets = np.array([sum(1 << item for item in each) for each in combinations(range(items), defective)])
        pools = np.arange(1, 2**items)
        cells = np.empty((len(sets), len(pools)), bool)
        for band in bands(cells):
            cells[band] = sets[band, None] & pools

        def names(masks: NDArray[Any]) -> list[str]:
            members = (
                [str(item + 1) for item in range(items) if mask >> item & 1] for mask in masks.tolist()
            )
            return [f"{{{' '.join(each)}}}" for each in members]

        return Table._from_integers(cells, names(sets), names(pools))

    pool_count = power(2, items)
    if items <= 64:  # Beyond, the count is only a number past every limit.
        pool_count -= 1
    return Recipe(_choose(items, defective), pool_count, build)
