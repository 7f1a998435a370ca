"""The rules `count` and `cases`, for equal costs and certain cells. There a query keeps a set if it is alike in it."""

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.certificates.quick.depth.arrays import DepthGameArrays, DepthScratch
from hdsolve.certificates.quick.depth.sets import (
    add_orbits,
    alike_in_pair,
    has_all_queries,
    has_distinct_labels,
    has_query,
    measure_blocks,
)
from hdsolve.certificates.quick.depth.stating import COUNT, DepthStepParts
from hdsolve.certificates.quick.depth.store import DepthFacts

# Up to so many rows, comparing all their pairs takes less than counting their blocks.
_PAIRED_ROWS = 64


@lean_kernel
def confirm_depth_lemmas(
    game: DepthGameArrays,
    facts: DepthFacts,
    scratch: DepthScratch,
    items: Array,
    steps: Array,
    confirmed: Array,
) -> None:
    """Say for each stated step whether it follows from the lemmas before it."""
    for index in range(len(steps)):
        step: DepthStepParts = steps[index]
        need = facts.lemmas[step.number].need
        if step.kind == COUNT:
            confirmed[index] = _count_holds(game, scratch, need, items[step.rows_start : step.rows_stop])
        else:
            confirmed[index] = _cases_hold(game, facts, scratch, items, step)


@inner_kernel
def _capacity(game: DepthGameArrays, rows: int, depth: int, blocks: int, finished: int, removed: int) -> int:
    """As `depth_capacity`."""
    capacity = int64(0 if game.maxima_finish else 1)
    for _ in range(depth):
        deeper = min(finished + blocks * capacity, removed + capacity, rows)
        if deeper == capacity:
            break
        capacity = deeper
    return capacity


@inner_kernel
def _count_holds(game: DepthGameArrays, scratch: DepthScratch, need: int, rows: Array) -> bool:
    if not (0 < need <= len(rows) and has_distinct_labels(game, scratch, rows)):
        return False
    return len(rows) > _capacity(game, len(rows), need - 1, game.most_blocks, game.most_finished, len(rows))


@inner_kernel
def _cases_hold(
    game: DepthGameArrays, facts: DepthFacts, scratch: DepthScratch, items: Array, step: DepthStepParts
) -> bool:
    need = facts.lemmas[step.number].need
    if not 1 < need <= game.rows:
        return False
    failing = scratch.failing
    for word in range(len(failing)):
        failing[word] = 0
    for cited in items[step.cited_start : step.cited_stop]:
        if facts.lemmas[cited].need < need - 1:
            return False
        for word in range(len(failing)):
            failing[word] |= facts.alike[cited, word]
    rows = items[step.rows_start : step.rows_stop]
    symmetries = items[step.symmetries_start : step.symmetries_stop]
    if len(symmetries) and not add_orbits(game, facts, scratch, step.number, rows, symmetries):
        return False
    return has_all_queries(game, failing) or _others_fail_by_capacity(game, scratch, rows, need - 2)


@inner_kernel
def _others_fail_by_capacity(game: DepthGameArrays, scratch: DepthScratch, rows: Array, depth: int) -> bool:
    """Whether each query that does not fail yet leaves a block of the rows that is too large for this depth."""
    count = len(rows)
    if count == 0 or not has_distinct_labels(game, scratch, rows):
        return False
    # The shape of the rows is no wider than the table's, so their own capacity is no more than this.
    capacity = _capacity(game, count, depth, game.most_blocks, game.most_finished, count)
    if capacity <= 1 and count <= _PAIRED_ROWS and _others_keep_a_pair(game, scratch.failing, rows):
        return True
    blocks, finished, removed = measure_blocks(game, scratch, rows)
    capacity = _capacity(game, count, depth, blocks, finished, removed)
    for query in range(game.queries):
        if scratch.largest[query] <= capacity and not has_query(scratch.failing, query):
            return False
    return True


@inner_kernel
def _others_keep_a_pair(game: DepthGameArrays, failing: Array, rows: Array) -> bool:
    for word in range(len(failing)):
        others = game.all_queries[word] & ~failing[word]
        for later in range(1, len(rows)):
            for earlier in range(later):
                others &= ~alike_in_pair(game, rows[later], rows[earlier], word)
            if not others:
                break
        if others:
            return False
    return True
