"""Results as HTML for a notebook, from the pieces of the report.

Each function gives one `<div>` that brings its own style and needs no script.
"""

from typing import TYPE_CHECKING, Any

from markupsafe import escape

from hdsolve.trees.result import tree_of
from hdsolve.views.html.compared import best_trees, greedy_trees
from hdsolve.views.html.environment import fill
from hdsolve.views.html.figures import embedded
from hdsolve.views.html.wording import ReaderWords
from hdsolve.views.plots.regret import regret_figure
from hdsolve.views.text.haystack import describe_haystack
from hdsolve.views.text.regret import has_curves, regret_text
from hdsolve.views.text.trees import summary

if TYPE_CHECKING:
    from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation
    from hdsolve.bandits.simulation.result import SimulationResult
    from hdsolve.dimensions.result import DimensionBounds
    from hdsolve.haystack.result import HaystackData
    from hdsolve.trees.compare.result import ComparisonData
    from hdsolve.trees.named.result import QueryTreeData
    from hdsolve.trees.result import TreeData

_TREE_LINES = 1500


def haystack_html(result: "HaystackData") -> str:
    return _cell("haystack", result=result, lines=describe_haystack(result).split("\n"))


def query_tree_html(tree: "QueryTreeData") -> str:
    return _cell("query_tree", tree=tree, words=ReaderWords.of_tree(tree), tree_lines=_TREE_LINES)


def tree_result_html(result: "TreeData") -> str:
    return _cell(
        "tree_result",
        facts=summary(result),
        warnings=result.warnings,
        is_greedy=result.method == "greedy",
        tree=result._tree,
        words=None if result._tree is None else ReaderWords.of_tree(result._tree),
        tree_lines=_TREE_LINES,
    )


def comparison_html(result: "ComparisonData") -> str:
    return _cell(
        "comparison",
        result=result,
        words=ReaderWords.of_tree(tree_of(result.greedy)),
        best=best_trees(result),
        greedy=greedy_trees(result),
        tree_lines=_TREE_LINES,
    )


def dimensions_html(result: "DimensionBounds") -> str:
    return _cell("dimensions", result=result)


def allocation_html(result: "RowAllocation") -> str:
    return _cell("allocation", result=result)


def allocations_html(result: "AllocationResult[Any]") -> str:
    return _cell("allocations", result=result)


def simulation_html(result: "SimulationResult") -> str:
    if not has_curves(result):
        return _cell("text", lines=regret_text(result).split("\n"))
    return _cell("simulation", result=result, svg=embedded(regret_figure(result)))


def report_html(page: str) -> str:
    # In a frame, a bare `#trees` would be a place in the notebook's own page.
    framed = page.replace('<a href="#', '<a href="about:srcdoc#')
    return _cell("report", page=escape(framed))


def _cell(template: str, **context: Any) -> str:
    return fill(f"notebook/{template}.html", **context)
