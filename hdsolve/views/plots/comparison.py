"""The rows by number of queries, for greedy's tree and the optimal ones."""

from typing import TYPE_CHECKING, Any

from hdsolve.trees.compare.result import ComparisonData
from hdsolve.trees.result import tree_costs
from hdsolve.views.plots.figures import COLOURS, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS = 40
_MOST_LABELLED_BARS = 10


def comparison_figure(result: ComparisonData) -> "Figure":
    """Bars, or steps if a tree is too deep for them."""
    from matplotlib.ticker import MaxNLocator

    trees = {"Greedy": result.greedy}
    for best in (result.depth, result.average):
        trees[f"{'Least' if best.status == 'optimal' else 'Best found'} {best.objective}"] = best
    figure = new_figure()
    axes = figure.subplots()
    deepest = max(tree_costs(tree)[0] for tree in trees.values())
    bar_width = 0.8 / len(trees)
    for position, (name, tree) in enumerate(trees.items()):
        counts = tree.rows_by_depth
        tree_depth, average = tree_costs(tree)
        style: dict[str, Any] = {
            "color": COLOURS[position],
            "label": f"{name}: depth {tree_depth}, average {float(average):.4g}",
        }
        if deepest > _MOST_BARS:
            axes.step(
                range(1, len(counts)), counts[1:], where="mid", linewidth=len(trees) - position, **style
            )
            continue
        depths = [depth for depth, count in enumerate(counts) if count]
        centres = [depth + (position - 1) * bar_width for depth in depths]
        bars = axes.bar(centres, [counts[depth] for depth in depths], bar_width, **style)
        if deepest <= _MOST_LABELLED_BARS:
            axes.bar_label(bars, fontsize=7, padding=1)
    axes.set(xlabel="Queries", ylabel="Rows", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside upper left", frameon=False)
    return figure
