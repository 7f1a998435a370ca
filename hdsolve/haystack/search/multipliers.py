"""Pruning, in integers. With a scale M and multipliers λ ≥ 0, let ℓ(f) sum λ over the constraints that remove f:

    M·|S| ≤ k·Σλ + Σ_{f forced in} (M − ℓ(f)) + Σ_{f free} max(0, M − ℓ(f)).

The two sums are the remainder. A value of k is refuted when the right side is below M·(⌊Uk⌋ + 1). This is a
Lagrangian bound, which holds for any λ, so rounding the duals of a simplex in floats cannot make it wrong.

When costs differ, each λ counts its own query's capacity in place of k, and the right side must be below M·k.
"""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.haystack.search.arrays import (
    FIRST_CLASS,
    GROWTH,
    IN,
    OUT,
    MultiplierTotals,
    NodeArrays,
    NodeFrame,
    NodeSimplex,
    WholeMultipliers,
)
from hdsolve.haystack.search.target import TargetBound, capacity

# With these, and the limit on rows, no sum below leaves 63 bits.
_FINE_SCALE = 2**24
_LARGEST_TOTAL = 2**40
_NO_LIMIT = 2**62


@inner_kernel
def round_duals(
    nodes: NodeArrays, lp: NodeSimplex, whole: WholeMultipliers, target: TargetBound, level: int
) -> None:
    """Scale the duals by the basis's determinant, which makes them exact and short, unless it is too large."""
    determinant = lp.determinant[level]
    if lp.side[level, GROWTH] == 0:
        # A basis that holds the column for k has its cost, p/q, in the duals.
        determinant *= target.q
        if target.by_size:
            # It has the slopes too, and so no whole determinant.
            determinant = _FINE_SCALE
    totals: MultiplierTotals = whole.totals[0]
    totals.scale = int(determinant + 0.5) if 0.5 < determinant < _FINE_SCALE else _FINE_SCALE
    totals.total = 0
    for i in range(nodes.frames[level].constraints):
        dual = lp.duals[level, i]
        whole.values[i] = 0
        if dual > 0:
            whole.values[i] = int(min(dual * totals.scale + 0.5, _LARGEST_TOTAL - totals.total))
            totals.total += whole.values[i]


@inner_kernel
def take_most_forced(target: TargetBound, nodes: NodeArrays, whole: WholeMultipliers, level: int) -> bool:
    """Take alone, with M = 0, the constraint that the forced rows fill most. Return whether they overfill it."""
    frame: NodeFrame = nodes.frames[level]
    most_excess = -_NO_LIMIT
    chosen = -1
    for i in range(frame.constraints):
        whole.values[i] = 0
        if nodes.forced[level, i] == 0:
            continue
        excess = nodes.forced[level, i] - capacity(target, nodes.queries[i], frame.low)
        if excess > most_excess:
            most_excess = excess
            chosen = i
    totals: MultiplierTotals = whole.totals[0]
    totals.scale = 0
    totals.total = 0
    if chosen >= 0:
        whole.values[chosen] = 1
        totals.total = 1
    return most_excess > 0


@inner_kernel
def remainder(nodes: NodeArrays, whole: WholeMultipliers, level: int, extra: int) -> int:
    """The remainder at a node, with one more multiplier, `extra`, that removes every row.

    `whole.gain` is left with what a row of each class adds if that multiplier keeps it after all.
    """
    frame: NodeFrame = nodes.frames[level]
    columns = frame.columns
    width = nodes.width[level]
    scale = whole.totals[0].scale
    load = whole.load
    gain = whole.gain
    total = (scale - extra) * frame.forced_in
    for column in range(columns):
        load[column] = 0
    for i in range(frame.constraints):
        multiplier = whole.values[i]
        if multiplier:
            removes = nodes.matrix[i]
            total -= multiplier * nodes.forced[level, i]
            for column in range(columns):
                load[column] += multiplier if removes[column] else 0
    for column in range(FIRST_CLASS, columns):
        shortfall = max(0, scale - load[column] - extra)
        gain[column] = max(0, scale - load[column]) - shortfall
        total += shortfall * width[column]
    gain[OUT] = 0
    gain[IN] = extra
    return int(total)


@inner_kernel
def allowance(target: TargetBound, nodes: NodeArrays, whole: WholeMultipliers, level: int, k: int) -> int:
    """The least remainder that fails to refute k."""
    totals: MultiplierTotals = whole.totals[0]
    if target.by_size:
        return totals.scale * k - _weighted_capacity(target, nodes, whole, level, k)
    return _allowance_at_equal_costs(target, totals, k)


@inner_kernel
def _allowance_at_equal_costs(target: TargetBound, totals: MultiplierTotals, k: int) -> int:
    if target.fractional:
        return totals.scale * target.p // target.q + 1 - totals.total
    return totals.scale * (target.p * k // target.q + 1) - k * totals.total


@inner_kernel
def _weighted_capacity(
    target: TargetBound, nodes: NodeArrays, whole: WholeMultipliers, level: int, k: int
) -> int:
    """Σ λ × capacity."""
    total = 0
    for i in range(nodes.frames[level].constraints):
        if whole.values[i]:
            total += whole.values[i] * capacity(target, nodes.queries[i], k)
    return int64(total)


@inner_kernel
def least_allowance(
    target: TargetBound, nodes: NodeArrays, whole: WholeMultipliers, level: int, low: int, high: int
) -> int:
    """The same for every k of a range. At equal costs it is linear along steps of q, so q values at one end decide."""
    if target.by_size:
        return _least_allowance_by_size(target, nodes, whole, level, max(low, target.least_k), high)
    totals: MultiplierTotals = whole.totals[0]
    if totals.total * target.q <= totals.scale * target.p:
        high = min(high, low + target.q - 1)
    else:
        low = max(low, high - target.q + 1)
    least = _NO_LIMIT
    for k in range(low, high + 1):
        least = min(least, _allowance_at_equal_costs(target, totals, k))
    return least


@inner_kernel
def _least_allowance_by_size(
    target: TargetBound, nodes: NodeArrays, whole: WholeMultipliers, level: int, low: int, high: int
) -> int:
    """Go down from `high`. Capacities only shrink, so the sizes that those at k leave enough room are skipped."""
    if low > high:
        return _NO_LIMIT
    scale = whole.totals[0].scale
    if scale == 0:
        return allowance(target, nodes, whole, level, high)
    least = allowance(target, nodes, whole, level, low)
    k = high
    while k > low:
        weighted = _weighted_capacity(target, nodes, whole, level, k)
        least = min(least, scale * k - weighted)
        k = (least + weighted - 1) // scale
    return least
