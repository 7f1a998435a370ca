"""Numbering the nodes of a large tree in preorder, by operations on whole arrays.

A node's number is the sum of the offsets on its path, where a child's offset is 1 more than the size of all its
earlier siblings' subtrees. These are the prefix sums of the Euler tour technique (Tarjan and Vishkin).
"""

import numpy as np

from hdsolve._jit.kernels import Array


def sibling_offsets(parents: Array, ranks: Array, sizes: Array) -> Array:
    """How far each node comes after its parent, if siblings go by `ranks` and their subtrees have `sizes`."""
    order = np.lexsort((ranks, parents))
    sorted_parents = parents[order]
    nodes_before = np.cumsum(sizes[order]) - sizes[order]
    first_siblings = sorted_parents.searchsorted(sorted_parents)
    offsets = np.empty(len(parents), np.int64)
    offsets[order] = 1 + nodes_before - nodes_before[first_siblings]
    return offsets


def path_sums(offsets: Array, subtree_ends: Array) -> Array:
    """For each query of a plan, the sum of the offsets from the root down to it.

    `offsets` leaves out the root. That of query i counts for its subtree, the queries from i to `subtree_ends[i]`.
    """
    changes = np.zeros(len(subtree_ends) + 1, np.int64)
    changes[1:-1] = offsets
    np.subtract.at(changes, subtree_ends[1:], offsets)
    return np.cumsum(changes[:-1])
