"""The rows by number of queries, or else the costs, for greedy's trees and the optimal ones."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

from hdsolve.trees.compare.result import ComparisonData, paid_by
from hdsolve.trees.result import TreeData, tree_costs, tree_of
from hdsolve.views import colours
from hdsolve.views.plots.figures import label, new_figure
from hdsolve.views.text.comparison import greedy_title, measure_name
from hdsolve.views.text.terminal import decimal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS = 40
_MOST_LABELLED_BARS = 10
# Greedy's rules share its colour, and differ in these.
_HATCHES = ("", "///", "...", "xxx", "\\\\\\")
_DASHES = ("-", "--", ":", "-.")


def comparison_figure(result: ComparisonData) -> "Figure":
    trees = {label(greedy_title(result, tree.rule)): tree for tree in result.rules}
    for best in (result.depth, result.average):
        word = "Least" if best.status == "optimal" else "Best found"
        trees[f"{word} {measure_name(best.objective, result.priced)}"] = best
    return _costs_figure(result, trees) if result.priced else _depths_figure(trees)


def _colour(tree: TreeData) -> str:
    return colours.GREEDY if tree.method == "greedy" else colours.BEST[tree.objective]


def _bar_style(tree: TreeData, position: int) -> dict[str, Any]:
    hatch = _HATCHES[position % len(_HATCHES)] if tree.method == "greedy" else ""
    return {"facecolor": _colour(tree), "edgecolor": "white", "linewidth": 0, "hatch": hatch}


def _costs_figure(result: ComparisonData, trees: dict[str, TreeData]) -> "Figure":
    """Each tree's worst-case and average cost, against a line at the proved lower bound."""
    figure = new_figure(height=1.3 + 0.4 * len(trees))
    panels = figure.subplots(1, 2, sharey=True)
    problem = tree_of(result.greedy)._problem
    unit = None if problem is None else problem.setting.cost_title
    costs_by_measure = zip(*map(paid_by, trees.values()), strict=True)
    for axes, best, costs in zip(panels, (result.depth, result.average), costs_by_measure, strict=True):
        # Costs may be past the range of floats, and their ratios are not.
        dearest = max(costs) or Fraction(1)
        bars = axes.barh(list(trees), [float(cost / dearest) for cost in costs])
        for position, (bar, tree) in enumerate(zip(bars, trees.values(), strict=True)):
            bar.set(**_bar_style(tree, position))
        axes.bar_label(bars, list(map(decimal, costs)), fontsize=8, padding=3)
        line = axes.axvline(float((best.lower or 0) / dearest), color="black", linestyle=":", linewidth=1)
        axes.set(title=measure_name(best.objective, True).capitalize(), xticks=[], xlim=(0, 1.25))
        axes.set_xlabel(label(unit or "", 30))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.legend([line], ["No tree costs less"], loc="outside lower right", frameon=False)
    return figure


def _depths_figure(trees: dict[str, TreeData]) -> "Figure":
    """Bars, or steps if a tree is too deep for them."""
    from matplotlib.ticker import MaxNLocator

    figure = new_figure()
    axes = figure.subplots()
    deepest = max(tree_costs(tree)[0] for tree in trees.values())
    bar_width = 0.8 / len(trees)
    for position, (name, tree) in enumerate(trees.items()):
        counts = tree.rows_by_depth
        tree_depth, average = tree_costs(tree)
        entry = f"{name}: depth {tree_depth}, average {float(average):.4g}"
        if deepest > _MOST_BARS:
            axes.step(
                range(1, len(counts)),
                counts[1:],
                where="mid",
                linewidth=len(trees) - position,
                color=_colour(tree),
                linestyle=_DASHES[position % len(_DASHES)] if tree.method == "greedy" else "-",
                label=entry,
            )
            continue
        depths = [depth for depth, count in enumerate(counts) if count]
        centres = [depth + (position - (len(trees) - 1) / 2) * bar_width for depth in depths]
        heights = [counts[depth] for depth in depths]
        bars = axes.bar(centres, heights, bar_width, label=entry, **_bar_style(tree, position))
        if deepest <= _MOST_LABELLED_BARS:
            axes.bar_label(bars, fontsize=7, padding=1)
    nouns = tree_of(next(iter(trees.values())))._nouns
    # The bar of a lone tree stands beside its depth, whose tick would otherwise be off the axis.
    axes.set_xlim(right=deepest + 0.5)
    is_uncertain = any(tree._is_uncertain for tree in trees.values())
    axes.set(
        xlabel="Queries, with the worst responses" if is_uncertain else "Queries",
        ylabel=nouns.rows.capitalize(),
        ylim=(0, None),
    )
    axes.spines[["top", "right"]].set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(
        loc="outside upper left",
        frameon=False,
        ncols=1 if len(trees) < 5 else 2,
        fontsize=None if len(trees) < 5 else 8,
    )
    return figure
