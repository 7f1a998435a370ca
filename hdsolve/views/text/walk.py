"""Where a walk through a tree stands, in words."""

from hdsolve.model.exact import spell
from hdsolve.model.names import some
from hdsolve.trees.named.following import WalkState
from hdsolve.trees.named.nodes import Node
from hdsolve.views.text.folding import caption, counted
from hdsolve.views.text.terminal import printable


def describe_walk(walk: WalkState) -> str:
    """The question to ask, or what was found."""
    if not walk.done:
        return printable(caption(Node(0, walk.query, walk.is_guess), walk._problem.goal))
    queries = counted(len(walk.history), "query", "queries")
    if walk._problem.rules.maxima_finish:
        return printable(_maximum_found(walk, queries))
    return printable(_row_found(walk, queries))


def _maximum_found(walk: WalkState, queries: str) -> str:
    query, response = walk._largest_answer()
    what = f"a maximum to within {spell(2 * walk.eps)}" if walk.eps else "a maximum"
    return f"Found {what} after {queries}: {query} gave {response}. Rows that fit: {some(walk.rows)}."


def _row_found(walk: WalkState, queries: str) -> str:
    table = walk._problem.table
    text = f"Found {walk.found} after {queries}."
    aliases = table.aliases.get(walk.rows[0], ())
    if aliases and table.labels is None:
        text += f" No query tells it from {some(tuple(aliases))}."
    return text
