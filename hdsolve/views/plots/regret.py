"""A simulation as text, as CSV and as a plot."""

import csv
import io
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from hdsolve.bandits.simulation.results import Regret, Regrets
from hdsolve.formats.spreadsheet import as_text
from hdsolve.views.plots.figures import COLOURS, label, new_figure
from hdsolve.views.text.terminal import printable, with_decimal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ARMS_SHOWN = 6
_DASHES = ("-", "-.", ":")


def regret_text(result: Regrets) -> str:
    noise = (
        "Bernoulli rewards" if result.noise == "bernoulli" else f"Gaussian noise with σ² = {result.sigma2}"
    )
    runs = str(result.runs) if result.runs == result.runs_asked else f"{result.runs} of {result.runs_asked}"
    lines = [
        f"Truth {printable(result.truth)}, {noise}; {runs} run{'s' * (result.runs_asked != 1)} of "
        f"{result.horizon} round{'s' * (result.horizon != 1)}, seed {result.seed}"
    ]
    if result.c is not None:
        lines.append(f"c = {with_decimal(result.c)}; c·ln n = {_short(_line(result.c, result.horizon))}")
    if not result.runs:
        return "\n".join([*lines, "No run finished; allow more time, or lower --horizon"])
    width = max(len(printable(name)) for name in result.policies)
    for name, policy in result.policies.items():
        first, *rest = _policy_lines(result, policy)
        lines += ["", f"{printable(name):{width}}  {first}", *(f"{'':{width}}  {line}" for line in rest)]
    return "\n".join(lines)


def _policy_lines(result: Regrets, policy: Regret) -> Iterator[str]:
    last = policy.curve[-1]
    error = f" ± {_short(last.stderr)}" if result.runs > 1 else " (one run, so no standard error)"
    yield f"regret  {_short(last.regret)}{error}"
    pulled = [arm for arm, pulls in enumerate(policy.pulls) if pulls]
    shown = sorted(sorted(pulled, key=lambda arm: -policy.pulls[arm])[:_ARMS_SHOWN])
    parts = [f"{printable(result.arms[arm])} {_short(policy.pulls[arm])}" for arm in shown]
    rest = sum(policy.pulls[arm] for arm in pulled if arm not in shown)
    yield "pulls   " + ", ".join(
        parts + ([f"{len(pulled) - len(shown)} more {_short(rest)}"] if rest else [])
    )
    if policy.branches:
        yield "rounds  " + ", ".join(f"{name} {_short(rounds)}" for name, rounds in policy.branches.items())


def _short(number: float) -> str:
    return f"{number:.0f}" if 1000 <= number < 1e16 else f"{number:.4g}"


def _line(c: Fraction, rounds: int) -> float:
    return float(c if c < 10**300 else 10**300) * math.log(rounds)


def regret_csv(result: Regrets) -> str:
    """One line for each policy and noted round."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["policy", "round", "regret", "stderr"])
    for name, policy in result.policies.items():
        writer.writerows([as_text(name), *point] for point in policy.curve)
    return text.getvalue()


def regret_figure(result: Regrets) -> "Figure":
    """Mean regret against a logarithmic axis of rounds, on which c(f)·ln n is a straight line."""
    figure = new_figure()
    axes = figure.subplots()
    for place, (name, policy) in enumerate(result.policies.items() if result.runs else ()):
        rounds, regrets, errors = np.array(policy.curve).T
        colour, dashes = COLOURS[place % len(COLOURS)], _DASHES[place // len(COLOURS) % len(_DASHES)]
        axes.plot(rounds, regrets, dashes, color=colour, label=label(name))
        axes.fill_between(rounds, regrets - 2 * errors, regrets + 2 * errors, color=colour, alpha=0.2, lw=0)
    if result.c is not None:
        # The line must not flatten the curves, as it would where gaps are tiny and c is huge.
        top, line = axes.get_ylim()[1], _line(result.c, result.horizon)
        axes.plot([1, result.horizon], [0, line], "--", color="grey", label="c(f)·ln n")
        axes.set_ylim(top=max(top, min(1.05 * line, 2 * top)))
        axes.legend(loc="upper left", frameon=False)
    axes.set_xscale("log")
    axes.set_xlim(1, max(result.horizon, 2))
    axes.set_ylim(bottom=-0.02 * axes.get_ylim()[1])
    axes.set_xlabel("rounds, n")
    axes.set_ylabel("mean regret ± 2 standard errors")
    axes.set_title(f"Truth {label(result.truth)}, {result.runs} run{'s' * (result.runs != 1)}")
    axes.spines[["top", "right"]].set_visible(False)
    return figure
