"""The inequality behind `bound` and `drop`, as the reference's module on multipliers states it.

Nothing overflows. There are at most 2^21 rows, so k and every capacity that is used are at most that. M is at most
2^30, and a step's multipliers add up to at most 2^40. So every gain, load, refund and limit, summed over all rows, is
within 2^61 + 2^51 of 0, and no expression adds more than three such numbers. `refutation_target` sees to the products
with U. A step with larger numbers is not confirmed.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.certificates import checker
from hdsolve.certificates.quick.haystack.blocks import CODES, NO_BLOCK, CodedBlocks, is_inside
from hdsolve.certificates.quick.haystack.knowledge import Knowledge, KnownCounts
from hdsolve.certificates.quick.reader import UnconfirmedError

_MOST_ROWS = 2**21
_MOST_SCALE = 2**30
_MOST_TOTAL = 2**40
# These lie beyond every gain.
_ANY_GAIN = 2**62
_NO_GAIN = -(2**62)


class RefutationTarget(NamedTuple):
    """The upper bound U = p/q, and what k means."""

    p: int
    q: int
    is_fractional: bool
    is_by_size: bool
    first_possible_k: int
    last_possible_k: int
    costs: Array


class StepMultipliers(NamedTuple):
    """A step's numbers. A `bound` has the multiplier 0 for the query 0."""

    scale: int
    start: int  # The pairs of a query and its λ are `items[start:stop]`.
    stop: int
    query: int
    extra: int  # μ, for a block of that query.


def refutation_target(proof: checker.RefutationState) -> RefutationTarget:
    game = proof.game
    p = proof.upper_numerator
    q = proof.upper_denominator
    costs = game.costs[: game.table.queries]
    largest_product = max(p * (_MOST_SCALE if game.unit_cost else 1), game.rows * max(costs) * q)
    if game.rows > _MOST_ROWS or largest_product >= 2**62:
        raise UnconfirmedError
    return RefutationTarget(
        p=p,
        q=q,
        is_fractional=proof.fractional,
        is_by_size=not game.unit_cost,
        first_possible_k=proof.first_possible_k,
        last_possible_k=min(proof.last_possible_k, game.rows),
        costs=np.array(costs, np.int64),
    )


@inner_kernel
def spare_gain(
    blocks: CodedBlocks,
    target: RefutationTarget,
    known: Knowledge,
    items: Array,
    step: StepMultipliers,
    most_k: int,
) -> int:
    """The allowed gain, less the gain when every row is charged μ. It is negative if the step's numbers are refused.

    The multipliers refute each block of the step's query whose `refund` is at most this.
    """
    total = _checked_total(blocks, known, items, step)
    if total < 0 or (target.is_fractional and step.scale == 0):
        return int64(-1)
    counts: KnownCounts = known.counts[0]
    low = max(counts.least_k, target.first_possible_k)
    high = min(most_k, target.last_possible_k)
    if target.is_fractional:
        allowed = step.scale * target.p // target.q - total
    elif low > high:
        allowed = _ANY_GAIN
    elif target.is_by_size:
        allowed = _allowed_gain_by_size(target, items, step, low, high)
    else:
        allowed = _allowed_gain(target, step.scale, total, low, high)
    for code in range(CODES):
        known.refunds[code] = 0
    return allowed - _forced_gain(blocks, known, items, step) - _free_gain(blocks, known, items, step)


@inner_kernel
def refund(blocks: CodedBlocks, known: Knowledge, block: int) -> int:
    """What the last `spare_gain` charged to the rows inside a block of its query."""
    charged = int64(0)
    for member in range(blocks.first_member[block], blocks.first_member[block + 1]):
        charged += known.refunds[blocks.members[member]]
    return charged


@inner_kernel
def _checked_total(blocks: CodedBlocks, known: Knowledge, items: Array, step: StepMultipliers) -> int:
    """Σλ + μ, or -1 unless the numbers are small enough and come in pairs that name assumed queries."""
    total = step.extra
    if step.scale > _MOST_SCALE or total > _MOST_TOTAL or (step.stop - step.start) % 2:
        return int64(-1)
    for at in range(step.start, step.stop, 2):
        query = items[at]
        total += items[at + 1]
        if query >= blocks.queries or known.assumed[query] == NO_BLOCK or total > _MOST_TOTAL:
            return int64(-1)
    return total


