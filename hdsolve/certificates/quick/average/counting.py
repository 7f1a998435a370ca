"""The bounds by counting: the ideal tree, Huffman's code, the lookahead, and the step from queries to costs."""

from hdsolve._jit import simd
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve._jit.simd import LANES
from hdsolve.certificates.checker import FINISHED
from hdsolve.certificates.quick.average.blocks import group_by_label
from hdsolve.certificates.quick.average.layout import (
    MOST_IN_LANE,
    BlockSums,
    CaseData,
    CaseScratch,
    LemmaCase,
)
from hdsolve.certificates.quick.huffman import code_cost


@inner_kernel
def use_shape(data: CaseData, scratch: CaseScratch, blocks: int, finished: int) -> None:
    """Fill `levels`, `rises` and the room. What is earned stays below the size squared, times a shape's numbers."""
    case: LemmaCase = scratch.case[0]
    case.branching = blocks
    case.finished = finished
    level = int64(0)
    earned_before = int64(0)
    rank = 0
    while rank < case.size:
        level += 1
        if level > 1:
            scratch.rises[level - 2] = rank
        earned = _best_ideal_query(data, case, level, earned_before)
        # Each level has a new rank, unless no query splits the set under `identify`. Then levels are not used.
        ranks = min(case.size, max(level, earned - earned_before))
        while rank < ranks:
            scratch.levels[rank] = level
            rank += 1
        earned_before = earned
    scratch.rises[level - 1] = case.size
    case.room = 0
    for _ in range(case.depth - 1):
        case.room = _best_ideal_query(data, case, int64(1), case.room)
        if case.room >= case.size:
            break


@inner_kernel
def _best_ideal_query(data: CaseData, case: LemmaCase, for_row: int, for_block: int) -> int:
    """The most that an ideal query gets, with so much for each row that it finishes and each block that it leaves."""
    if data.rules.maxima_finish:
        return case.finished * for_row + case.branching * for_block
    if data.rules.has_guesses:
        return max(for_row + for_block, case.branching * for_block)
    return case.branching * max(for_row, for_block)


@inner_kernel
def counting_bound(data: CaseData, scratch: CaseScratch, query: int, block: BlockSums, start: int) -> int:
    """For a block of this query that is not done, and whose rows start there in `members`."""
    case: LemmaCase = scratch.case[0]
    ranked = block.size
    queries = block.queries
    if data.rules.stops_at_one_label:
        ranked = group_by_label(data, scratch, start, block.size)
        queries = code_cost(scratch.group_weights, ranked, max(2, case.branching))
    if ranked > case.room:
        return data.infinity
    if data.rules.unit_cost:
        return queries
    return _cost_of_queries(data, scratch, query, block.weight, queries)


@inner_kernel
def _cost_of_queries(data: CaseData, scratch: CaseScratch, query: int, weight: int, queries: int) -> int:
    """As the reference's, for a block of `query`, which is left out of the useful queries."""
    case: LemmaCase = scratch.case[0]
    guess_cost = data.costs[data.queries] if data.rules.has_guesses else 0
    total = int64(0)
    if data.rules.has_guesses:
        total = weight * guess_cost
        queries -= weight
    for other in scratch.useful[: case.useful]:
        if queries == 0 or (data.rules.has_guesses and data.costs[other] >= guess_cost):
            break
        if other != query:
            paying = min(weight, queries)
            total += paying * data.costs[other]
            queries -= paying
    return int64(total + queries * guess_cost)


@inner_kernel
def lookahead(data: CaseData, scratch: CaseScratch, block: BlockSums, start: int) -> int:
    """Twice the block's weight, less the most that one query leaves in blocks of one label."""
    no_labels = simd.widen(simd.zeros())
    no_weight = simd.load(scratch.long_zeros, 0)
    most_done = no_weight
    for first_query in range(0, data.stride, LANES):
        done = no_weight
        for response in range(FINISHED + 1, data.responses):
            # The lowest label is kept as its distance from the top.
            highest = no_labels
            lowest = no_labels
            weight = no_weight
            for row in scratch.members[start : start + block.size]:
                is_inside = simd.equal(simd.load(data.by_row, row * data.stride + first_query), response)
                label = data.labels[row]
                highest = simd.maximum(highest, simd.where(simd.add(no_labels, label), is_inside))
                lowest = simd.maximum(
                    lowest, simd.where(simd.add(no_labels, MOST_IN_LANE - label), is_inside)
                )
                weight = simd.add(weight, simd.where(simd.add(no_weight, data.weights[row]), is_inside))
            done = simd.add(done, simd.where(weight, simd.equal(simd.add(highest, lowest), MOST_IN_LANE)))
        most_done = simd.maximum(most_done, done)
    simd.save(scratch.long_lanes, 0, most_done)
    most = int64(0)
    for lane in range(LANES):
        most = max(most, scratch.long_lanes[lane])
    return 2 * block.weight - most
