"""Splitting the set of a lemma by a query, and a block by its labels."""

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.certificates.checker import FINISHED
from hdsolve.certificates.quick.average.layout import BlockSums, CaseData, CaseScratch, LemmaCase

END_OF_GROUP = -1


@inner_kernel
def split(data: CaseData, salts: Array, scratch: CaseScratch, query: int) -> None:
    """Fill `met`, `sums` and `members` for a query or a guess. The finished rows form no block."""
    case: LemmaCase = scratch.case[0]
    members = scratch.members
    sums = scratch.sums
    met = scratch.met
    by_row = data.by_row
    weights = data.weights
    levels = scratch.levels
    stride = data.stride
    size = case.size
    guessed = query - data.queries
    for response in met[: case.blocks]:
        _clear(sums[response])
    _clear(sums[FINISHED])
    blocks = 0
    for place in range(size):
        row = members[place]
        response = int64(by_row[row * stride + query]) if guessed < 0 else int64(row != guessed)
        block: BlockSums = sums[response]
        rank = block.size
        # Each response is written, and kept only if it is new. A test here would often be mispredicted.
        met[blocks] = response
        blocks += (rank == 0) & (response != FINISHED)
        members[(response + 1) * size + rank] = row
        block.size = rank + 1
        block.weight += weights[row]
        block.queries += weights[row] * levels[rank]
        block.digest += salts[row]
    case.blocks = blocks


@inner_kernel
def _clear(block: BlockSums) -> None:
    block.size = 0
    block.weight = 0
    block.queries = 0
    block.digest = 0
    block.bound = 0


@inner_kernel
def has_one_label(data: CaseData, scratch: CaseScratch, start: int, size: int) -> bool:
    """Here and below, the rows are a stretch of `members`."""
    label = data.labels[scratch.members[start]]
    place = 1
    while place < size and data.labels[scratch.members[start + place]] == label:
        place += 1
    return place == size


@inner_kernel
def group_by_label(data: CaseData, scratch: CaseScratch, start: int, size: int) -> int:
    """Fill `group_weights`, `group_ends` and `next_in_group`, and return the number of labels."""
    groups = int64(0)
    for place in range(size - 1, -1, -1):
        row = scratch.members[start + place]
        label = data.labels[row]
        if scratch.group_of_label[label] == 0:
            scratch.group_weights[groups] = 0
            scratch.group_ends[groups] = END_OF_GROUP
            groups += 1
            scratch.group_of_label[label] = groups
        group = scratch.group_of_label[label] - 1
        scratch.group_weights[group] += data.weights[row]
        scratch.next_in_group[place] = scratch.group_ends[group]
        scratch.group_ends[group] = place
    for place in scratch.group_ends[:groups]:
        scratch.group_of_label[data.labels[scratch.members[start + place]]] = 0
    return groups
