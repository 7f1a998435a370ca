"""Making measured values coarser, so that nearly equal ones count as one response."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from hdsolve.formats.options import Options
from hdsolve.model.coding import Codes, occurring
from hdsolve.model.exact import Value


def coarsened(codes: Codes, values: Sequence[Value], options: Options) -> Sequence[Value]:
    """The values after `--round` or `--levels`. Text stays as it is."""
    if options.round is not None:
        return [v if isinstance(v, str) else round(v, int(options.round)) for v in values]
    if options.levels is None:
        return values
    numbers = [
        v
        for code in np.flatnonzero(occurring(codes, len(values)))
        if not isinstance(v := values[int(code)], str)
    ]
    low, levels = min(numbers, default=0), int(options.levels)
    step = Fraction(max(numbers, default=0) - low, levels)
    if not step:
        return values
    half = Fraction(1, 2)
    return [
        v if isinstance(v, str) else low + (min((v - low) // step, levels - 1) + half) * step for v in values
    ]


def coarsening_facts(options: Options) -> list[str]:
    if options.round is not None:
        return [f"rounded to {options.round} digits"]
    return [f"{options.levels} levels"] * (options.levels is not None)
