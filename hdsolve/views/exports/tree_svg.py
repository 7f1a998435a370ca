"""A tree as an SVG picture that reads from left to right, with one row of the page for each leaf."""

import unicodedata
from html import escape
from itertools import accumulate

from hdsolve.model.exact import spell
from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.text.folding import TreeLine, caption, remarks, unfolded, wrapped
from hdsolve.views.text.terminal import printable

_MOST_NODES = 250
_LONGEST_TEXT = 56
# Lengths in pixels.
_MARGIN = 12
_GAP = 8  # Between one leaf and the next.
_BOX = 24  # The height of a box with one line.
_BASELINE = 16  # From the top of a box to its first line.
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
    lines = unfolded(nodes, unfold, _MOST_NODES)
    texts = [_box_text(nodes[line.node], tree, line.hidden) for line in lines]
    widths = [max(map(text_width, text)) + 2 * _PADDING for text in texts]
    heights = [_BOX + (len(text) - 1) * _LEADING for text in texts]
    lefts, forks = _columns(lines, widths)
    heading = [part for remark in remarks(tree) for part in wrapped(remark)]
    middles = _middles(lines, heights, top=_MARGIN + (len(heading) * _LEADING + _GAP if heading else 0))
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
            parts.append(_edge(f"M{start} {middles[line.parent]}H{fork}V{y}H{x}", fork, y, line.response))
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
    """The lines of a box. One long name is shortened, though its cost stays; a list of names is wrapped."""
    words = caption(node, tree.goal, tree._nouns)
    folded = f" … {hidden}" if hidden else ""
    if len(node.names) > 1:
        return wrapped(words + folded)
    cost = "" if node.cost is None else f" (cost {spell(node.cost)})"
    return [_shorten(words.removesuffix(cost)) + cost + folded]


def _text(lines: list[str], x: int, first_baseline: int, style: str) -> str:
    return "".join(
        f'<text x="{x}" y="{first_baseline + at * _LEADING}" {style}>{escape(line)}</text>'
        for at, line in enumerate(lines)
    )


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
        responses[line.level] = max(responses[line.level], text_width(_shorten(line.response)) + _STEM + 2)
    steps = [parent + response for parent, response in zip(parents, responses, strict=True)]
    lefts = [_MARGIN + left for left in accumulate(steps)]
    return lefts, [left - response for left, response in zip(lefts, responses, strict=True)]


def _middles(lines: list[TreeLine], heights: list[int], top: int) -> list[int]:
    """Leaves are stacked in order, and a parent sits midway between its first and its last child.

    Only a guess is a parent of several lines, and its first child names the same rows, so there is room for it.
    """
    parents = {line.parent for line in lines}
    middles = [0] * len(lines)
    y = top
    for at, height in enumerate(heights):
        if at not in parents:
            middles[at] = y + height // 2
            y += height + _GAP
    children: dict[int, list[int]] = {}
    for at in reversed(range(len(lines))):
        if at in parents:
            middles[at] = (children[at][0] + children[at][-1]) // 2
        children.setdefault(lines[at].parent, []).append(middles[at])
    return middles


def _shorten(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def text_width(text: str) -> int:
    """A generous estimate in pixels, since the viewer picks the font."""
    return round(sum(map(_advance, text)))


def _advance(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW@%…":
        return 14.0 if letter > "z" else 12.0
    if letter in " fijlrtI.,:;'!|()[]/-":
        return 4.3
    return 7.4 if letter.isascii() and not letter.isupper() else 9.5
