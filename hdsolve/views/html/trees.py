"""A tree as the lines of nested, foldable lists."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hdsolve.model.names import some
from hdsolve.trees.compare.result import MistakeData
from hdsolve.trees.named.nodes import Node, Nodes
from hdsolve.trees.named.result import QueryTreeData, heights
from hdsolve.views.html.wording import ReaderWords
from hdsolve.views.text.folding import NO_PARENT, TreeLine, caption, levels_that_fit, unfolded

MOST_LINES = 6000
_OPEN_LINES = 48
# Browsers flatten elements past 512 deep, and a level takes two.
_MOST_LEVELS = 200
_MOST_NAMES = 1000
# A branch that is indented this often wraps back to the margin, unless it is about to end.
WRAP_LEVELS = 5
_LAST_LEVELS = 2


class TreeItem(NamedTuple):
    """One node. A `fork` opens a list, which may wrap to the margin; `closes` counts the lists that end here."""

    level: int
    response: str
    caption: str
    price: str
    names: str  # Every row that the node stands for, if the caption leaves some out.
    note: str
    leaf: bool
    fork: bool
    unfolded: bool
    wraps: bool
    closes: int
    mistakes: Sequence[MistakeData]  # Those made here or, where the lines end, further on.


def tree_items(
    tree: QueryTreeData, most_lines: int = MOST_LINES, mistakes: Sequence[MistakeData] = ()
) -> list[TreeItem]:
    """The whole levels of a tree that fit in `most_lines`. The first few start unfolded, as do the ways to mistakes."""
    nodes = tree.nodes
    words = ReaderWords.of_tree(tree)
    lines = unfolded(nodes, min(levels_that_fit(nodes, most_lines), _MOST_LEVELS))
    open_levels = levels_that_fit(nodes, _OPEN_LINES)
    below = heights(nodes)
    mistakes_by_line = _placed(mistakes, nodes, lines)
    ways_to_mistakes = {line for position in mistakes_by_line for line in _way_to(position, lines)}
    forks = {line.parent for line in lines}
    opened_nodes = {lines[position].node for position in forks - {NO_PARENT}}
    next_levels = [line.level for line in lines[1:]] + [0]
    items = []
    for position, line in enumerate(lines):
        node = nodes[line.node]
        is_fork = position in forks
        note = ""
        if node.branches:
            note = f"{words.nouns.counted(node.rows)}, at most {words.counted(below[line.node])}"
        if line.hidden:
            note = f"{'shown elsewhere' if line.node in opened_nodes else 'not shown'}: {note}"
        is_at_margin = line.level > 0 and line.level % WRAP_LEVELS == 0
        # A fold would take as many lines as these leaves do.
        is_twig = below[line.node] == 1 and len(node.branches) <= 2
        item = TreeItem(
            level=line.level,
            response=line.response,
            caption=node_caption(node, tree, words),
            price="" if node.cost is None else words.price(node.cost),
            names=_names_left_out(node, tree, words),
            note=note,
            leaf=not node.branches,
            fork=is_fork,
            unfolded=line.level < open_levels or is_twig or position in ways_to_mistakes,
            wraps=is_fork and is_at_margin and below[line.node] > _LAST_LEVELS,
            closes=max(0, line.level - next_levels[position]),
            mistakes=mistakes_by_line.get(position, ()),
        )
        items.append(item)
    return items


def node_caption(node: Node, tree: QueryTreeData, words: ReaderWords, every_name: bool = False) -> str:
    """The caption without the cost, which a page sets apart. In a game, a maximum is a win."""
    if words.is_guessed and node.found and not tree.eps:
        return f"solved: it is {', '.join(node.names) if every_name else some(node.names)}"
    if words.is_guessed and node.query is not None:
        return f"Guess {node.query}"
    return caption(node._replace(cost=None), tree.goal, words.nouns, every_name)


def _names_left_out(node: Node, tree: QueryTreeData, words: ReaderWords) -> str:
    if node_caption(node, tree, words) == node_caption(node, tree, words, every_name=True):
        return ""
    return some(node.names, _MOST_NAMES)


def _placed(
    mistakes: Sequence[MistakeData], nodes: Nodes, lines: Sequence[TreeLine]
) -> dict[int, list[MistakeData]]:
    """The mistakes by the position of the last line on their way."""
    positions = {line.node: position for position, line in enumerate(lines)}
    placed = defaultdict(list)
    for mistake in mistakes:
        index = 0
        for _, response in mistake.path:
            # Under `max`, one response may lead both to a leaf and to a query.
            children = (child for answer, child in nodes[index].branches if answer == response)
            child = next(child for child in children if nodes[child].branches)
            if child not in positions:
                break
            index = child
        placed[positions[index]].append(mistake)
    return placed


def _way_to(position: int, lines: Sequence[TreeLine]) -> list[int]:
    way = []
    while position != NO_PARENT:
        way.append(position)
        position = lines[position].parent
    return way
