"""A tree as the lines of nested, foldable lists, and its rows by depth as bars."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hdsolve.trees.named.nodes import heights
from hdsolve.views.text.folding import caption, counted, levels_that_fit, unfolded

MOST_LINES = 6000
_OPEN_LINES = 24
# Browsers flatten elements past 512 deep, and a level takes three.
_MOST_LEVELS = 120
_MOST_BARS = 16


class Item(NamedTuple):
    """One node. A `fork` opens a list; `closes` counts the lists that end after the node."""

    response: str
    caption: str
    note: str
    leaf: bool
    fork: bool
    unfolded: bool
    closes: int


def items(tree: Any, most: int = MOST_LINES) -> list[Item]:
    """The whole levels of a QueryTree that fit in `most` lines. The first few start unfolded."""
    nodes = tree.nodes
    lines = unfolded(nodes, min(levels_that_fit(nodes, most), _MOST_LEVELS))
    shown, below = levels_that_fit(nodes, _OPEN_LINES), heights(nodes)
    result = []
    for line, following in zip(lines, [*(line.level for line in lines[1:]), 0], strict=True):
        node, fork = nodes[line.node], following > line.level
        note = f"not shown: {line.hidden}" if line.hidden else ""
        if fork:
            note = f"{counted(node.rows, 'row')} · ≤ {counted(below[line.node], 'query', 'queries')}"
        text, closes = caption(node, tree.goal), max(0, line.level - following)
        result.append(Item(line.response, text, note, not node.branches, fork, line.level < shown, closes))
    return result


def depth_bars(results: Mapping[str, Any]) -> list[tuple[str, list[tuple[int, float]]]]:
    """For each depth, or range of depths, each tree's count of rows and its bar's length in percent."""
    counts = [result.rows_by_depth for result in results.values()]
    used = [depth for each in counts for depth, rows in enumerate(each) if rows]
    first, stop = min(used), max(used) + 1
    step = -(-(stop - first) // _MOST_BARS)
    spans = [(low, min(low + step, stop)) for low in range(first, stop, step)]
    sums = [[sum(each[low:high]) for each in counts] for low, high in spans]
    most = max(map(max, sums))
    return [
        (str(low) if high == low + 1 else f"{low}–{high - 1}", [(n, round(100 * n / most, 1)) for n in rows])
        for (low, high), rows in zip(spans, sums, strict=True)
    ]


def shown_trees(comparison: Any) -> dict[str, Any]:
    """Greedy's tree and the optimal ones by title: one of the latter if it is best on both counts."""
    depth, average = comparison.depth, comparison.average
    word = "Optimal" if depth.status == average.status == "optimal" else "Best found"
    for tree, other in ((average, depth), (depth, average)):
        if tree.depth <= other.depth and tree.average <= other.average:
            return {"Greedy": comparison.greedy, word: tree}
    return {"Greedy": comparison.greedy, f"{word}: worst case": depth, f"{word}: average": average}
