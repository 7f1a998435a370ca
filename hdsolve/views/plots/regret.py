"""A simulation as a plot."""

from collections.abc import Iterable
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from hdsolve.bandits.simulation.result import Regret, SimulationResult
from hdsolve.model.names import counted
from hdsolve.views import colours
from hdsolve.views.plots.figures import label, new_figure, wrapped_label
from hdsolve.views.text.regret import c_ln_n

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DASHES = ("-", "-.", (0, (5, 1, 1, 1, 1, 1)))
# From this many rows on, only an even sample of them gets a line of its own.
_MOST_THIN_LINES = 60
_TITLE_WIDTH = 30


def regret_figure(result: SimulationResult) -> "Figure":
    """Mean regret against a logarithmic axis of rounds, on which c(f)·ln n is a straight line."""
    figure = new_figure()
    axes = figure.subplots()
    reached = 2
    has_partial = False
    styles = _styles(result.policies)
    for name, policy in result.policies.items():
        colour, dashes = styles[name]
        rows = [row[name] for row in (result.truths or {}).values()]
        _draw_rows(axes, [row for row in rows if row.curve], colour)
        rounds, regrets, errors = np.array(policy.curve).reshape(-1, 3).T
        axes.plot(rounds, regrets, linestyle=dashes, color=colour, lw=2 if rows else 1.5, label=label(name))
        axes.fill_between(rounds, regrets - 2 * errors, regrets + 2 * errors, color=colour, alpha=0.2, lw=0)
        for each in rows or [policy]:
            if each.curve:
                reached = max(reached, result.horizon)
            if each.partial:
                rounds, regrets, _ = np.array(each.partial).T
                axes.plot(rounds, regrets, ":x", color=colour, markevery=[-1], clip_on=False)
                reached = max(reached, each.partial[-1].round)
                has_partial = True
    if any(row.runs for row in (result.truths or {}).values()):
        axes.plot([], [], color="grey", lw=0.6, label="single rows")
    if has_partial:
        axes.plot([], [], ":x", color="grey", label="one unfinished run")
    _draw_bounds(axes, result, reached)
    if result.truths is None:
        axes.legend(loc="upper left", frameon=False)
    else:
        figure.legend(loc="outside lower center", frameon=False, ncols=3, fontsize="small", columnspacing=1)
    axes.set_xscale("log")
    axes.set_xlim(1, reached)
    axes.set_ylim(bottom=-0.02 * axes.get_ylim()[1])
    axes.set_xlabel("rounds, n")
    axes.set_ylabel("mean regret ± 2 standard errors" if result.runs else "regret")
    axes.set_title(_title(result))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _styles(names: Iterable[str]) -> dict[str, tuple[str, Any]]:
    """Each policy's colour and dashes. The one that walks greedy's tree has greedy's colour, and no other does."""
    greedy_styles = cycle((colours.GREEDY, dashes) for dashes in _DASHES)
    other_styles = cycle((colour, dashes) for dashes in _DASHES for colour in colours.OTHERS)
    return {
        name: next(greedy_styles if name.lower().startswith("greedy") else other_styles) for name in names
    }


def _draw_rows(axes: "Axes", rows: list[Regret], colour: str) -> None:
    for row in rows[:: len(rows) // _MOST_THIN_LINES + 1]:
        rounds, regrets, _ = np.array(row.curve).T
        axes.plot(rounds, regrets, color=colour, lw=0.6, alpha=0.4)


def _draw_bounds(axes: "Axes", result: SimulationResult, reached: int) -> None:
    if result.bounds is not None:
        rounds = np.unique(np.geomspace(1, reached, 60).round()).tolist()
        lower = [float(result.bounds.lower(int(n))) for n in rounds]
        axes.plot(rounds, lower, color="black", lw=1, dashes=(2, 1), label="Theorem 11's lower bound")
    if result.c is not None:
        # The line must not flatten the curves, as it would where gaps are tiny and c is huge.
        top = axes.get_ylim()[1]
        line = c_ln_n(result.c, reached)
        name = "c(f)·ln n" if result.truths is None else "largest c(f)·ln n"
        axes.plot([1, reached], [0, line], "--", color="grey", label=f"{name}, a bound for large n")
        axes.set_ylim(top=max(top, min(1.05 * line, 2 * top)))


def _title(result: SimulationResult) -> str:
    if result.truths is not None:
        truth = f"The worst of {counted(result.rows, 'row')}" if result.runs else "Single rows"
    elif result.nearest is not None:
        truth = wrapped_label(f"A truth near {result.nearest.row}", _TITLE_WIDTH, most_lines=3)
    else:
        truth = wrapped_label(f"Truth {result.truth}", _TITLE_WIDTH, most_lines=3)
    if not result.runs:
        return f"{truth}, cut short"
    if result.runs < result.runs_asked:
        return f"{truth}, {result.runs} of {result.runs_asked} runs"
    return f"{truth}, {counted(result.runs, 'run')}"
