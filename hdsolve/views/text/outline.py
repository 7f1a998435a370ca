"""A tree as indented text."""

from hdsolve.trees.named.nodes import Nodes
from hdsolve.views.text.folding import caption, unfolded
from hdsolve.views.text.terminal import printable

_MOST_INDENTS = 24
_MOST_LINES = 80


def outline(nodes: Nodes, goal: str, unfold: int | None = None) -> str:
    """One line a node. A very deep line states its level instead of indenting, so the text stays linear."""
    lines = unfolded(nodes, unfold, _MOST_LINES)
    last_child = {line.parent: at for at, line in enumerate(lines)}
    margins, text = {-1: ""}, []
    for at, line in enumerate(lines):
        margin, lead, last = margins[line.parent], "", last_child[line.parent] == at
        if line.level > _MOST_INDENTS:
            lead = f"(level {line.level}) {line.response} → "
        elif line.level:
            lead = f"{'└' if last else '├'}─ {line.response} → "
        margins[at] = margin + ("   " if last else "│  ") * (0 < line.level <= _MOST_INDENTS)
        folded = f"  … {line.hidden}" if line.hidden else ""
        text.append(printable(margin + lead + caption(nodes[line.node], goal) + folded))
    if unfold is None and len(text) > _MOST_LINES:
        text[_MOST_LINES - 1 :] = [f"└─ … and {len(text) - _MOST_LINES + 1} more responses"]
    return "\n".join(text)
