"""A tree as the lines of nested, foldable lists, and its rows by depth as bars."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from hdsolve.model.names import counted, some
from hdsolve.trees.compare.result import ComparisonData, paid_by
from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.result import QueryTreeData, heights
from hdsolve.trees.result import TreeData
from hdsolve.views.text.comparison import greedy_title
from hdsolve.views.text.folding import caption, levels_that_fit, unfolded

MOST_LINES = 6000
_OPEN_LINES = 24
# Browsers flatten elements past 512 deep, and a level takes three.
_MOST_LEVELS = 120
_MOST_BARS = 16
_MOST_NAMES = 1000


class TreeItem(NamedTuple):
    """One node. A `fork` opens a list; `closes` counts the lists that end after the node."""

    response: str
    caption: str
    names: str  # Every row that the node stands for, if the caption leaves some out.
    note: str
    leaf: bool
    fork: bool
    unfolded: bool
    closes: int


def tree_items(tree: QueryTreeData, most_lines: int = MOST_LINES) -> list[TreeItem]:
    """The whole levels of a tree that fit in `most_lines`. The first few start unfolded."""
    nodes = tree.nodes
    lines = unfolded(nodes, min(levels_that_fit(nodes, most_lines), _MOST_LEVELS))
    open_levels = levels_that_fit(nodes, _OPEN_LINES)
    below = heights(nodes)
    next_levels = [line.level for line in lines[1:]] + [0]
    items = []
    for line, next_level in zip(lines, next_levels, strict=True):
        node = nodes[line.node]
        is_fork = next_level > line.level
        note = ""
        if is_fork:
            note = f"{counted(node.rows, 'row')} · ≤ {counted(below[line.node], 'query', 'queries')}"
        elif line.hidden:
            note = f"not shown: {line.hidden}"
        item = TreeItem(
            response=line.response,
            caption=caption(node, tree.goal, tree._nouns),
            names=_names_left_out(node, tree),
            note=note,
            leaf=not node.branches,
            fork=is_fork,
            unfolded=line.level < open_levels,
            closes=max(0, line.level - next_level),
        )
        items.append(item)
    return items


def _names_left_out(node: Node, tree: QueryTreeData) -> str:
    if caption(node, tree.goal, tree._nouns) == caption(node, tree.goal, tree._nouns, every_name=True):
        return ""
    return some(node.names, _MOST_NAMES)


def depth_bars(results: Mapping[str, TreeData]) -> list[tuple[str, list[tuple[int, float]]]]:
    """For each depth, or range of depths, each tree's count of rows and its bar's length in percent."""
    histograms = [result.rows_by_depth for result in results.values()]
    depths = [depth for histogram in histograms for depth, rows in enumerate(histogram) if rows]
    start = min(depths)
    stop = max(depths) + 1
    step = math.ceil((stop - start) / _MOST_BARS)
    counts = {}
    for low in range(start, stop, step):
        high = min(low + step, stop) - 1
        name = str(low) if low == high else f"{low}–{high}"
        counts[name] = [sum(histogram[low : high + 1]) for histogram in histograms]
    most = max(map(max, counts.values()))
    return [(name, [(rows, round(100 * rows / most, 1)) for rows in each]) for name, each in counts.items()]


def shown_trees(comparison: ComparisonData) -> dict[str, TreeData]:
    """Greedy's trees and the optimal ones by title: one of the latter if it is best on both counts."""
    greedy = {greedy_title(comparison, tree.rule): tree for tree in comparison.rules}
    depth = comparison.depth
    average = comparison.average
    word = "Optimal" if depth.status == average.status == "optimal" else "Best found"
    for tree, other in ((average, depth), (depth, average)):
        tree_depth, tree_average = paid_by(tree)
        other_depth, other_average = paid_by(other)
        if tree_depth <= other_depth and tree_average <= other_average:
            return {**greedy, word: tree}
    return {**greedy, f"{word}: worst case": depth, f"{word}: average": average}
