"""A tree as an SVG picture that reads from left to right, with one row of the page for each leaf."""

import unicodedata
from html import escape
from itertools import accumulate

from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.exports.bands import band_middles
from hdsolve.views.text.folding import TreeLine, caption, remarks, unfolded, wrapped
from hdsolve.views.text.terminal import printable

_MOST_NODES = 250
# The letters in a line of a box, and of a response.
_BOX_LINE = 56
_RESPONSE_LINE = 28
# Lengths in pixels.
_MARGIN = 12
_GAP = 4  # Between one leaf and the next.
_BOX = 24  # The height of a box with one line.
_BASELINE = 16  # From the top of a box to its first line.
_LIFT = 4  # From an edge up to the last line of its response.
_LEADING = 16  # From one line of text to the next.
_PADDING = 9
_STEM = 12  # From a box to the fork of its edges.
FONT_SIZE = 13
_FONT = f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}"'
_STYLES = {
    "query": 'rx="4" fill="#e3f0f9" stroke="#0072b2"',
    "leaf": 'rx="12" fill="#e2f5ee" stroke="#009e73"',
    "folded": 'rx="4" fill="#f4f4f4" stroke="#777" stroke-dasharray="4 3"',
}


def to_svg(tree: QueryTreeData, unfold: int | None = None) -> str:
    nodes = tree.nodes
    lines = unfolded(nodes, unfold, _MOST_NODES, tree._nouns)
    texts = [_box_text(nodes[line.node], tree, line.hidden) for line in lines]
    widths = [max(map(text_width, text)) + 2 * _PADDING for text in texts]
    heights = [_BOX + (len(text) - 1) * _LEADING for text in texts]
    responses = [wrapped(line.response, _RESPONSE_LINE) for line in lines]
    lefts, forks = _columns(lines, widths, responses)
    heading = [part for remark in remarks(tree) for part in wrapped(remark)]
    middles = _middles(
        lines, heights, responses, top=_MARGIN + (len(heading) * _LEADING + _MARGIN if heading else 0)
    )
    right_ends = [lefts[line.level] + own for line, own in zip(lines, widths, strict=True)]
    width = max(right_ends + [_MARGIN + text_width(part) for part in heading]) + _MARGIN
    height = max(middle + own // 2 for middle, own in zip(middles, heights, strict=True)) + _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" {_FONT} role="img" aria-label="Query tree">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
    ]
    if heading:
        parts.append(_text(heading, _MARGIN, _MARGIN + _BOX // 2, 'fill="#444"'))
    for at, line in enumerate(lines):
        x = lefts[line.level]
        y = middles[at]
        if line.level:
            start = lefts[line.level - 1] + widths[line.parent]
            fork = forks[line.level]
            parts.append(_edge(f"M{start} {middles[line.parent]}H{fork}V{y}H{x}", fork, y, responses[at]))
        node = nodes[line.node]
        title = printable(
            ", ".join(node.names) if node.found else caption(node, tree.goal, tree._nouns, every_name=True)
        )
        top = y - heights[at] // 2
        text = _text(texts[at], x + widths[at] // 2, top + _BASELINE, 'text-anchor="middle" fill="#111"')
        parts.append(
            f'<g class="node"><title>{escape(title)}</title>'
            f'<rect x="{x}" y="{top}" width="{widths[at]}" height="{heights[at]}" {_style(line, node)}/>'
            f"{text}</g>"
        )
    return "\n".join([*parts, "</svg>\n"])


def _box_text(node: Node, tree: QueryTreeData, hidden: str) -> list[str]:
    folded = f" … {hidden}" if hidden else ""
    return wrapped(caption(node, tree.goal, tree._nouns) + folded, _BOX_LINE)


def _text(lines: list[str], x: int, first_baseline: int, style: str) -> str:
    return "".join(
        f'<text x="{x}" y="{first_baseline + at * _LEADING}" {style}>{escape(line)}</text>'
        for at, line in enumerate(lines)
    )


def _style(line: TreeLine, node: Node) -> str:
    if line.hidden or node.pending:
        return _STYLES["folded"]
    return _STYLES["query" if node.branches else "leaf"]


def _edge(path: str, x: int, y: int, response: list[str]) -> str:
    text = _text(response, x + 6, y - _LIFT - (len(response) - 1) * _LEADING, 'fill="#444"')
    return f'<g class="edge"><path d="{path}" fill="none" stroke="#8a939b"/>{text}</g>'


def _columns(
    lines: list[TreeLine], widths: list[int], responses: list[list[str]]
) -> tuple[list[int], list[int]]:
    """For each level, where its boxes start, and where the edges to them fork.

    Only boxes with children set a column's width: nothing lies to the right of a leaf.
    """
    levels = 1 + max(line.level for line in lines)
    parents = [0] * levels
    edges = [0] * levels
    for line, response in zip(lines[1:], responses[1:], strict=True):
        parents[line.level] = max(parents[line.level], widths[line.parent] + _STEM)
        edges[line.level] = max(edges[line.level], max(map(text_width, response)) + _STEM + 2)
    steps = [parent + edge for parent, edge in zip(parents, edges, strict=True)]
    lefts = [_MARGIN + left for left in accumulate(steps)]
    return lefts, [left - edge for left, edge in zip(lefts, edges, strict=True)]


def _middles(lines: list[TreeLine], heights: list[int], responses: list[list[str]], top: int) -> list[int]:
    """A response stands above its edge, and may need more room there than the box does."""
    below = [height // 2 for height in heights]
    above = [max(half, len(response) * _LEADING) for half, response in zip(below, responses, strict=True)]
    middles, _ = band_middles(lines, above, below, _GAP, halve=lambda length: length // 2)
    return [top + middle for middle in middles]


def text_width(text: str) -> int:
    """A generous estimate in pixels, since the viewer picks the font."""
    return round(sum(map(_advance, text)))


def _advance(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW@%…":
        return 14.0 if letter > "z" else 13.0
    if letter in " fijlrtI.,:;'!|()[]/-":
        return 4.9
    if letter in "<>=+#&^~≤":
        return 11.0
    return 8.2 if letter.isascii() and not letter.isupper() else 10.0
