"""A tree as a TikZ picture that reads from left to right, for a paper.

Lines are broken here, so heights are exact. Widths are estimates, and TeX squeezes a line that turns out wider
than its place. So nothing overlaps, whatever the document's font. All lengths are in em.
"""

import re
import textwrap
from itertools import chain
from typing import NamedTuple

from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import spell
from hdsolve.model.names import some
from hdsolve.model.warnings import warn
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.exports.bands import band_middles
from hdsolve.views.exports.tex_text import settable, tex_text, unsettable
from hdsolve.views.exports.tree_svg import FONT_SIZE, text_width
from hdsolve.views.text.folding import NO_PARENT, TreeLine, caption, remarks, unfolded

_MOST_NODES = 60
# TeX's largest length is 16,384 pt, and that of a PDF page is 14,400.
_LONGEST_SIDE = 1000
# Lines are broken at so many characters.
_QUERY_LINE = 16
_LEAF_LINE = 26
_RESPONSE_LINE = 14
_REMARK_LINE = 70
_BAD_BREAK = re.compile(r"(≤|\([0-9]+) ")
_LEADING = 1.2
_PADDING = 0.3
_GAP = 0.5  # Between one box and the next below it.
_STEM = 0.5  # On each side of a fork, and after a response.

_OPENING = r"""% A query tree, made with hdsolve.
% Compile this file, or \input it into a document that has \usepackage{tikz}.
% There it takes the document's font, and shrinks to the width of the line if it is wider.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\hdsolveplace{\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\box0}\else\leavevmode\box0\fi\endgroup}%
\else
  \documentclass{article}
  \usepackage{tikz}
  \def\hdsolveplace{\hoffset=-1in \voffset=-1in
    \edef\size{{\the\wd0}{\the\dimexpr\ht0+\dp0\relax}}\expandafter\hdsolvepage\size
    \shipout\box0 \endgroup\end{document}}
  \def\hdsolvepage#1#2{\ifdefined\pdfpagewidth \pdfpagewidth=#1 \pdfpageheight=#2
    \else \pagewidth=#1 \pageheight=#2 \fi}
  \begin{document}
\fi
\begingroup
\frenchspacing
% Lengths are in the em of the surrounding text. \hdsolveline{WIDTH}{TEXT} is one line of a box.
\edef\hdsolveem{\the\dimexpr1em\relax}%
\def\hdsolveline#1#2{{\dimen2=\hdsolveem \setbox2\hbox{#2}%
  \ifdim\wd2>#1\dimen2 \edef\size{\the\dimexpr#1\dimen2}\setbox2\hbox{\resizebox{\size}{\height}{\box2}}\fi
  \ht2=0.85\dimen2 \dp2=0.35\dimen2 \hbox to #1\dimen2{\hss\box2\hss}}}%
\setbox0\hbox{\begin{tikzpicture}[x=\hdsolveem, y=-\hdsolveem,
  every node/.style={anchor=west, inner sep=0.3*\hdsolveem, outer sep=0pt},
  query/.style={draw},
  leaf/.style={draw, rounded corners=0.5em, fill=black!8},
  folded/.style={draw, dashed},
  response/.style={font=\itshape},
  remark/.style={anchor=south west},
  branch/.style={black!60}]"""
_CLOSING = r"""\path (current bounding box.north west) +(-0.2, -0.2) (current bounding box.south east) +(0.2, 0.2);
\end{tikzpicture}}%
\hdsolveplace
"""


class _TextBlock(NamedTuple):
    lines: list[str]

    @property
    def width(self) -> float:
        return max(map(text_width, self.lines)) / FONT_SIZE + 2 * _PADDING

    @property
    def height(self) -> float:
        return len(self.lines) * _LEADING + 2 * _PADDING

    def tex(self) -> str:
        width = max(self.width - 2 * _PADDING, _PADDING)
        lines = "".join(rf"\hdsolveline{{{width:.2f}}}{{{tex_text(line)}}}" for line in self.lines)
        return rf"{{\vbox{{\offinterlineskip{lines}}}}}"


