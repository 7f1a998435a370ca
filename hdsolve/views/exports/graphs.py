"""A tree for graph tools: NetworkX and Graphviz DOT."""

from typing import Any

from hdsolve.trees.named.nodes import Nodes
from hdsolve.views.text.folding import caption, unfolded
from hdsolve.views.text.terminal import printable

_MOST_DOT_NODES = 2000
_LONGEST_DOT_TEXT = 1000


def to_networkx(nodes: Nodes, goal: str) -> Any:
    import networkx

    graph = networkx.DiGraph(goal=goal)
    for index, node in enumerate(nodes):
        fields = {name: value for name, value in node._asdict().items() if name != "branches"}
        graph.add_node(index, **fields, text=caption(node, goal))
    for index, node in enumerate(nodes):
        graph.add_edges_from((index, child, {"response": response}) for response, child in node.branches)
    return graph


def to_dot(nodes: Nodes, goal: str, unfold: int | None = None) -> str:
    lines = unfolded(nodes, unfold, _MOST_DOT_NODES)
    opened = {line.node for line in lines if not line.hidden}
    text = ["digraph tree {", "  rankdir=LR;", '  node [shape=box, fontname="sans-serif"];']
    text.append('  edge [fontname="sans-serif"];')
    for index, hidden in {line.node: line.hidden for line in lines}.items():
        words = _escape(caption(nodes[index], goal))
        if index not in opened:
            text.append(f'  n{index} [label="{words}\\n{hidden}", style=dashed];')
        else:
            text.append(f'  n{index} [label="{words}"{"" if nodes[index].branches else ", style=rounded"}];')
    for line in lines[1:]:
        text.append(f'  n{lines[line.parent].node} -> n{line.node} [label="{_escape(line.response)}"];')
    return "\n".join([*text, "}\n"])


def _escape(text: str) -> str:
    """Graphviz reads backslash codes and HTML entities inside a quoted label, and caps its length."""
    shown = printable(text)[:_LONGEST_DOT_TEXT]
    return shown.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
