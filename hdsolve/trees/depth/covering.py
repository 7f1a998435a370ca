"""The covering bound for nodes with budgets: what the path of one row must cost.

Let every query answer as one row, the anchor, does. The path must then remove each row that cannot share a leaf
with the anchor, so its queries are a *specifying set*, and a set cover. Share each query's cost out among the rows
that it removes: the path costs at least all the shares. This is dual ascent, as for weighted set cover.

It is nearly tight on sparse tables, where the dearest row is the one that passes every test.
"""

import numpy as np

from hdsolve._jit.instructions import count_bits, lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.masks import WORD_BITS, bit_of
from hdsolve.trees.depth.cores import add_to_core, together
from hdsolve.trees.depth.data import ENDLESS
from hdsolve.trees.depth.lemmas import BY_COVER, log_lemma
from hdsolve.trees.depth.state import NONE, DepthNode, DepthState


@inner_kernel
def is_too_dear_to_cover(state: DepthState, level: int) -> bool:
    """Whether the shares come to more than a node's budget. The anchor and the rows with shares are then its core."""
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    anchor = _most_typical_row(state, level)
    rivals = _list_rivals(state, level, anchor)
    queries = len(stack.unshared_costs)
    for query in range(queries):
        stack.unshared_costs[query] = data.game.costs[query]
    for word in range(len(stack.shared_out)):
        stack.shared_out[word] = 0
    stack.counters[0].work += queries

    stack.core_rows[0] = anchor
    count = 1
    need = 0
    # Without guesses, each share uses up a query.
    while count <= queries:
        row, rivals = _take_rarest_rival(state, rivals)
        if row == NONE:
            break
        need += _take_share(state, row)
        stack.core_rows[count] = row
        count += 1
    if need <= node.budget:
        return False
    node.need = need
    core = stack.core_rows[:count]
    for member in core:
        add_to_core(state, level, int64(member))
    log_lemma(state, level, BY_COVER, core)
    return True


@inner_kernel
def _most_typical_row(state: DepthState, level: int) -> int:
    node: DepthNode = state.stack.nodes[level]
    typicality = state.data.typicality
    best = int64(state.stack.rows[node.start])
    for row in state.stack.rows[node.start : node.start + node.size]:
        if typicality[row] > typicality[best]:
            best = int64(row)
    return best


@inner_kernel
def _list_rivals(state: DepthState, level: int, anchor: int) -> int:
    """List and count the rows that the anchor's path must remove or guess, with the queries that remove each.

    Where the anchor's cell is uncertain, the answer is the first response that it allows.
    """
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    words = len(data.all_queries)
    count = 0
    for row in stack.rows[node.start : node.start + node.size]:
        if data.game.labels[row] == data.game.labels[anchor]:
            continue
        parting = np.uint64(0)
        for word in range(words):
            removing = data.all_queries[word] & ~together(state, anchor, int64(row), word)
            answered = np.uint64(0)
            overlapping = np.uint64(0)
            for place in range(word, data.allowed.shape[1], words):
                common = data.allowed[anchor, place] & data.allowed[row, place]
                removing &= ~(common & ~answered)
                overlapping |= common
                answered |= data.allowed[anchor, place]
            stack.removing[row, word] = removing
            parting |= removing & ~overlapping
        if parting or data.game.rules.has_guesses:
            stack.rivals[count] = row
            count += 1
    stack.counters[0].work += node.size * (data.planes.shape[1] * words + data.allowed.shape[1] + 4)
    return count


@inner_kernel
def _take_rarest_rival(state: DepthState, rivals: int) -> tuple[int, int]:
    """Take off the list the rival that the fewest queries remove, or NONE; and count those that are left.

    Rivals that a used-up query removes can get no share, and are dropped.
    """
    stack = state.stack
    kept = 0
    rarest = NONE
    fewest = ENDLESS
    for row in stack.rivals[:rivals]:
        used_up = np.uint64(0)
        removers = 0
        for word in range(len(stack.shared_out)):
            used_up |= stack.removing[row, word] & stack.shared_out[word]
            removers += count_bits(stack.removing[row, word])
        if used_up:
            continue
        if removers < fewest:
            rarest = kept
            fewest = removers
        stack.rivals[kept] = row
        kept += 1
    stack.counters[0].work += 2 * rivals * len(stack.shared_out)
    if rarest == NONE:
        return NONE, 0
    taken = int64(stack.rivals[rarest])
    stack.rivals[rarest] = stack.rivals[kept - 1]
    return taken, kept - 1


@inner_kernel
def _take_share(state: DepthState, row: int) -> int:
    """Give a row all that is left of the cheapest way to remove it, and charge that to each query that does."""
    game = state.data.game
    stack = state.stack
    unshared = stack.unshared_costs
    share = game.costs[len(unshared)] if game.rules.has_guesses else ENDLESS
    for word in range(len(stack.shared_out)):
        unseen = stack.removing[row, word]
        while unseen:
            share = min(share, unshared[WORD_BITS * word + lowest_bit(unseen)])
            unseen &= unseen - np.uint64(1)
    for word in range(len(stack.shared_out)):
        unseen = stack.removing[row, word]
        while unseen:
            query = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            unshared[query] -= share
            if unshared[query] == 0:
                stack.shared_out[word] |= bit_of(query)
            stack.counters[0].work += 4
    return int64(share)
