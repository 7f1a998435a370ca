"""Nodes with budgets: which queries they can afford, when guessing is enough, and what a refuted one needs.

A refuted node says what its core needs at least: the least, over first queries, of the query's cost and the
need of a core that it keeps. That is often far above the budget, as with the fail-soft bounds of game programs.

A guess that comes before a query may change places with it, and no path gets dearer or deeper than the worst
one was. So the only guesses to consider are those of a leaf, which guesses all its rows in turn.
"""

import numpy as np

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.masks import bit_of, word_of
from hdsolve.trees.depth.cores import add_to_core, keeping, together
from hdsolve.trees.depth.data import ENDLESS
from hdsolve.trees.depth.lemmas import BY_CASES, BY_ORBITS, log_lemma
from hdsolve.trees.depth.state import DepthNode, DepthState


@inner_kernel
def affordable_depth(state: DepthState, level: int) -> int:
    """The most queries and guesses that a node can pay for on one path, up to its depth."""
    node: DepthNode = state.stack.nodes[level]
    depth = 0
    while depth < node.depth and state.data.path_costs[depth + 1] <= node.budget:
        depth += 1
    return depth


@inner_kernel
def _guessing_need(state: DepthState, level: int, rows: int) -> int:
    """What a node pays to guess so many rows, less the last guess."""
    data = state.data
    if data.is_capped and rows - 1 > state.stack.nodes[level].depth:
        return ENDLESS
    return int64((rows - 1) * data.game.costs[len(data.game.codes)])


@inner_kernel
def can_guess_all(state: DepthState, level: int) -> bool:
    node: DepthNode = state.stack.nodes[level]
    return _guessing_need(state, level, node.size) <= node.budget


@inner_kernel
def strike_dear_queries(state: DepthState, level: int) -> None:
    """Start each query's need at its own cost. One that symmetry has struck out is left to its orbit's first."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    needs = stack.query_needs[level]
    is_at_cap = state.data.is_capped and node.depth == 0
    for query in range(len(needs)):
        needs[query] = state.data.game.costs[query]
        if is_at_cap or not stack.untried[level, word_of(query)] & bit_of(query):
            needs[query] = ENDLESS
        if needs[query] > node.budget:
            stack.untried[level, word_of(query)] &= ~bit_of(query)
    stack.counters[0].work += 2 * len(needs)


@inner_kernel
def finish_core_and_need(state: DepthState, level: int) -> None:
    """Finish the core of a node whose queries all failed. Counting and symmetry speak of its whole set."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    has_guesses = state.data.game.rules.has_guesses
    rows = stack.core_rows[:0]
    if node.is_counted or node.is_symmetric:
        rows = stack.rows[node.start : node.start + node.size]
        for row in rows:
            add_to_core(state, level, int64(row))
    elif has_guesses:
        rows = stack.core_rows[: _add_too_many_to_guess(state, level)]
    elif node.citation_count == 0:
        rows = stack.core_rows[: _add_rows_not_done(state, level)]

    node.need = _guessing_need(state, level, len(rows)) if has_guesses else ENDLESS
    needs = stack.query_needs[level]
    for query in range(len(needs)):
        # A query that keeps the whole core is of no use as a first query.
        if needs[query] < node.need and not keeping(state, stack.core_masks[level], word_of(query)) & bit_of(
            query
        ):
            node.need = needs[query]
    stack.counters[0].work += len(needs)
    log_lemma(state, level, BY_ORBITS if node.is_symmetric else BY_CASES, rows)


@inner_kernel
def _is_in_closure(state: DepthState, level: int, row: int) -> bool:
    """Whether a row can join a node's core, which is not empty, and leave its masks as they are."""
    core_mask = state.stack.core_masks[level]
    anchor = state.stack.nodes[level].anchor
    words = len(state.data.all_queries)
    lost = np.uint64(0)
    for word in range(words):
        lost |= core_mask[word] & ~together(state, anchor, row, word)
    for word in range(state.data.allowed.shape[1]):
        lost |= core_mask[words + word] & ~state.data.allowed[row, word]
    return not lost


@inner_kernel
def _add_too_many_to_guess(state: DepthState, level: int) -> int:
    """List in `core_rows`, and count, more rows than the node can afford to guess. Those in the closure go first."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    rows = stack.rows[node.start : node.start + node.size]
    if node.citation_count == 0:
        add_to_core(state, level, int64(rows[0]))
    # The rows in the closure fill the list from the front, and the others from the back.
    listed = stack.core_rows[: len(rows)]
    count = 0
    others_start = len(rows)
    for row in rows:
        if _is_in_closure(state, level, int64(row)):
            listed[count] = row
            count += 1
        else:
            others_start -= 1
            listed[others_start] = row
    while count < 2 or _guessing_need(state, level, count) <= node.budget:
        add_to_core(state, level, int64(listed[count]))
        count += 1
    stack.counters[0].work += len(rows) * stack.core_masks.shape[1]
    return count


@inner_kernel
def _add_rows_not_done(state: DepthState, level: int) -> int:
    """List in `core_rows`, and count, a few of a node's rows that are not done either."""
    game = state.data.game
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    rows = stack.rows[node.start : node.start + node.size]
    listed = stack.core_rows
    listed[0] = rows[0]
    add_to_core(state, level, int64(rows[0]))
    if game.rules.maxima_finish:
        return 1
    unlike = 1
    while game.labels[rows[unlike]] == game.labels[rows[0]]:
        unlike += 1
    listed[1] = rows[unlike]
    add_to_core(state, level, int64(rows[unlike]))
    count = 2
    for row in rows:
        if not _is_kept_by_all(state, level):
            break
        if not _is_in_closure(state, level, int64(row)):
            add_to_core(state, level, int64(row))
            listed[count] = row
            count += 1
    return count


@inner_kernel
def _is_kept_by_all(state: DepthState, level: int) -> bool:
    all_queries = state.data.all_queries
    parting = np.uint64(0)
    for word in range(len(all_queries)):
        parting |= all_queries[word] & ~keeping(state, state.stack.core_masks[level], word)
    return not parting
