"""The node's LP in floats. It only guides; `multipliers` decides.

    maximise Σ s_f − U·t   with 0 ≤ s_f ≤ 1, 0 ≤ t ≤ b − a, and Σ_{f removed} s_f ≤ a + t for each constraint.

The column t = k − a lets one tree, and mostly one set of duals, serve every k; that formulation is ours. When costs
differ, U is 1, and a + t gives way to each query's own capacity, which is linear in t.

The method is the dual simplex, with steepest-edge pricing and the bound-flipping ratio test.
"""

import numpy as np

from hdsolve._jit.kernels import guiding_kernel, int64
from hdsolve.haystack.search.arrays import (
    FIRST_CLASS,
    GROWTH,
    DescentCounters,
    NodeArrays,
    NodeFrame,
    NodeSimplex,
    padded,
)
from hdsolve.haystack.search.target import TargetBound, lp_capacity

_FEASIBLE = 1e-7
_PIVOT = 1e-7
_NEGLIGIBLE = 1e-12
_MAX_PIVOTS = 200
# Most pivots flip a few candidates, and a scan for each is the fastest. That is quadratic, though, and one node of a
# large table would outlast the time limit. So a pivot that has scanned this many puts the rest in a heap.
_SCANS_BEFORE_HEAP = 2**20
_HEAP_WORK = 100
# Stand-ins for infinity, in the ratio test.
_FAR = 1e30
_UNREACHABLE = 2e30


@guiding_kernel
def solve_lp(
    target: TargetBound, nodes: NodeArrays, lp: NodeSimplex, level: int, growth: int, enough: float
) -> float:
    """An upper bound on the LP with t ≤ `growth`: its value, unless it falls below `enough` first."""
    ratio = target.p / target.q
    frame: NodeFrame = nodes.frames[level]
    constraints = frame.constraints
    columns = frame.columns
    width = nodes.width[level]
    side = lp.side[level]
    basis = lp.basis[level]
    inverse = lp.inverse[level]
    width[GROWTH] = growth
    if side[GROWTH]:
        side[GROWTH] = 1.0 if lp.price[level, GROWTH] >= 0 else -1.0

    at_width = lp.at_width
    filled = 0
    for column in range(columns):
        at_width[column] = width[column] if side[column] < 0 else 0
        filled += at_width[column]
    for i in range(constraints):
        removes = nodes.matrix[i]
        used = np.int32(0)
        for column in range(columns):
            used = np.int32(used + removes[column] * at_width[column])
        room = lp_capacity(target, nodes.queries[i], float(frame.low), growth == 0)
        lp.rest[i] = room + nodes.slopes[i] * at_width[GROWTH] - nodes.forced[level, i] - used
    # The objective without the basis.
    earned = frame.forced_in + filled - (1 + ratio) * at_width[GROWTH]

    value = earned
    for _ in range(_MAX_PIVOTS + 4 * constraints):
        value = earned
        leaving = int64(-1)
        leaving_excess = 0.0
        steepest = 0.0
        for i in range(constraints):
            amount = 0.0
            norm = 0.0
            for j in range(padded(constraints)):
                amount += inverse[i, j] * lp.rest[j]
                norm += inverse[i, j] * inverse[i, j]
            lp.values[i] = amount
            basic = basis[i]
            if basic >= 0:
                value += amount * (1.0 if basic >= FIRST_CLASS else -ratio)
            is_above_width = basic >= 0 and amount > 0 and amount > width[basic]
            excess = amount - width[basic] if is_above_width else min(amount, 0.0)
            if abs(excess) > _FEASIBLE and excess * excess > steepest * norm:
                leaving = i
                leaving_excess = excess
                steepest = excess * excess / norm
        if leaving < 0 or value < enough:
            break
        earned += _pivot(nodes, lp, level, ratio, leaving, leaving_excess)
    return float(value)


