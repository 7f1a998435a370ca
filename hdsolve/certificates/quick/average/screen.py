"""A first look at all queries, 64 at a time. It finds the shape of the set, and rules out most queries by counting.

The screen prices a query by the levels of the table's shape, which are no higher than those of the set's, nor than
Huffman's code. Levels say nothing of costs or of shared labels, so there it rules out only the useless queries.
"""

from typing import Any

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve._jit.simd import LANES
from hdsolve.certificates.checker import FINISHED
from hdsolve.certificates.quick.average.counting import use_shape
from hdsolve.certificates.quick.average.layout import MOST_IN_LANE, CaseData, CaseScratch, LemmaCase

_MOST_IN_BYTE = 255
# In a smaller set, comparing all pairs of rows is quicker than counting each response.
_ROWS_PER_RESPONSE = 2


@inner_kernel
def screen(data: CaseData, scratch: CaseScratch) -> None:
    """With the table's shape in use: list the suspects, and then use the shape of the set."""
    case: LemmaCase = scratch.case[0]
    size = case.size
    members = scratch.members
    tile = scratch.tile
    by_row = data.by_row
    stride = data.stride
    shift, enough = _grain(data, scratch)
    weights_matter = _prices_by_levels(data) and data.weights[members[0]] > data.weights[members[size - 1]]
    compares_pairs = size < _MOST_IN_BYTE and (weights_matter or size <= _ROWS_PER_RESPONSE * data.responses)
    most_blocks = simd.widen(simd.zeros())
    most_finished = most_blocks
    case.suspects = 0
    for first_query in range(0, stride, LANES):
        # In a loop of their own, the loads wait for memory together.
        for place in range(size):
            simd.save(tile, place * LANES, simd.load(by_row, members[place] * stride + first_query))
        if compares_pairs:
            blocks, finished, prices = _count_by_pairs(data, scratch, shift)
        else:
            blocks, finished, prices = _count_by_sizes(data, scratch, shift)
        most_blocks = simd.maximum(most_blocks, blocks)
        most_finished = simd.maximum(most_finished, finished)
        leaves_whole = simd.bits_below(simd.add(blocks, simd.add(finished, finished)), 2)
        lanes = simd.bits_below(prices, enough) & ~leaves_whole
        while lanes and first_query + lowest_bit(lanes) < data.queries:
            add_suspect(scratch, first_query + lowest_bit(lanes))
            lanes &= lanes - np.uint64(1)
    simd.save(scratch.short_lanes, 0, most_blocks)
    widest = _largest_lane(scratch)
    simd.save(scratch.short_lanes, 0, most_finished)
    use_shape(data, scratch, widest, _largest_lane(scratch))
    if not data.rules.unit_cost:
        case.useful = 0
        for query in data.cheapest_first:
            if scratch.is_suspect[query]:
                scratch.useful[case.useful] = query
                case.useful += 1


@inner_kernel
def add_suspect(scratch: CaseScratch, query: int) -> None:
    case: LemmaCase = scratch.case[0]
    scratch.is_suspect[query] = True
    scratch.suspects[case.suspects] = query
    case.suspects += 1


@inner_kernel
def _prices_by_levels(data: CaseData) -> bool:
    return data.rules.unit_cost and not data.rules.has_shared_labels


@inner_kernel
def _grain(data: CaseData, scratch: CaseScratch) -> tuple[int, int]:
    """By how many bits to round the weights down, so that no sum reaches the top of a lane, and which sum is enough."""
    case: LemmaCase = scratch.case[0]
    most = case.weight
    for place in range(case.size):
        most += data.weights[scratch.members[place]] * scratch.levels[place]
    shift = int64(0)
    while most >> shift >= MOST_IN_LANE:
        shift += 1
    if not _prices_by_levels(data):
        return shift, int64(MOST_IN_LANE)
    lack = max(0, case.value - case.weight)
    return shift, min(MOST_IN_LANE, (lack + (1 << shift) - 1) >> shift)


