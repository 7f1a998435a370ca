"""Where a walk through a tree stands, in words."""

from hdsolve.model.exact import spell
from hdsolve.model.names import counted, some
from hdsolve.trees.named.following import WalkState
from hdsolve.views.text.folding import caption
from hdsolve.views.text.terminal import printable


def describe_walk(walk: WalkState) -> str:
    """The question to ask, or what was found."""
    if not walk.done:
        return printable(caption(walk._asking(walk._steps[-1]), walk._problem.goal, walk._table._nouns))
    queries = counted(len(walk.history), "query", "queries")
    if walk._nodes and walk._nodes[0].cost is not None:
        queries += f", at a cost of {spell(walk.cost)}"
    if walk._problem.rules.maxima_finish:
        return printable(_maximum_found(walk, queries))
    return printable(_row_found(walk, queries))


def _maximum_found(walk: WalkState, queries: str) -> str:
    query, response = walk._largest_answer()
    slack = 2 * walk.eps if walk._takes_any_number else walk.eps
    what = f"a maximum to within {spell(slack)}" if slack else "a maximum"
    return f"Found {what} after {queries}: {query} gave {response}. Rows that fit: {some(walk.names)}."


def _row_found(walk: WalkState, queries: str) -> str:
    text = f"Found {walk.found} after {queries}."
    if walk._table.labels is not None:
        return text
    if len(walk.rows) > 1:
        return f"{text} No further query is sure to rule one of them out."
    if len(walk.names) > 1:
        return f"{text} No query tells them apart."
    return text