@guiding_kernel
def _pivot(
    nodes: NodeArrays, lp: NodeSimplex, level: int, ratio: float, leaving: int, excess: float
) -> float:
    """Take a variable that is past its bound out of the basis. Return what the columns at their width gain."""
    count = _list_candidates(nodes, lp, level, leaving, excess)
    if count == 0:
        return 0.0
    constraints = nodes.frames[level].constraints
    columns = nodes.frames[level].columns
    price = lp.price[level]
    side = lp.side[level]
    width = nodes.width[level]
    pivot_row = lp.pivot_row
    counters: DescentCounters = lp.counters[0]
    counters.work += 100 + (columns + 4 * constraints) * (constraints + 8) // 2

    # Pass the candidates in order, flipping each to its other bound, for as long as some excess is left.
    slope = abs(excess)
    earned = 0.0
    scanned = 0
    is_heap = False
    while True:
        nearest = 0
        step = lp.ratios[0]
        if is_heap:
            counters.work += _HEAP_WORK + 2 * constraints
        else:
            counters.work += 2 * (count + constraints)
            scanned += count
            for i in range(1, count):
                if lp.ratios[i] < step:
                    nearest = i
                    step = lp.ratios[i]
        entering = lp.candidates[nearest]
        if entering < 0 or count == 1 or slope - abs(pivot_row[entering]) * width[entering] < _FEASIBLE:
            break
        slope -= abs(pivot_row[entering]) * width[entering]
        earned += _shift(nodes, lp, level, ratio, entering, side[entering])
        side[entering] = -side[entering]
        count -= 1
        lp.candidates[nearest] = lp.candidates[count]
        lp.ratios[nearest] = lp.ratios[count]
        if is_heap:
            _sift_down(lp, int64(0), count)
        elif scanned > _SCANS_BEFORE_HEAP:
            for place in range(count // 2, -1, -1):
                _sift_down(lp, place, count)
            is_heap = True

    step = max(step, 0.0)
    sign = 1.0 if excess > 0 else -1.0
    duals = lp.duals[level]
    inverse_row = lp.inverse[level, leaving]
    for column in range(columns):
        price[column] -= step * pivot_row[column]
    for i in range(constraints):
        duals[i] -= step * sign * inverse_row[i]
    left = lp.basis[level, leaving]
    if left >= 0:
        side[left] = -sign
        earned += _shift(nodes, lp, level, ratio, left, max(sign, 0.0))
    if entering >= 0:
        earned += _shift(nodes, lp, level, ratio, entering, min(side[entering], 0.0))
        side[entering] = 0.0
        price[entering] = 0.0
    _replace_in_basis(nodes, lp, level, leaving, entering)
    return earned


@guiding_kernel
def _sift_down(lp: NodeSimplex, place: int, count: int) -> None:
    """Sink a candidate to its place in the binary heap of the first `count`, which has the least ratio on top."""
    candidate = lp.candidates[place]
    ratio = lp.ratios[place]
    while 2 * place + 1 < count:
        child = 2 * place + 1
        if child + 1 < count and lp.ratios[child + 1] < lp.ratios[child]:
            child += 1
        if ratio <= lp.ratios[child]:
            break
        lp.candidates[place] = lp.candidates[child]
        lp.ratios[place] = lp.ratios[child]
        place = child
    lp.candidates[place] = candidate
    lp.ratios[place] = ratio


@guiding_kernel
def _list_candidates(nodes: NodeArrays, lp: NodeSimplex, level: int, leaving: int, excess: float) -> int:
    """Compute the pivot row, and list the variables that may enter. Return their number.

    No step passes a slack, or a column so wide that flipping it would use up the excess.
    """
    columns = nodes.frames[level].columns
    price = lp.price[level]
    side = lp.side[level]
    duals = lp.duals[level]
    width = nodes.width[level]
    inverse_row = lp.inverse[level, leaving]
    pivot_row = lp.pivot_row
    sign = 1.0 if excess > 0 else -1.0
    _compute_pivot_row(nodes, lp, level, leaving, sign)
    count = 0
    farthest = _FAR
    for i in range(nodes.frames[level].constraints):
        factor = sign * inverse_row[i]
        slack = -1 - i
        if factor > _PIVOT and lp.basis[level, leaving] != slack and duals[i] < farthest * factor:
            farthest = duals[i] / factor
            lp.candidates[0] = slack
            lp.ratios[0] = farthest
            count = 1
    reach = lp.reach
    barriers = lp.barriers
    for column in range(columns):
        pull = side[column] * pivot_row[column] * width[column]
        step = price[column] / pivot_row[column]
        step = step if pull > _PIVOT else _UNREACHABLE
        reach[column] = step
        barriers[column] = step if pull >= abs(excess) else _FAR
    # A minimum of floats does not vectorise. Their bits are in the same order, but for those that rounding has
    # made negative, and any of those will do.
    bits = lp.barrier_bits
    least_bits = bits[0]
    for column in range(columns):
        least_bits = min(least_bits, bits[column])
    bits[0] = least_bits
    farthest = min(farthest, barriers[0])
    candidates = lp.candidates
    slacks = count
    for column in range(columns):
        candidates[count] = column
        count += reach[column] <= farthest
    for i in range(slacks, count):
        lp.ratios[i] = reach[candidates[i]]
    return count


@guiding_kernel
def _compute_pivot_row(nodes: NodeArrays, lp: NodeSimplex, level: int, leaving: int, sign: float) -> None:
    """Add up the constraints, by the leaving row of the inverse. Taking four at a time saves passes."""
    columns = padded(nodes.frames[level].columns)
    factors = lp.factors
    places = lp.factor_places
    count = 0
    growth_entry = 0.0
    for i in range(nodes.frames[level].constraints):
        factor = sign * lp.inverse[level, leaving, i]
        factors[count] = factor
        places[count] = i
        count += abs(factor) > _NEGLIGIBLE
        growth_entry -= factor * nodes.slopes[i]
    for i in range(count, count + 3):
        factors[i] = 0.0
        places[i] = 0
    pivot_row = lp.pivot_row
    for column in range(columns):
        pivot_row[column] = 0.0
    for i in range(0, count, 4):
        first = nodes.matrix[places[i]]
        second = nodes.matrix[places[i + 1]]
        third = nodes.matrix[places[i + 2]]
        fourth = nodes.matrix[places[i + 3]]
        a, b, c, d = factors[i], factors[i + 1], factors[i + 2], factors[i + 3]
        for column in range(columns):
            pivot_row[column] += (
                a * first[column] + b * second[column] + c * third[column] + d * fourth[column]
            )
    pivot_row[GROWTH] = growth_entry


@guiding_kernel
def _shift(
    nodes: NodeArrays, lp: NodeSimplex, level: int, ratio: float, column: int, direction: float
) -> float:
    """Move a column by its width, up (+1) or down (−1). Return the change in the objective."""
    amount = direction * nodes.width[level, column]
    if column == GROWTH:
        for i in range(nodes.frames[level].constraints):
            lp.rest[i] += amount * nodes.slopes[i]
    elif amount:
        for i in range(nodes.frames[level].constraints):
            lp.rest[i] -= amount * nodes.matrix[i, column]
    return float(amount if column >= FIRST_CLASS else -ratio * amount)


@guiding_kernel
def _replace_in_basis(nodes: NodeArrays, lp: NodeSimplex, level: int, leaving: int, entering: int) -> None:
    """Update the inverse by one step of Gauss–Jordan elimination."""
    constraints = nodes.frames[level].constraints
    inverse = lp.inverse[level]
    pivot_column = lp.pivot_column
    length = padded(constraints)
    if entering < 0:
        for i in range(constraints):
            pivot_column[i] = inverse[i, -1 - entering]
    else:
        entries = lp.entering_column
        for j in range(constraints):
            entries[j] = -nodes.slopes[j] if entering == GROWTH else float(nodes.matrix[j, entering])
        for i in range(constraints):
            total = 0.0
            for j in range(length):
                total += inverse[i, j] * entries[j]
            pivot_column[i] = total
    lp.determinant[level] *= abs(pivot_column[leaving])
    scale = 1.0 / pivot_column[leaving]
    leaving_row = inverse[leaving]
    for j in range(length):
        leaving_row[j] *= scale
    for i in range(constraints):
        factor = pivot_column[i]
        if i != leaving and abs(factor) > _NEGLIGIBLE:
            row = inverse[i]
            for j in range(length):
                row[j] -= factor * leaving_row[j]
    lp.basis[level, leaving] = entering