def to_tex(tree: QueryTreeData, unfold: int | None = None) -> str:
    lines = unfolded(tree.nodes, unfold, _MOST_NODES)
    parents = {line.parent for line in lines}
    captions = [_paragraphs(tree, line) for line in lines]
    boxes = [_block(text, _QUERY_LINE if at in parents else _LEAF_LINE) for at, text in enumerate(captions)]
    responses = [_block([line.response], _RESPONSE_LINE) for line in lines]
    forks, lefts = _columns(lines, boxes, responses)
    room = [max(box.height, response.height) / 2 for box, response in zip(boxes, responses, strict=True)]
    middles, height = band_middles(lines, room, room, _GAP, halve=lambda length: length / 2)
    heading = _block(remarks(tree), _REMARK_LINE)
    width = max(left + box.width for left, box in zip(lefts, boxes, strict=True))
    if max(width, height + heading.height) > _LONGEST_SIDE:
        raise InputError(
            f"the picture of this tree is {width:,.0f} by {height:,.0f} em, past LaTeX's limit of "
            f"{_LONGEST_SIDE:,} a side; show fewer levels with {option('unfold')}, or save the key as .md"
        )
    _warn_of_unsettable([*chain(*captions), *(line.response for line in lines), *remarks(tree)])

    parts = [_OPENING]
    if remarks(tree):
        parts.append(rf"\node[remark] (remarks) at (0, {-_GAP}) {heading.tex()};")
    for at, line in enumerate(lines):
        y = f"{middles[at]:.2f}"
        style = "query" if at in parents else "leaf"
        if line.hidden or tree.nodes[line.node].pending:
            style = "folded"
        parts.append(rf"\node[{style}] (n{at}) at ({lefts[at]:.2f}, {y}) {boxes[at].tex()};")
        if line.parent != NO_PARENT:
            fork = forks[at]
            parts.append(rf"\node[response] (r{at}) at ({fork + _STEM:.2f}, {y}) {responses[at].tex()};")
            bend = "" if y == f"{middles[line.parent]:.2f}" else f" -| ({fork:.2f}, {y})"
            parts.append(
                rf"\draw[branch] (n{line.parent}.east){bend} -- (r{at}.west) (r{at}.east) -- (n{at}.west);"
            )
    return "\n".join([*parts, _CLOSING])


def _paragraphs(tree: QueryTreeData, line: TreeLine) -> list[str]:
    node = tree.nodes[line.node]
    paragraphs = [caption(node._replace(cost=None), tree.goal, tree._nouns)]
    if node.cost is not None:
        paragraphs.append(f"(cost {spell(node.cost)})")
    if line.hidden:
        paragraphs.append(f"… {line.hidden}")
    return paragraphs


def _block(paragraphs: list[str], longest_line: int) -> _TextBlock:
    """Only a word that would fill two lines is broken."""
    lines = []
    for text in paragraphs:
        paragraph = _BAD_BREAK.sub("\\1\N{NO-BREAK SPACE}", settable(text))
        longest_word = max(map(len, paragraph.split(" ")))
        width = max(longest_line, min(longest_word, 2 * longest_line))
        lines += textwrap.wrap(paragraph, width, break_on_hyphens=False)
    return _TextBlock(lines or [""])


def _columns(
    lines: list[TreeLine], boxes: list[_TextBlock], responses: list[_TextBlock]
) -> tuple[list[float], list[float]]:
    """For each line, where its edge forks and where its box starts. Siblings start together."""
    widest_response = [0.0] * len(lines)
    for line, response in zip(lines[1:], responses[1:], strict=True):
        widest_response[line.parent] = max(widest_response[line.parent], response.width)
    forks = [0.0]
    lefts = [0.0]
    for line in lines[1:]:
        forks.append(lefts[line.parent] + boxes[line.parent].width + _STEM)
        lefts.append(forks[-1] + widest_response[line.parent] + 2 * _STEM)
    return forks, lefts


def _warn_of_unsettable(texts: list[str]) -> None:
    characters = list(dict.fromkeys(character for text in texts for character in unsettable(text)))
    if characters:
        warn(
            f"pdfLaTeX cannot set {some(characters)}, so the picture spells each such character as its code, "
            f"such as {settable(characters[0])}. Rename what holds them, or save the tree as .svg."
        )