@inner_kernel
def _count_by_pairs(data: CaseData, scratch: CaseScratch, shift: int) -> tuple[Any, Any, Any]:
    """For the queries in the tile: their blocks, the rows that they finish, and Σ rounded weight × level.

    A row's rank in its block is the number of earlier rows with its response.
    """
    case: LemmaCase = scratch.case[0]
    tile = scratch.tile
    rises = scratch.rises
    blocks = simd.zeros()
    finished = simd.zeros()
    prices = simd.widen(simd.zeros())
    for place in range(case.size):
        responses = simd.load(tile, place * LANES)
        ranks = simd.zeros()
        for earlier in range(place):
            ranks = simd.add(ranks, simd.equal(responses, simd.load(tile, earlier * LANES)))
        is_first = simd.equal(ranks, 0)
        levels = simd.add(simd.zeros(), 1)
        rise = 0
        while rises[rise] <= place:
            levels = simd.add(levels, simd.at_least(ranks, rises[rise]))
            rise += 1
        if data.rules.stops_at_one_label:
            # A row that stays alone pays nothing. So the second row of a block pays for the first, which is heavier.
            levels = simd.add(simd.subtract(levels, is_first), simd.equal(ranks, 1))
        goes_on = simd.unequal(responses, FINISHED)
        weight = data.weights[scratch.members[place]] >> shift
        prices = simd.add(prices, simd.times(simd.widen(simd.where(levels, goes_on)), weight))
        blocks = simd.add(blocks, simd.where(is_first, goes_on))
        finished = simd.add(finished, simd.equal(responses, FINISHED))
    return simd.widen(blocks), simd.widen(finished), prices


@inner_kernel
def _count_by_sizes(data: CaseData, scratch: CaseScratch, shift: int) -> tuple[Any, Any, Any]:
    """As `_count_by_pairs`, but as if all rows were the lightest. Only the sizes of the blocks then matter."""
    case: LemmaCase = scratch.case[0]
    rises = scratch.rises
    blocks = simd.widen(simd.zeros())
    left = blocks
    levels = blocks
    for response in range(FINISHED + 1, data.responses):
        sizes = _sizes_of_response(scratch.tile, case.size, int64(response))
        blocks = simd.add(blocks, simd.minimum(sizes, 1))
        left = simd.add(left, sizes)
        if data.rules.stops_at_one_label:
            levels = simd.subtract(levels, simd.widen(simd.equal(sizes, 1)))
        rise = 0
        while rises[rise] < case.size:
            levels = simd.add(levels, simd.subtract(sizes, simd.minimum(sizes, rises[rise])))
            rise += 1
    finished = simd.subtract(simd.add(simd.widen(simd.zeros()), case.size), left)
    # The sums may wrap around on the way, but the product is known to fit.
    lightest = data.weights[scratch.members[case.size - 1]] >> shift
    return blocks, finished, simd.times(simd.add(levels, left), lightest)


@inner_kernel
def _sizes_of_response(tile: Array, rows: int, response: int) -> Any:
    """Bytes count the rows, so many at a time as they can hold. Two sums run side by side, for speed."""
    sizes = simd.widen(simd.zeros())
    for first in range(0, rows, _MOST_IN_BYTE):
        end = min(rows, first + _MOST_IN_BYTE)
        half = (end - first) // 2
        one = simd.zeros()
        other = simd.zeros()
        for place in range(first, first + half):
            one = simd.add(one, simd.equal(simd.load(tile, place * LANES), response))
            other = simd.add(other, simd.equal(simd.load(tile, (place + half) * LANES), response))
        if first + 2 * half < end:
            one = simd.add(one, simd.equal(simd.load(tile, (end - 1) * LANES), response))
        sizes = simd.add(sizes, simd.widen(simd.add(one, other)))
    return sizes


@inner_kernel
def _largest_lane(scratch: CaseScratch) -> int:
    """A shape's numbers are at least 1."""
    largest = int64(1)
    for lane in range(LANES):
        largest = max(largest, int64(scratch.short_lanes[lane]))
    return largest
