"""A tree as indented text."""

from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.text.folding import NO_PARENT, caption, remarks, unfolded
from hdsolve.views.text.terminal import printable

_MOST_INDENTS = 24
_MOST_LINES = 80


def outline(tree: QueryTreeData, unfold: int | None = None, in_full: bool = False) -> str:
    """One line a node. A very deep line states its level instead of indenting, so the text stays linear.

    Text that is `in_full` can stand alone: it has the tree's warnings, and every name of each leaf.
    """
    lines = unfolded(tree.nodes, unfold, _MOST_LINES)
    last_children = {line.parent: position for position, line in enumerate(lines)}
    is_cut = unfold is None and len(lines) > _MOST_LINES
    shown = lines[: _MOST_LINES - 1] if is_cut else lines
    margins_below = {NO_PARENT: ""}
    text = [printable(remark) for remark in remarks(tree, with_warnings=in_full)]
    for position, line in enumerate(shown):
        margin = margins_below[line.parent]
        if line.level == 0:
            lead = ""
            indent = ""
        elif line.level > _MOST_INDENTS:
            lead = f"(level {line.level}) {line.response} → "
            indent = ""
        elif last_children[line.parent] == position:
            lead = f"└─ {line.response} → "
            indent = "   "
        else:
            lead = f"├─ {line.response} → "
            indent = "│  "
        margins_below[position] = margin + indent
        folded = f"  … {line.hidden}" if line.hidden else ""
        text.append(
            printable(
                margin + lead + caption(tree.nodes[line.node], tree.goal, tree._nouns, in_full) + folded
            )
        )
    if is_cut:
        text.append(f"└─ … and {len(lines) - len(shown)} more responses")
    return "\n".join(text)
