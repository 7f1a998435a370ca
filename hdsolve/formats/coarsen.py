"""Making measured values coarser, so that nearly equal ones count as one response."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from hdsolve.formats.options import ReadOptions
from hdsolve.model.coding import Cell, Codes, occurring, responses_in
from hdsolve.model.exact import Value


def coarsened(codes: Codes, cells: Sequence[Cell], options: ReadOptions) -> Sequence[Cell]:
    """The cells after the option `round` or `levels`. Text stays as it is."""
    if options.round is not None:
        digits = int(options.round)
        return _moved(cells, lambda number: round(number, digits))
    if options.levels is not None:
        return _binned(codes, cells, int(options.levels))
    return cells


def _moved(cells: Sequence[Cell], move: Callable[[Fraction], Fraction]) -> list[Cell]:
    def moved(value: Value) -> Value:
        return value if isinstance(value, str) else move(value)

    return [frozenset(map(moved, cell)) if isinstance(cell, frozenset) else moved(cell) for cell in cells]


def _binned(codes: Codes, cells: Sequence[Cell], levels: int) -> Sequence[Cell]:
    """Each number at the midpoint of its bin. The bins are equal, and span the numbers that occur."""
    used = [cells[code] for code in np.flatnonzero(occurring(codes, len(cells))).tolist()]
    numbers = [value for cell in used for value in responses_in(cell) if not isinstance(value, str)]
    low = min(numbers, default=Fraction(0))
    high = max(numbers, default=Fraction(0))
    if low == high:
        return cells
    step = (high - low) / levels

    def midpoint(number: Fraction) -> Fraction:
        level = min((number - low) // step, levels - 1)
        return low + level * step + step / 2

    return _moved(cells, midpoint)


def coarsening_facts(options: ReadOptions) -> list[str]:
    if options.round is not None:
        return [f"rounded to {options.round} digits"]
    if options.levels is not None:
        return [f"{options.levels} levels"]
    return []
