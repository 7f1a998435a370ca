"""A simulation as a plot."""

from typing import TYPE_CHECKING

import numpy as np

from hdsolve.bandits.simulation.result import SimulationResult
from hdsolve.views.plots.figures import COLOURS, label, new_figure
from hdsolve.views.text.regret import c_ln_n, counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DASHES = ("-", "-.", ":")


def regret_figure(result: SimulationResult) -> "Figure":
    """Mean regret against a logarithmic axis of rounds, on which c(f)·ln n is a straight line."""
    figure = new_figure()
    axes = figure.subplots()
    for place, (name, policy) in enumerate(result.policies.items()):
        if not policy.curve:
            continue
        rounds, regrets, errors = np.array(policy.curve).T
        colour = COLOURS[place % len(COLOURS)]
        dashes = _DASHES[place // len(COLOURS) % len(_DASHES)]
        axes.plot(rounds, regrets, dashes, color=colour, label=label(name))
        axes.fill_between(rounds, regrets - 2 * errors, regrets + 2 * errors, color=colour, alpha=0.2, lw=0)
    if result.c is not None:
        # The line must not flatten the curves, as it would where gaps are tiny and c is huge.
        top = axes.get_ylim()[1]
        line = c_ln_n(result.c, result.horizon)
        axes.plot([1, result.horizon], [0, line], "--", color="grey", label="c(f)·ln n")
        axes.set_ylim(top=max(top, min(1.05 * line, 2 * top)))
        axes.legend(loc="upper left", frameon=False)
    axes.set_xscale("log")
    axes.set_xlim(1, max(result.horizon, 2))
    axes.set_ylim(bottom=-0.02 * axes.get_ylim()[1])
    axes.set_xlabel("rounds, n")
    axes.set_ylabel("mean regret ± 2 standard errors")
    axes.set_title(f"Truth {label(result.truth)}, {counted(result.runs, 'run')}")
    axes.spines[["top", "right"]].set_visible(False)
    return figure
