"""A comparison as text and as a plot. `result` is a Comparison, which lives on a higher floor."""

import textwrap
from typing import TYPE_CHECKING, Any

from hdsolve.model.bounds import Bound
from hdsolve.views.plots.figures import COLOURS, new_figure
from hdsolve.views.text.terminal import decimal, interval, outward, printable, with_decimal
from hdsolve.views.text.trees import aligned, stopped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH = 100
_MOST_BARS = 40


def ladder(result: Any) -> list[tuple[str, str, str, str]]:
    greedy, implied, ratios = result.greedy, result.implied, result.ratios
    rungs = [
        ("Optimal", _cell(result.depth), _cell(result.average), _cell(result.randomized)),
        ("Greedy", str(greedy.depth), with_decimal(greedy.average), ""),
    ]
    if implied is not None:
        rungs.insert(
            0, ("Lower bound from HD", str(implied.worst_case), "", with_decimal(implied.randomized))
        )
        rungs.append(("Greedy's guarantee from HD", str(implied.greedy), "", ""))
    average = "Average" if greedy.total is not None else "Average under the prior"
    quotients = "Greedy / optimal", _decimals(ratios["depth"]), _decimals(ratios["average"]), ""
    return [("Queries", "Worst case", average, "Randomized"), *rungs, quotients]


def _cell(bound: Bound) -> str:
    return interval(bound) if bound.status == "optimal" else _decimals(bound)


def _decimals(bound: Bound) -> str:
    sides = [side for side in dict.fromkeys((bound.lower, bound.upper)) if side is not None]
    return " to ".join(outward(*sides) if len(sides) == 2 else map(decimal, sides))


def remarks(result: Any) -> list[str]:
    lines = [result.hd_reason or f"The haystack dimension (HD) is {interval(result.hd)}."]
    lines += map(str, result.mistakes)
    if fine := [name for name, ratio in result.ratios.items() if ratio.upper == 1]:
        lines.append(f"Greedy is optimal for the {' and the '.join(fine)}.")
    parts = {
        "HD": result.hd,
        "depth": result.depth,
        "average": result.average,
        "randomized": result.randomized,
    }
    if short := [name for name, part in parts.items() if part is not None and part.status != "optimal"]:
        more = "" if result.interrupted else " A larger --time-limit may close them."
        lines.append(
            f"Not closed, {stopped(result.interrupted)}: {', '.join(short)}. The bounds are proved.{more}"
        )
    return [*lines, *result.borrowed]


def text(result: Any) -> str:
    sentences = (textwrap.fill(printable(line), _WIDTH, break_on_hyphens=False) for line in remarks(result))
    return "\n".join([aligned(ladder(result)), "", *sentences])


def figure(result: Any) -> "Figure":
    from matplotlib.ticker import MaxNLocator

    trees = {"Greedy": result.greedy}
    for objective in ("depth", "average"):
        best = getattr(result, objective)
        trees[f"{'Least' if best.status == 'optimal' else 'Best found'} {objective}"] = best
    picture = new_figure()
    axes = picture.subplots()
    deepest, width = max(tree.depth for tree in trees.values()), 0.8 / len(trees)
    for at, (name, tree) in enumerate(trees.items()):
        counts = tree.rows_by_depth
        style: dict[str, Any] = {
            "color": COLOURS[at],
            "label": f"{name}: depth {tree.depth}, average {float(tree.average):.4g}",
        }
        if deepest > _MOST_BARS:
            axes.step(range(1, len(counts)), counts[1:], where="mid", linewidth=len(trees) - at, **style)
            continue
        depths = [depth for depth, count in enumerate(counts) if count]
        bars = axes.bar([d + (at - 1) * width for d in depths], [counts[d] for d in depths], width, **style)
        if deepest <= _MOST_BARS // 4:
            axes.bar_label(bars, fontsize=7, padding=1)
    axes.set(xlabel="Queries", ylabel="Rows", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    picture.legend(loc="outside upper left", frameon=False)
    return picture