@inner_kernel
def _allowed_gain(target: RefutationTarget, scale: int, total: int, low: int, high: int) -> int:
    """The first q and the last q values of k decide. For a possible k, ⌊U·k⌋ is below the number of rows."""
    limit = int64(_ANY_GAIN)
    k = low
    while k <= high:
        limit = min(limit, scale * (target.p * k // target.q + 1) - k * total)
        k += 1
        if k == low + target.q:
            k = max(k, high - target.q + 1)
    return limit - 1


@inner_kernel
def _allowed_gain_by_size(
    target: RefutationTarget, items: Array, step: StepMultipliers, low: int, high: int
) -> int:
    """Go down from the largest size, and skip those that cannot lower the limit. Capacities never grow on the way."""
    weighted = _weighted_capacity(target, items, step, high)
    if weighted < 0:
        return int64(_NO_GAIN)
    if step.scale == 0:
        return -weighted - 1
    limit = step.scale * low - _weighted_capacity(target, items, step, low)
    k = high
    while k > low:
        weighted = _weighted_capacity(target, items, step, k)
        limit = min(limit, step.scale * k - weighted)
        k = (limit + weighted - 1) // step.scale
    return limit - 1


@inner_kernel
def _weighted_capacity(target: RefutationTarget, items: Array, step: StepMultipliers, k: int) -> int:
    """D(k), or -1 if a capacity with a multiplier is too large."""
    capacity = _capacity(target, step.query, k)
    if step.extra and capacity > _MOST_ROWS:
        return int64(-1)
    weighted = step.extra * capacity
    for at in range(step.start, step.stop, 2):
        capacity = _capacity(target, items[at], k)
        if items[at + 1] and capacity > _MOST_ROWS:
            return int64(-1)
        weighted += items[at + 1] * capacity
    return weighted


@inner_kernel
def _capacity(target: RefutationTarget, query: int, k: int) -> int:
    return int64((k * target.costs[query] * target.q - 1) // target.p)


@inner_kernel
def _forced_gain(blocks: CodedBlocks, known: Knowledge, items: Array, step: StepMultipliers) -> int:
    """Σ (M − ℓ(f) − μ) over the rows forced in. Each row's μ goes to `refunds`."""
    counts: KnownCounts = known.counts[0]
    gain = int64(0)
    for place in range(counts.forced_in):
        row = known.forced_in[place]
        gain += step.scale - step.extra
        known.refunds[blocks.codes[step.query * blocks.rows + row]] += step.extra
        for at in range(step.start, step.stop, 2):
            if not is_inside(blocks, known.assumed[items[at]], row):
                gain -= items[at + 1]
    return gain


@inner_kernel
def _free_gain(blocks: CodedBlocks, known: Knowledge, items: Array, step: StepMultipliers) -> int:
    """Σ max(0, M − ℓ(f) − μ) over the free rows. What μ takes from each goes to `refunds`.

    A lane is a row. Its gain starts at M and stops at 0, so it fits 32 bits. Few rows keep any, as a rule.
    """
    total = int64(0)
    for first_row in range(0, blocks.rows, simd.LANES):
        gains = simd.times(simd.load(known.is_free, first_row), step.scale)
        for at in range(step.start, step.stop, 2):
            query = items[at]
            block = known.assumed[query]
            codes = simd.load(blocks.codes, query * blocks.rows + first_row)
            is_outside = simd.add(simd.zeros(), 1)
            for member in range(blocks.first_member[block], blocks.first_member[block + 1]):
                is_outside = simd.where(is_outside, simd.unequal(codes, blocks.members[member]))
            loss = simd.minimum(gains, min(items[at + 1], step.scale))
            gains = simd.subtract(gains, simd.where(loss, is_outside))
        simd.save(known.lane_gains, 0, gains)
        gaining = ~simd.bits_below(gains, 1)
        while gaining:
            lane = lowest_bit(gaining)
            gaining &= gaining - np.uint64(1)
            gain = int64(known.lane_gains[lane])
            charge = min(gain, step.extra)
            total += gain - charge
            known.refunds[blocks.codes[step.query * blocks.rows + first_row + lane]] += charge
    return total
