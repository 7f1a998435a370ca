"""The search for a tree that meets an adversary's bound.

Such a tree must ask a cheapest cover on the adversary's path. The *spine* is one, so while a path keeps to the
spine, its queries are tried first. That changes only the order of the search.
"""

from hdsolve._jit.kernels import inner_kernel
from hdsolve.model.masks import bit_of, word_of
from hdsolve.trees.depth.state import NONE, DepthState, DepthStatus


@inner_kernel
def is_on_spine(state: DepthState, level: int) -> bool:
    stack = state.stack
    status: DepthStatus = stack.status[0]
    if status.spine_length == 0:
        return False
    # A task's first query is not part of the cover.
    start = 1 if status.is_forced and status.root_level == 0 else 0
    for above in range(start, level):
        if stack.spine_codes[stack.nodes[above].query] != stack.nodes[above].code:
            return False
    return True


@inner_kernel
def best_of_spine(state: DepthState, level: int) -> int:
    """The untried query of the spine with the best score or, before any ranking, the first that is not on the path."""
    stack = state.stack
    queries = stack.spine_queries[: stack.status[0].spine_length]
    stack.counters[0].work += 2 * len(queries)
    if not stack.nodes[level].is_ranked:
        return _first_unasked(state, level)
    scores = stack.scores[level]
    best = NONE
    for query in queries:
        is_untried = stack.untried[level, word_of(query)] & bit_of(query)
        if is_untried and (best == NONE or scores[query] < scores[best]):
            best = query
    return best


@inner_kernel
def _first_unasked(state: DepthState, level: int) -> int:
    stack = state.stack
    fresh = stack.pair_mask
    for word in range(len(fresh)):
        fresh[word] = stack.untried[level, word]
    for above in range(level):
        fresh[word_of(stack.nodes[above].query)] &= ~bit_of(stack.nodes[above].query)
    for query in stack.spine_queries[: stack.status[0].spine_length]:
        if fresh[word_of(query)] & bit_of(query):
            return int(query)
    return NONE
