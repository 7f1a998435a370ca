"""Huffman's bound."""

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.certificates.quick.sorting import sort_ascending


@inner_kernel
def code_cost(weights: Array, count: int, arity: int) -> int:
    """As `huffman_queries`, for two or more weights in `weights[:count]`, which it overwrites.

    Merged weights arise in ascending order, so two queues do the work of a heap (van Leeuwen). The queue of merged
    weights takes the room of the leaves that are used up.
    """
    sort_ascending(weights, int64(0), count)
    next_leaf = 0
    next_merged = 0
    merges = 0
    total = 0
    # The first merge is short by the labels of no weight that would make all of them full.
    takes = count - (count - 2) // (arity - 1) * (arity - 1)
    while next_leaf < count or merges - next_merged > 1:
        merged = 0
        for _ in range(takes):
            if next_merged == merges or (next_leaf < count and weights[next_leaf] <= weights[next_merged]):
                merged += weights[next_leaf]
                next_leaf += 1
            else:
                merged += weights[next_merged]
                next_merged += 1
        weights[merges] = merged
        merges += 1
        total += merged
        takes = arity
    return total
