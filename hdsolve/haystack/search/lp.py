"""The node's LP in floats: a dual simplex with bound flipping. It only guides; `multipliers` decides.

    maximise Σ s_f − U·t   with 0 ≤ s_f ≤ 1, 0 ≤ t ≤ b − a, and Σ_{f removed} s_f ≤ a + t for each constraint.

The column t = k − a lets one tree, and mostly one set of duals, serve every k.
"""

import numpy as np

from hdsolve._jit.kernels import guiding_kernel, int64
from hdsolve.haystack.search.state import (
    CLASSES,
    CONSTRAINTS,
    FIRST_CLASS,
    GROWTH,
    INSIDE,
    LOW,
    Nodes,
    Simplex,
)

_FEASIBLE = 1e-7
_PIVOT = 1e-7
_MAX_PIVOTS = 200


@guiding_kernel
def solve(nodes: Nodes, lp: Simplex, level: int, ratio: float, growth: int, enough: float) -> float:
    """An upper bound on the LP with t ≤ `growth`: its value, unless it falls below `enough` first."""
    d, columns = nodes.sizes[level, CONSTRAINTS], nodes.sizes[level, CLASSES]
    width, side, basis, inverse = nodes.width[level], lp.side[level], lp.basis[level], lp.inverse[level]
    width[GROWTH] = growth
    if side[GROWTH]:
        side[GROWTH] = 1.0 if lp.price[level, GROWTH] >= 0 else -1.0
    full, filled = nodes.tally, 0
    for c in range(columns):
        full[c] = width[c] if side[c] < 0 else 0
        filled += full[c]
    for i in range(d):
        removes, used = nodes.matrix[i], np.int32(0)
        for c in range(columns):
            used = np.int32(used + removes[c] * full[c])
        lp.rest[i] = nodes.sizes[level, LOW] - nodes.forced[level, i] - used
    earned = nodes.sizes[level, INSIDE] + filled - (1 + ratio) * full[GROWTH]
    value = earned
    for _ in range(_MAX_PIVOTS + 4 * d):
        value, leaving, excess, steepest = earned, int64(-1), 0.0, 0.0
        for r in range(d):
            amount, norm = 0.0, 0.0
            for j in range(d):
                amount += inverse[r, j] * lp.rest[j]
                norm += inverse[r, j] * inverse[r, j]
            lp.values[r], c = amount, basis[r]
            if c >= 0:
                value += amount * (1.0 if c >= FIRST_CLASS else -ratio)
            over = amount - width[c] if c >= 0 and amount > 0 and amount > width[c] else min(amount, 0.0)
            if abs(over) > _FEASIBLE and over * over > steepest * norm:
                leaving, excess, steepest = r, over, over * over / norm
        if leaving < 0 or value < enough:
            break
        earned += _pivot(nodes, lp, level, ratio, leaving, excess)
    return float(value)


@guiding_kernel
def _pivot(nodes: Nodes, lp: Simplex, level: int, ratio: float, leaving: int, excess: float) -> float:
    """Take a variable that is past its bound out of the basis. Return what the columns at their width gain."""
    d, columns = nodes.sizes[level, CONSTRAINTS], nodes.sizes[level, CLASSES]
    price, side, duals, width = lp.price[level], lp.side[level], lp.duals[level], nodes.width[level]
    sign, alpha, rho = 1.0 if excess > 0 else -1.0, lp.pivot_row, lp.inverse[level, leaving]
    for c in range(columns):
        alpha[c] = 0.0
    count, farthest = 0, 1e30
    for i in range(d):
        factor, removes = sign * rho[i], nodes.matrix[i]
        if abs(factor) > 1e-12:
            for c in range(columns):
                alpha[c] += factor * removes[c]
        if factor > _PIVOT and lp.basis[level, leaving] != -1 - i and duals[i] < farthest * factor:
            count, farthest = 1, duals[i] / factor
            lp.candidates[0], lp.ratios[0] = -1 - i, farthest
    # No step passes a slack, or a column so wide that flipping it would use up the excess.
    reach = lp.reach
    for c in range(columns):
        pull = side[c] * alpha[c] * width[c]
        reach[c] = price[c] / alpha[c] if pull > _PIVOT else 2e30
        farthest = min(farthest, reach[c] if pull >= abs(excess) else 1e30)
    for c in range(columns):
        if reach[c] <= farthest:
            lp.candidates[count], lp.ratios[count] = c, reach[c]
            count += 1
    if count == 0:
        return 0.0
    slope, earned = abs(excess), 0.0
    lp.work[0] += 100 + (columns + 4 * d) * (d + 8) // 2
    while True:
        lp.work[0] += 2 * (count + d)
        nearest, step = 0, lp.ratios[0]
        for i in range(1, count):
            if lp.ratios[i] < step:
                nearest, step = i, lp.ratios[i]
        entering = lp.candidates[nearest]
        if entering < 0 or count == 1 or slope - abs(alpha[entering]) * width[entering] < _FEASIBLE:
            break
        slope -= abs(alpha[entering]) * width[entering]
        earned += _shift(nodes, lp, level, ratio, entering, side[entering])
        side[entering] = -side[entering]
        count -= 1
        lp.candidates[nearest], lp.ratios[nearest] = lp.candidates[count], lp.ratios[count]
    step = max(step, 0.0)
    for c in range(columns):
        price[c] -= step * alpha[c]
    for i in range(d):
        duals[i] -= step * sign * rho[i]
    left = lp.basis[level, leaving]
    if left >= 0:
        side[left] = -sign
        earned += _shift(nodes, lp, level, ratio, left, max(sign, 0.0))
    if entering >= 0:
        earned += _shift(nodes, lp, level, ratio, entering, min(side[entering], 0.0))
        side[entering] = price[entering] = 0.0
    _replace(nodes, lp, level, leaving, entering)
    return earned


@guiding_kernel
def _shift(nodes: Nodes, lp: Simplex, level: int, ratio: float, column: int, direction: float) -> float:
    """Move a column by its width, up (+1) or down (−1). Return the change in the objective."""
    amount = direction * nodes.width[level, column]
    if amount:
        for i in range(nodes.sizes[level, CONSTRAINTS]):
            lp.rest[i] -= amount * nodes.matrix[i, column]
    return float(amount if column >= FIRST_CLASS else -ratio * amount)


@guiding_kernel
def _replace(nodes: Nodes, lp: Simplex, level: int, leaving: int, entering: int) -> None:
    d, inverse, column = nodes.sizes[level, CONSTRAINTS], lp.inverse[level], lp.pivot_column
    for r in range(d):
        column[r] = inverse[r, -1 - entering] if entering < 0 else 0.0
    for j in range(d if entering >= 0 else 0):
        entry = nodes.matrix[j, entering]
        if entry:
            for r in range(d):
                column[r] += entry * inverse[r, j]
    lp.determinant[level] *= abs(column[leaving])
    scale = 1.0 / column[leaving]
    for j in range(d):
        inverse[leaving, j] *= scale
    for r in range(d):
        if r != leaving and abs(column[r]) > 1e-12:
            for j in range(d):
                inverse[r, j] -= column[r] * inverse[leaving, j]
    lp.basis[level, leaving] = entering
