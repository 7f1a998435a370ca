"""Which nodes of a tree are shown, and in what words. Every form of a tree draws from here.

Only the nodes that are shown are read, so the top of a large tree costs little.
"""

import re
import textwrap
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.exact import spell
from hdsolve.model.names import counted, either, some
from hdsolve.model.nouns import NO_NOUNS, Nouns
from hdsolve.model.rules import rules_of
from hdsolve.trees.named.nodes import Node, Nodes
from hdsolve.trees.named.result import QueryTreeData, heights
from hdsolve.views.text.terminal import decimal, printable

NO_PARENT = -1
_MOST_NAMES = 200
_MOST_GIVEN = 12
_LINE_OF_A_PICTURE = 80
_MOST_NAMES_OF_A_LABEL = 2
_LONG_RATIO = re.compile(r"(?<![0-9])[0-9]{1,4000}/[1-9][0-9]{19,4000}(?![0-9])")


class TreeLine(NamedTuple):
    """A node as it is shown: after `response` to the line `parent`. `hidden` says what is folded below it."""

    node: int
    level: int
    response: str
    parent: int
    hidden: str


def caption(node: Node, goal: str, nouns: Nouns, every_name: bool = False) -> str:
    """What a node asks, or what a leaf has found.

    Without `every_name`, a long list of rows is cut, and early where the answer is a label or a maximum.
    """
    names = node.names
    if node.query is not None:
        question = node.query.removesuffix("?") + "?"
        if node.guess:
            question = f"Is it {alternatives(names, every_name)}?"
        return question if node.cost is None else f"{question} (cost {spell(node.cost)})"
    if node.pending:
        return f"{nouns.counted(node.rows)} left; the next query is chosen when asked"
    if not names:
        return "done: take the best answer so far"
    if node.label is not None:
        is_listed = every_name or len(names) <= _MOST_NAMES_OF_A_LABEL
        return (
            f"{nouns.labelled(node.label)} ({', '.join(names) if is_listed else nouns.counted(len(names))})"
        )
    if rules_of(goal).maxima_finish:
        maximum = "ε-maximum" if node.near else "maximum"
        return f"{maximum} of {', '.join(names) if every_name else some(names)}"
    return alternatives(names, every_name)


def alternatives(names: Sequence[str], every_name: bool = False) -> str:
    """`relay or wire`. Without `every_name`, a very long list says how many it leaves out."""
    if len(names) > _MOST_NAMES and not every_name:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"]
    return either(names)


def given_text(given: Sequence[tuple[str, str]]) -> str:
    """The answers that a search starts from."""
    return some([f"{query}: {response}" for query, response in given], _MOST_GIVEN)


def near_maximum(eps: Fraction) -> str:
    """What a search with exact answers seeks under ε."""
    return f"a maximum to within ε = {spell(eps)}, from exact answers"


def remarks(tree: QueryTreeData, with_warnings: bool = True) -> list[str]:
    """What the reader of a saved tree must know before following it."""
    lines = [f"Given {given_text(tree.given)}"] if tree.given else []
    if tree.eps and tree.side == "lower":
        lines.append(f"Seeking {near_maximum(tree.eps)}")
    if with_warnings:
        lines += [f"Warning: {warning}" for warning in tree.warnings]
    return lines


def wrapped(text: str, width: int = _LINE_OF_A_PICTURE) -> list[str]:
    """A list of names or a remark as the lines of a picture."""
    return textwrap.wrap(printable(text), width, break_on_hyphens=False) or [""]


def levels_that_fit(nodes: Nodes, most_lines: int) -> int:
    """How many levels of queries can be unfolded within `most_lines`; at least one."""
    level = 0
    lines = 1
    seen = {0}
    frontier = {0}
    while frontier:
        children = []
        for index in frontier:
            children += [branch.child for branch in nodes[index].branches]
            if lines + len(children) > most_lines:
                return max(level, 1)
        lines += len(children)
        frontier = set(children) - seen
        seen |= frontier
        level += 1
    return len(nodes)


def unfolded(
    nodes: Nodes, unfold: int | None = None, most_lines: int = 60, nouns: Nouns = NO_NOUNS
) -> list[TreeLine]:
    """The lines of `unfold` levels, or of as many as fit in `most_lines`, in preorder.

    A shared node is unfolded once, where it is nearest to the root.
    """
    levels = levels_that_fit(nodes, most_lines) if unfold is None else unfold
    below = heights(nodes)
    nearest = _nearest_levels(nodes, levels)
    lines: list[TreeLine] = []
    opened: set[int] = set()
    waiting = [(0, 0, "", NO_PARENT)]
    while waiting:
        index, level, response, parent = waiting.pop()
        node = nodes[index]
        hidden = ""
        if node.branches and (level >= levels or level > nearest[index] or index in opened):
            queries = counted(below[index], "query", "queries")
            hidden = f"{nouns.counted(node.rows)}, at most {queries} from here"
            if nearest[index] < levels:
                hidden += ", as shown elsewhere"
        elif node.branches:
            opened.add(index)
            waiting += [(child, level + 1, answer, len(lines)) for answer, child in reversed(node.branches)]
        response = _LONG_RATIO.sub(lambda ratio: f"{decimal(Fraction(ratio[0]))}…", response)
        lines.append(TreeLine(index, level, response, parent, hidden))
    return lines


def _nearest_levels(nodes: Nodes, levels: int) -> dict[int, int]:
    """The least level of each node that lies within `levels` of the root."""
    nearest = {0: 0}
    frontier = {0}
    level = 0
    while frontier and level < levels:
        level += 1
        children = {branch.child for index in frontier for branch in nodes[index].branches}
        frontier = {child for child in children if child not in nearest}
        nearest |= dict.fromkeys(frontier, level)
    return nearest
