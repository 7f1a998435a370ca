"""Which nodes of a tree are shown, and in what words. Every form of a tree draws from here."""

import re
from fractions import Fraction
from typing import NamedTuple

from hdsolve.trees.named.nodes import Node, Nodes, heights
from hdsolve.views.text.terminal import decimal

_NAMES_SHOWN = 4
_LONG_RATIO = re.compile(r"(?<![0-9])[0-9]{1,4000}/[1-9][0-9]{19,4000}(?![0-9])")


class Line(NamedTuple):
    """A node as it is shown: after `response` to the line `parent`. `hidden` says what is folded below it."""

    node: int
    level: int
    response: str
    parent: int
    hidden: str


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def some(names: tuple[str, ...], shown: int = _NAMES_SHOWN) -> str:
    """A list of names, cut short if it is long."""
    if len(names) <= shown:
        return ", ".join(names)
    return f"{', '.join(names[: shown - 1])} and {len(names) - shown + 1} more"


def caption(node: Node, goal: str) -> str:
    """What a node asks, or what a leaf has found."""
    if node.query is not None:
        return f"Is it {node.query}?" if node.guess else node.query.removesuffix("?") + "?"
    if node.pending:
        return f"{counted(node.rows, 'row')} left; the next query is chosen when asked"
    if not node.found:
        return "done: take the best answer so far"
    if node.label is not None:
        return f"{node.label} ({some(node.found) if node.rows <= 2 else counted(node.rows, 'row')})"
    return f"maximum of {some(node.found)}" if goal == "max" else some(node.found)


def levels_that_fit(nodes: Nodes, most: int) -> int:
    """How many levels of queries can be unfolded within `most` lines; at least one."""
    level, lines, seen, frontier = 0, 1, {0}, {0}
    while frontier:
        children = [branch.child for index in frontier for branch in nodes[index].branches]
        lines += len(children)
        if lines > most:
            return max(level, 1)
        frontier = set(children) - seen
        seen |= frontier
        level += 1
    return len(nodes)


def unfolded(nodes: Nodes, unfold: int | None = None, most: int = 60) -> list[Line]:
    """The lines of `unfold` levels, or of as many as fit in `most` lines, in preorder.

    A shared node is unfolded once, where it is nearest to the root.
    """
    levels = levels_that_fit(nodes, most) if unfold is None else unfold
    below, nearest = heights(nodes), _nearest_levels(nodes)
    lines: list[Line] = []
    opened: set[int] = set()
    waiting = [(0, 0, "", -1)]
    while waiting:
        index, level, response, parent = waiting.pop()
        node, hidden = nodes[index], ""
        if node.branches and (level >= levels or level > nearest[index] or index in opened):
            hidden = (
                f"{counted(node.rows, 'row')}, at most {counted(below[index], 'query', 'queries')} from here"
            )
            hidden += "" if nearest[index] >= levels else ", as shown elsewhere"
        elif node.branches:
            opened.add(index)
            waiting += [(child, level + 1, answer, len(lines)) for answer, child in reversed(node.branches)]
        response = _LONG_RATIO.sub(lambda ratio: f"{decimal(Fraction(ratio[0]))}…", response)
        lines.append(Line(index, level, response, parent, hidden))
    return lines


def _nearest_levels(nodes: Nodes) -> list[int]:
    nearest = [0] + [len(nodes)] * (len(nodes) - 1)
    for index, node in enumerate(nodes):
        for branch in node.branches:
            nearest[branch.child] = min(nearest[branch.child], nearest[index] + 1)
    return nearest
