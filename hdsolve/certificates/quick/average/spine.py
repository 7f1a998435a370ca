"""The spine bound, as `SpineBounds` of the reference works it out. Steps and depths count from 0 here.

Multipliers are used only if the prices add up to less than 2^60, and so does a multiplier for each response. Then
a surplus is below 2^60 and a load below 2^61. The sum of the loads is given up once it passes 2^61.
"""

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.certificates.quick.average.blocks import END_OF_GROUP, group_by_label, split
from hdsolve.certificates.quick.average.layout import (
    MOST_COST,
    SPINE_LEVELS,
    BlockSums,
    CaseData,
    CaseScratch,
    LemmaCase,
)
from hdsolve.certificates.quick.average.store import long_at

_MOST_SUM = 2**60


@inner_kernel
def spine_of_whole_set(data: CaseData, salts: Array, scratch: CaseScratch, words: Array) -> int:
    """The bound for S, whose shape is in use. It is 0, and the blocks get none, if the multipliers are too large."""
    case: LemmaCase = scratch.case[0]
    at = case.cited_at + case.cited
    steps = int64(words[at])
    scale = long_at(words, at + 1)
    prices = _read_multipliers(data, scratch, words, at + 3, steps)
    if prices >= _MOST_SUM or case.weight > MOST_COST // scale:
        return 0
    _find_best_loads(data, salts, scratch, steps, scale)
    tail = _most_after_first(data, scratch, steps, scale)
    if tail > MOST_COST:
        return 0
    case.spine_scale = scale
    case.spine_tail = tail
    return int64(-((scratch.best_loads[0] + tail - prices) // scale))


@inner_kernel
def spine_of_block(scratch: CaseScratch, block: BlockSums, start: int) -> int:
    case: LemmaCase = scratch.case[0]
    if case.spine_scale == 0:
        return 0
    prices = int64(0)
    for row in scratch.members[start : start + block.size]:
        prices += scratch.prices[row]
    return -((case.spine_tail - prices) // case.spine_scale) - block.weight


@inner_kernel
def _read_multipliers(data: CaseData, scratch: CaseScratch, words: Array, at: int, steps: int) -> int:
    """Fill `prices` and `charges`. Return the sum of the prices, or _MOST_SUM if any multipliers are too large."""
    case: LemmaCase = scratch.case[0]
    total = int64(0)
    for place in range(case.size):
        price = long_at(words, at + 2 * place)
        scratch.prices[scratch.members[place]] = price
        total = min(_MOST_SUM, total + price)
    branching = max(2, case.branching)
    for step in range(steps):
        charge = long_at(words, at + 2 * (case.size + step))
        if charge >= _MOST_SUM // branching:
            total = _MOST_SUM
        for level in range(SPINE_LEVELS):
            scratch.charges[level, step] = charge
            charge //= branching
    return total


@inner_kernel
def _find_best_loads(data: CaseData, salts: Array, scratch: CaseScratch, steps: int, scale: int) -> None:
    case: LemmaCase = scratch.case[0]
    sums = scratch.sums
    loads = scratch.loads
    for step in range(steps):
        scratch.best_loads[step] = 0
    for query in range(data.queries):
        split(data, salts, scratch, int64(query))
        if case.blocks == 1:
            continue
        on_spine = scratch.met[0]
        for response in scratch.met[1 : case.blocks]:
            lead = sums[response].weight - sums[on_spine].weight
            if lead > 0 or (lead == 0 and response < on_spine):
                on_spine = response
        for step in range(steps):
            loads[step] = (case.blocks - 1) * scratch.charges[0, step]
        for response in scratch.met[: case.blocks]:
            if response != on_spine:
                _add_gains(data, scratch, (response + 1) * case.size, sums[response].size, steps, scale)
        for step in range(steps):
            scratch.best_loads[step] = max(scratch.best_loads[step], loads[step])


@inner_kernel
def _add_gains(data: CaseData, scratch: CaseScratch, start: int, size: int, steps: int, scale: int) -> None:
    """Add to `loads` the most that each label of a block yields after its charge, at any level."""
    surplus = scratch.surplus
    charges = scratch.charges
    loads = scratch.loads
    for group in range(group_by_label(data, scratch, start, size)):
        depths = _add_surplus(data, scratch, start, int64(group), steps + SPINE_LEVELS, scale)
        for step in range(min(depths, steps)):
            gain = surplus[step + SPINE_LEVELS]
            for level in range(SPINE_LEVELS):
                gain = max(gain, surplus[step + level] - charges[level, step])
            loads[step] += gain
        for depth in range(depths):
            surplus[depth] = 0


@inner_kernel
def _add_surplus(
    data: CaseData, scratch: CaseScratch, start: int, group: int, most_depths: int, scale: int
) -> int:
    """Put a group's surplus into `surplus`. Return at how many depths it has any, for the caller to set back to 0."""
    surplus = scratch.surplus
    depths = int64(0)
    place = scratch.group_ends[group]
    while place != END_OF_GROUP:
        row = scratch.members[start + place]
        weight = data.weights[row] * scale
        own = scratch.prices[row] - weight
        depth = 0
        while own > 0 and depth < most_depths:
            surplus[depth] += own
            own -= weight
            depth += 1
        depths = max(depths, depth)
        place = scratch.next_in_group[place]
    return depths


@inner_kernel
def _most_after_first(data: CaseData, scratch: CaseScratch, steps: int, scale: int) -> int:
    """The tail. A spine ends with one label, but after the last step it may go on with all."""
    case: LemmaCase = scratch.case[0]
    surplus = scratch.surplus
    at_end = scratch.at_end
    for step in range(steps):
        at_end[step] = 0
    of_all = 0
    for group in range(group_by_label(data, scratch, int64(0), case.size)):
        depths = _add_surplus(data, scratch, int64(0), int64(group), steps, scale)
        of_all += surplus[steps - 1]
        for depth in range(depths):
            at_end[depth] = max(at_end[depth], surplus[depth])
            surplus[depth] = 0
    at_end[steps - 1] = of_all
    collected = 0
    most = at_end[0]
    for step in range(1, steps):
        collected += scratch.best_loads[step]
        most = max(most, collected + at_end[step])
        if most > MOST_COST:
            break
    return int64(most)
