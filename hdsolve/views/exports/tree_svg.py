"""A tree as an SVG picture that reads from left to right, with one row of the page for each leaf."""

import unicodedata
from html import escape
from itertools import accumulate

from hdsolve.model.exact import spell
from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.text.folding import TreeLine, caption, given_text, unfolded
from hdsolve.views.text.terminal import printable

_MOST_NODES = 250
_LONGEST_TEXT = 56
_LONGEST_NAMES = 140
# Lengths in pixels.
_MARGIN = 12
_PITCH = 32  # From one leaf to the next.
_BOX = 24  # The height of a box.
_PADDING = 9
_STEM = 12  # From a box to the fork of its edges.
_FONT = 'font-family="Helvetica, Arial, sans-serif" font-size="13"'
_STYLES = {
    "query": 'rx="4" fill="#e3f0f9" stroke="#0072b2"',
    "leaf": 'rx="12" fill="#e2f5ee" stroke="#009e73"',
    "folded": 'rx="4" fill="#f4f4f4" stroke="#777" stroke-dasharray="4 3"',
}


def to_svg(tree: QueryTreeData, unfold: int | None = None) -> str:
    nodes = tree.nodes
    lines = unfolded(nodes, unfold, _MOST_NODES)
    captions = [caption(nodes[line.node], tree.goal) for line in lines]
    texts = [
        _box_text(nodes[line.node], words, line.hidden) for line, words in zip(lines, captions, strict=True)
    ]
    widths = [_width(text) + 2 * _PADDING for text in texts]
    lefts, forks = _columns(lines, widths)
    heading = _shorten(f"Given {given_text(tree.given)}", _LONGEST_NAMES) if tree.given else ""
    middles = _middles(lines, top=_MARGIN + (_PITCH if heading else 0))
    width = max(lefts[line.level] + own for line, own in zip(lines, widths, strict=True)) + _MARGIN
    width = max(width, _width(heading) + 2 * _MARGIN)
    height = max(middles) + _BOX // 2 + _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" {_FONT} role="img" aria-label="Query tree">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
    ]
    if heading:
        parts.append(f'<text x="{_MARGIN}" y="{_MARGIN + _BOX // 2}" fill="#444">{escape(heading)}</text>')
    for at, line in enumerate(lines):
        x = lefts[line.level]
        y = middles[at]
        if line.level:
            start = lefts[line.level - 1] + widths[line.parent]
            fork = forks[line.level]
            parts.append(_edge(f"M{start} {middles[line.parent]}H{fork}V{y}H{x}", fork, y, line.response))
        node = nodes[line.node]
        title = printable(", ".join(node.names if node.found else ()) or captions[at])
        parts.append(
            f'<g class="node"><title>{escape(title)}</title>'
            f'<rect x="{x}" y="{y - _BOX // 2}" width="{widths[at]}" height="{_BOX}" {_style(line, node)}/>'
            f'<text x="{x + widths[at] // 2}" y="{y + 4}" text-anchor="middle" fill="#111">'
            f"{escape(texts[at])}</text></g>"
        )
    return "\n".join([*parts, "</svg>\n"])


def _box_text(node: Node, words: str, hidden: str) -> str:
    """A query's cost outlasts the shortening of its name, and a list of rows gets more room than one name."""
    cost = "" if node.cost is None else f" (cost {spell(node.cost)})"
    longest = _LONGEST_NAMES if len(node.names) > 1 else _LONGEST_TEXT
    text = _shorten(words.removesuffix(cost), longest) + cost
    return f"{text} … {hidden}" if hidden else text


def _style(line: TreeLine, node: Node) -> str:
    if line.hidden or node.pending:
        return _STYLES["folded"]
    return _STYLES["query" if node.branches else "leaf"]


def _edge(path: str, x: int, y: int, response: str) -> str:
    return (
        f'<g class="edge"><path d="{path}" fill="none" stroke="#8a939b"/>'
        f'<text x="{x + 6}" y="{y - 4}" fill="#444">{escape(_shorten(response))}</text></g>'
    )


def _columns(lines: list[TreeLine], widths: list[int]) -> tuple[list[int], list[int]]:
    """For each level, where its boxes start, and where the edges to them fork.

    Only boxes with children set a column's width: nothing lies to the right of a leaf.
    """
    levels = 1 + max(line.level for line in lines)
    parents = [0] * levels
    responses = [0] * levels
    for line in lines[1:]:
        parents[line.level] = max(parents[line.level], widths[line.parent] + _STEM)
        responses[line.level] = max(responses[line.level], _width(_shorten(line.response)) + _STEM + 2)
    steps = [parent + response for parent, response in zip(parents, responses, strict=True)]
    lefts = [_MARGIN + left for left in accumulate(steps)]
    return lefts, [left - response for left, response in zip(lefts, responses, strict=True)]


def _middles(lines: list[TreeLine], top: int) -> list[int]:
    """Leaves are stacked in order, and a parent sits midway between its first and its last child."""
    parents = {line.parent for line in lines}
    middles = [0] * len(lines)
    y = top + _BOX // 2
    for at in range(len(lines)):
        if at not in parents:
            middles[at] = y
            y += _PITCH
    children: dict[int, list[int]] = {}
    for at in reversed(range(len(lines))):
        if at in parents:
            middles[at] = (children[at][0] + children[at][-1]) // 2
        children.setdefault(lines[at].parent, []).append(middles[at])
    return middles


def _shorten(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = printable(text)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _width(text: str) -> int:
    """A generous estimate in pixels, since the viewer picks the font."""
    return round(sum(map(_advance, text)))


def _advance(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW@%…":
        return 14.0 if letter > "z" else 12.0
    if letter in " fijlrtI.,:;'!|()[]/-":
        return 4.3
    return 7.4 if letter.isascii() and not letter.isupper() else 9.5
