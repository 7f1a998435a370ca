"""Pruning, in integers. With a scale M and multipliers λ ≥ 0, let ℓ(f) sum λ over the constraints that remove f:

    M·|S| ≤ k·Σλ + Σ_{f forced in} (M − ℓ(f)) + Σ_{f free} max(0, M − ℓ(f)).

The two sums are the remainder. A value of k is refuted when the right side is below M·(⌊Uk⌋ + 1).
"""

from hdsolve._jit.kernels import inner_kernel
from hdsolve.haystack.search.state import (
    CLASSES,
    CONSTRAINTS,
    FIRST_CLASS,
    GROWTH,
    IN,
    INSIDE,
    OUT,
    Multipliers,
    Nodes,
    Simplex,
    Target,
)

# With these, and the limit on rows, no sum below leaves 63 bits.
_FINE_SCALE = 2**24
_LARGEST_TOTAL = 2**40


@inner_kernel
def round_duals(nodes: Nodes, lp: Simplex, whole: Multipliers, target: Target, level: int) -> None:
    """Scale the duals by the basis's determinant, which makes them exact and short, unless it is too large."""
    # A basis that holds the column for k has its cost, p/q, in the duals.
    determinant = lp.determinant[level] * (1 if lp.side[level, GROWTH] else target.q)
    scale = int(determinant + 0.5) if 0.5 < determinant < _FINE_SCALE else _FINE_SCALE
    whole.totals[0], whole.totals[1] = scale, 0
    for i in range(nodes.sizes[level, CONSTRAINTS]):
        dual = lp.duals[level, i]
        whole.values[i] = int(min(dual * scale + 0.5, _LARGEST_TOTAL - whole.totals[1])) if dual > 0 else 0
        whole.totals[1] += whole.values[i]


@inner_kernel
def overload(nodes: Nodes, whole: Multipliers, level: int) -> int:
    """The most forced rows that one constraint removes. Take that constraint alone, with M = 0."""
    most, at = 0, -1
    for i in range(nodes.sizes[level, CONSTRAINTS]):
        whole.values[i] = 0
        if nodes.forced[level, i] > most:
            most, at = nodes.forced[level, i], i
    whole.totals[0], whole.totals[1] = 0, at >= 0
    if at >= 0:
        whole.values[at] = 1
    return most


@inner_kernel
def remainder(nodes: Nodes, whole: Multipliers, level: int, extra: int) -> int:
    """The remainder at a node, with one more multiplier, `extra`, that removes every row.

    `whole.gain` is left with what a row of each class adds if that multiplier keeps it after all.
    """
    columns, load, width = nodes.sizes[level, CLASSES], whole.load, nodes.width[level]
    scale, gain = whole.totals[0], whole.gain
    total = (scale - extra) * nodes.sizes[level, INSIDE]
    for c in range(columns):
        load[c] = 0
    for i in range(nodes.sizes[level, CONSTRAINTS]):
        multiplier, removes = whole.values[i], nodes.matrix[i]
        if multiplier:
            total -= multiplier * nodes.forced[level, i]
            for c in range(columns):
                load[c] += multiplier if removes[c] else 0
    for c in range(FIRST_CLASS, columns):
        short = max(0, scale - load[c] - extra)
        gain[c] = max(0, scale - load[c]) - short
        total += short * width[c]
    gain[OUT], gain[IN] = 0, extra
    return int(total)


@inner_kernel
def allowance(whole: Multipliers, target: Target, k: int) -> int:
    """The least remainder that fails to refute k."""
    if target.fractional:
        return int(whole.totals[0] * target.p // target.q + 1 - whole.totals[1])
    return int(whole.totals[0] * (target.p * k // target.q + 1) - k * whole.totals[1])


@inner_kernel
def least_allowance(whole: Multipliers, target: Target, low: int, high: int) -> int:
    """The same for every k of a range. It is linear along steps of q, so the q values at one end decide."""
    if whole.totals[1] * target.q <= whole.totals[0] * target.p:
        high = min(high, low + target.q - 1)
    else:
        low = max(low, high - target.q + 1)
    least = 2**62
    for k in range(low, high + 1):
        least = min(least, allowance(whole, target, k))
    return least
