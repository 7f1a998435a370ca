"""Allocations as a plot: one heat map of rows by arms for each of γ, φ and ψ, on one logarithmic scale."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation
from hdsolve.lp.polling import Array
from hdsolve.views.plots.figures import new_figure, wrapped_label
from hdsolve.views.text.terminal import decimal

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TITLES = {"gamma": "γ: the optimal pulls", "phi": "φ: in Conflict", "psi": "ψ: in Fallback"}
_MOST_TICKS = 24
_LONGEST_NAME = 40
_WRAPPED_ROWS = 12
# Up to this size, each cell shows its number.
_WRITTEN_ROWS = 16
_WRITTEN_ARMS = 8


def allocation_figure(result: AllocationResult[Any]) -> "Figure":
    from matplotlib.colors import Normalize

    rows = result.allocations
    # Long names make the figure larger, and not the heat maps smaller.
    across = 9 + _room_for(row.name for row in rows)
    down = min(6.7, 1.9 + 0.4 * len(rows)) + _room_for(result.arms)
    figure = new_figure(across, down)
    if not rows:
        figure.text(0.5, 0.5, "No row was solved within the limit.", ha="center")
        return figure
    shown = [program for program in _TITLES if any(getattr(row, program) for row in rows)]
    grids = [_logarithms(rows, program) for program in shown]
    pulled = np.concatenate([grid[np.isfinite(grid)] for grid in grids])
    low = math.floor(pulled.min()) if len(pulled) else 0
    high = math.ceil(pulled.max()) if len(pulled) else 1
    scale = Normalize(low - 0.2 * max(high - low, 1), max(high, low + 1))
    panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
    for axes, program, grid in zip(panels, shown, grids, strict=True):
        image = axes.imshow(grid, cmap="Blues", norm=scale, aspect="auto", interpolation="nearest")
        _name_panel(axes, rows, program)
        if len(rows) <= _WRITTEN_ROWS and len(result.arms) <= _WRITTEN_ARMS:
            _write_cells(axes, rows, program, np.asarray(scale(np.nan_to_num(grid))))
    bar = figure.colorbar(image, ax=panels, label="pulls per ln n, for large n (blank: none)")
    powers = range(low, high + 1, (high - low) // 8 + 1)
    bar.set_ticks(list(powers), labels=[f"$10^{{{power}}}$" for power in powers])
    return figure


def _room_for(names: Iterable[str]) -> float:
    """The inches that the longest name takes."""
    return 0.1 * min(max(map(len, names), default=0), _LONGEST_NAME)


def _logarithms(rows: Sequence[RowAllocation], program: str) -> Array:
    """log₁₀ of each entry, which a float holds even if the entry is too large for one; NaN for 0."""
    grid = np.full((len(rows), len(rows[0].arms)), np.nan)
    for at, row in enumerate(rows):
        for arm, pulls in enumerate(getattr(row, program) or ()):
            if pulls:
                grid[at, arm] = math.log10(pulls.numerator) - math.log10(pulls.denominator)
    return grid


def _name_panel(axes: "Axes", rows: Sequence[RowAllocation], program: str) -> None:
    axes.set_title(_TITLES[program], fontsize="medium")
    arms = rows[0].arms
    across = range(0, len(arms), (len(arms) - 1) // (_MOST_TICKS // 2) + 1)
    names = [wrapped_label(arms[arm], _LONGEST_NAME, 2 if len(arms) <= 4 else 1) for arm in across]
    axes.set_xticks(across, names, rotation=90 if sum(map(len, names)) > 20 else 0, fontsize="small")
    down = range(0, len(rows), (len(rows) - 1) // _MOST_TICKS + 1)
    most_lines = 2 if len(rows) <= _WRAPPED_ROWS else 1
    titles = [
        f"{wrapped_label(rows[at].name, _LONGEST_NAME, most_lines)}, c = {_short(rows[at].c)}" for at in down
    ]
    axes.set_yticks(down, titles)
    axes.tick_params("y", labelsize="small")


def _write_cells(axes: "Axes", rows: Sequence[RowAllocation], program: str, shades: Array) -> None:
    for at, row in enumerate(rows):
        for arm, pulls in enumerate(getattr(row, program) or ()):
            if pulls:
                colour = "white" if shades[at, arm] > 0.6 else "black"
                axes.text(arm, at, _short(pulls), ha="center", va="center", fontsize="x-small", color=colour)


def _short(value: Fraction) -> str:
    return f"{float(value):.4g}" if value < 10**300 else decimal(value)
