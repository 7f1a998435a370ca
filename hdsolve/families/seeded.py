"""Random tables that a seed fixes for good: they use only PCG64's raw stream, which NumPy keeps stable."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdsolve.families.pieces import numbered
from hdsolve.families.registry import Recipe, family, rational, whole
from hdsolve.model.coding import bands, code_type
from hdsolve.model.errors import InputError
from hdsolve.model.limits import MAX_SIDE
from hdsolve.model.table import Table

_SEED = whole("seed", least=0, default=0)


def _drawn(
    rows: int, queries: int, seed: int, levels: int, entries: Callable[[NDArray[Any]], Any]
) -> NDArray[Any]:
    """`entries` of uniform 63-bit numbers, one a cell."""
    stream = np.random.PCG64(seed)
    cells = np.empty((rows, queries), code_type(levels))
    for band in bands(cells):
        cells[band] = entries((stream.random_raw(cells[band].shape) >> 1).astype(np.int64))
    return cells


@family("random", "20,8", whole("rows"), whole("queries"), whole("levels", default=2), _SEED)
def random(rows: int, queries: int, levels: int, seed: int) -> Recipe:
    """Entries uniform in 0 … levels − 1."""
    if levels > MAX_SIDE:
        raise InputError(f"random's levels is {levels}, past the limit of {MAX_SIDE:,}; give fewer")
    return Recipe(
        rows,
        queries,
        lambda: Table._from_integers(_drawn(rows, queries, seed, levels, lambda draw: draw % levels)),
    )


@family(
    "symptoms",
    "30,12",
    whole("rows"),
    whole("queries"),
    rational("density", lambda d: 0 < d < 1, "above 0 and below 1", "1/5"),
    _SEED,
)
def symptoms(rows: int, queries: int, density: Fraction, seed: int) -> Recipe:
    """A sparse table of causes by symptoms: each entry is 1 with probability `density`. For --goal guess."""
    cut = int(density * 2**63)
    return Recipe(
        rows, queries, lambda: Table._from_integers(_drawn(rows, queries, seed, 2, lambda draw: draw < cut))
    )


@family("random-bandit", "20,5", whole("rows"), whole("arms"), _SEED)
def random_bandit(rows: int, arms: int, seed: int) -> Recipe:
    """One best arm a row, placed uniformly, with a mean uniform in 5 … 9; the others uniform below it."""

    def entries(uniform: NDArray[Any]) -> NDArray[Any]:
        top = 5 + uniform[:, :1] % 5
        means: NDArray[Any] = uniform // 5 % top
        np.put_along_axis(means, (uniform[:, :1] >> 24) % arms, top, axis=1)
        return means

    return Recipe(
        rows,
        arms,
        lambda: Table._from_integers(_drawn(rows, arms, seed, 10, entries), None, numbered("A", arms, 1)),
    )
