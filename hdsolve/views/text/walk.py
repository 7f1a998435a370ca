"""Where a walk through a tree stands, in words."""

from hdsolve.model.exact import spell
from hdsolve.model.names import counted, some
from hdsolve.trees.named.following import WalkState
from hdsolve.trees.named.replanning import BEST_TREE_FOUND, OPTIMAL_TREE
from hdsolve.views.text.folding import alternatives, caption
from hdsolve.views.text.terminal import printable


def describe_walk(walk: WalkState) -> str:
    """The question to ask, or what was found."""
    question = walk._question
    if question is not None:
        return printable(caption(walk._asking(question.query), walk._problem.goal, walk._table._nouns))
    queries = counted(len(walk.history), "query", "queries")
    if walk._nodes and walk._nodes[0].cost is not None:
        queries += f", at a cost of {spell(walk.cost)}"
    if walk._is_stuck:
        return printable(_left_open(walk, queries))
    if walk._problem.rules.maxima_finish:
        return printable(_maximum_found(walk, queries))
    return printable(_row_found(walk, queries))


def describe_plan(plan: str) -> str:
    """How a walk goes on, just after it has planned again."""
    if plan == OPTIMAL_TREE:
        return "Off the tree. A new one is proved optimal from here."
    if plan == BEST_TREE_FOUND:
        return "Off the tree. A new one is the best that was found in time, and is not proved optimal."
    return "Off the tree. Greedy picks the queries from here, which may not be optimal."


def fitting_lines(walk: WalkState) -> list[str]:
    """The rows that still fit: on one line, or on one for each label."""
    if not walk.labels:
        return [", ".join(walk.names)]
    nouns = walk._table._nouns
    return [f"{nouns.labelled(label)} ({', '.join(names)})" for label, names in walk.labels.items()]


def still_fit(walk: WalkState) -> str:
    """The rows or labels that are left, in a few words."""
    if walk.labels:
        return f"still possible: {walk._table._nouns.labelled(some(list(walk.labels)))}"
    return f"the rows that still fit: {some(walk.names)}"


def _left_open(walk: WalkState, queries: str) -> str:
    skipped = some(walk.skipped)
    if walk._problem.rules.maxima_finish:
        text = f"No maximum is proved after {queries}, since it may be at what was skipped ({skipped})."
        if walk.history or walk._problem.setting.given:
            query, response = walk._largest_answer()
            text += f" The best so far: {query} gave {response}."
        return f"{text} Rows that fit: {some(walk.names)}."
    if len(walk.rows) == 1:
        return f"Only {walk.found} fits after {queries}, though that guess was skipped."
    found = walk._table._nouns.labelled(walk.found or "") if walk.labels else alternatives(walk.names)
    return f"Narrowed down to {found} after {queries}. To be sure of more takes what was skipped ({skipped})."


def _maximum_found(walk: WalkState, queries: str) -> str:
    query, response = walk._largest_answer()
    slack = 2 * walk.eps if walk._takes_any_number else walk.eps
    what = f"a maximum to within {spell(slack)}" if slack else "a maximum"
    return f"Found {what} after {queries}: {query} gave {response}. Rows that fit: {some(walk.names)}."


def _row_found(walk: WalkState, queries: str) -> str:
    if walk._table.labels is not None:
        return f"Found {walk._table._nouns.labelled(walk.found or '')} after {queries}."
    text = f"Found {walk.found} after {queries}."
    if len(walk.rows) > 1:
        return f"{text} No further query is sure to rule one of them out."
    if len(walk.names) > 1:
        return f"{text} No query tells them apart."
    return text
