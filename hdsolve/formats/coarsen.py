"""Making measured values coarser, so that nearly equal ones count as one response."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from hdsolve.formats.options import ReadOptions
from hdsolve.model.coding import Codes, occurring
from hdsolve.model.exact import Value


def coarsened(codes: Codes, values: Sequence[Value], options: ReadOptions) -> Sequence[Value]:
    """The values after the option `round` or `levels`. Text stays as it is."""
    if options.round is not None:
        digits = int(options.round)
        return [value if isinstance(value, str) else round(value, digits) for value in values]
    if options.levels is not None:
        return _binned(codes, values, int(options.levels))
    return values


def _binned(codes: Codes, values: Sequence[Value], levels: int) -> Sequence[Value]:
    """Each number at the midpoint of its bin. The bins are equal, and span the numbers that occur."""
    used = [values[code] for code in np.flatnonzero(occurring(codes, len(values))).tolist()]
    numbers = [value for value in used if not isinstance(value, str)]
    low = min(numbers, default=Fraction(0))
    high = max(numbers, default=Fraction(0))
    if low == high:
        return values
    step = (high - low) / levels

    def midpoint(number: Fraction) -> Fraction:
        level = min((number - low) // step, levels - 1)
        return low + level * step + step / 2

    return [value if isinstance(value, str) else midpoint(value) for value in values]


def coarsening_facts(options: ReadOptions) -> list[str]:
    if options.round is not None:
        return [f"rounded to {options.round} digits"]
    if options.levels is not None:
        return [f"{options.levels} levels"]
    return []
