"""A tree for graph tools: NetworkX and Graphviz DOT."""

from typing import Any

from hdsolve.model.reprs import shortened
from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.text.folding import caption, remarks, unfolded, wrapped
from hdsolve.views.text.terminal import printable

_MOST_DOT_NODES = 2000
_LONGEST_DOT_TEXT = 1000


def to_networkx(tree: QueryTreeData) -> Any:
    import networkx

    graph = networkx.DiGraph(goal=tree.goal, given=tree.given, warnings=tree.warnings)
    for index, node in enumerate(tree.nodes):
        fields = {name: value for name, value in node._asdict().items() if name != "branches"}
        graph.add_node(index, **fields, text=caption(node, tree.goal, tree._nouns))
    for index, node in enumerate(tree.nodes):
        graph.add_edges_from((index, child, {"response": response}) for response, child in node.branches)
    return graph


def to_dot(tree: QueryTreeData, unfold: int | None = None) -> str:
    lines = unfolded(tree.nodes, unfold, _MOST_DOT_NODES)
    opened = {line.node for line in lines if not line.hidden}
    text = ["digraph tree {", "  rankdir=LR;", '  node [shape=box, fontname="sans-serif"];']
    text.append('  edge [fontname="sans-serif"];')
    if heading := [line for remark in remarks(tree) for line in wrapped(remark)]:
        text.append(f'  label="{_stacked(heading)}";')
        text.append("  labelloc=t;")
    for index, hidden in {line.node: line.hidden for line in lines}.items():
        node = tree.nodes[index]
        words = _label(node, tree)
        if index not in opened:
            text.append(f'  n{index} [label="{words}\\n{hidden}", style=dashed];')
        elif node.branches:
            text.append(f'  n{index} [label="{words}"];')
        else:
            text.append(f'  n{index} [label="{words}", style=rounded];')
    for line in lines[1:]:
        text.append(f'  n{lines[line.parent].node} -> n{line.node} [label="{_escape(line.response)}"];')
    return "\n".join([*text, "}\n"])


def _label(node: Node, tree: QueryTreeData) -> str:
    words = caption(node, tree.goal, tree._nouns)
    return _stacked(wrapped(words)) if len(node.names) > 1 else _escape(words)


def _stacked(lines: list[str]) -> str:
    """Each line is a quoted string of its own, which `+` joins, since Graphviz caps the length of one."""
    return '\\n" + "'.join(map(_escape, lines))


def _escape(text: str) -> str:
    """Graphviz reads backslash codes and HTML entities inside a quoted label, and caps its length."""
    shown = shortened(printable(text), _LONGEST_DOT_TEXT)
    return shown.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
