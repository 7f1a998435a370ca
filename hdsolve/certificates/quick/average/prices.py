"""The price of one query. Each bound on a block is one that the reference has too, or lower."""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.certificates.quick.average.blocks import has_one_label, split
from hdsolve.certificates.quick.average.counting import counting_bound, lookahead
from hdsolve.certificates.quick.average.layout import (
    BY_COUNTING,
    BY_LEMMAS,
    BY_ONE_QUERY,
    BY_SPINE,
    BlockSums,
    CaseData,
    CaseScratch,
    LemmaCase,
)
from hdsolve.certificates.quick.average.spine import spine_of_block
from hdsolve.certificates.quick.average.store import LemmaIndex, stated_value


@inner_kernel
def price_reaches_value(data: CaseData, index: LemmaIndex, scratch: CaseScratch, query: int) -> bool:
    """Rule 1, for a query or a guess that does not leave S whole."""
    case: LemmaCase = scratch.case[0]
    lack = case.value - data.costs[query] * case.weight
    if lack <= 0:
        return True
    split(data, index.salts, scratch, query)
    for way in data.ways:
        for response in scratch.met[: case.blocks]:
            block: BlockSums = scratch.sums[response]
            start = (response + 1) * case.size
            if data.rules.stops_at_one_label and has_one_label(data, scratch, start, block.size):
                continue
            bound = max(block.bound, _bound(data, index, scratch, way, query, block, start))
            lack -= bound - block.bound
            if lack <= 0:
                return True
            block.bound = bound
    return False


@inner_kernel
def _bound(
    data: CaseData,
    index: LemmaIndex,
    scratch: CaseScratch,
    way: int,
    query: int,
    block: BlockSums,
    start: int,
) -> int:
    if way == BY_COUNTING:
        return counting_bound(data, scratch, query, block, start)
    if way == BY_LEMMAS:
        if not index.has_size[block.size]:
            return 0
        depth = scratch.case[0].depth - 1
        value = stated_value(
            index.slots, index.words, scratch.members, start, block.size, block.digest, depth
        )
        # A block without room gets *never* from the reference, whatever its lemmas say.
        return min(value, data.infinity)
    if way == BY_ONE_QUERY:
        return block.weight
    if way == BY_SPINE:
        return spine_of_block(scratch, block, start)
    if block.bound >= 2 * block.weight:
        return int64(0)
    return lookahead(data, scratch, block, start)
