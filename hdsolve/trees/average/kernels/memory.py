"""What the cache holds of a set: a lower bound, or its cost with a plan.

A record's tag says which search it came from, by depth and beam width. The tag of a full search without a cap
is the set's size.
"""

from hdsolve._jit.kernels import inner_kernel
from hdsolve.trees.average.kernels.frames import PLAN_ROOM_PER_ROW, block_plan_at
from hdsolve.trees.average.kernels.layout import NONE, AverageBlock, AverageFrame, AverageState
from hdsolve.trees.average.kernels.lemmas import lemma_name
from hdsolve.trees.cache import MISSING, Cache, find, read, store

# A beam search still solves sets of this size exactly.
EXACT_ROWS = 5
_TAGS_PER_WIDTH = 2**24
_TAG_SALT = 0x2545F4914F6CDD1D


@inner_kernel
def block_depth(frame: AverageFrame, block: AverageBlock) -> int:
    return min(frame.depth - 1, block.size)


@inner_kernel
def block_beam_width(frame: AverageFrame, block: AverageBlock) -> int:
    return frame.beam_width if block.size > EXACT_ROWS else 0


@inner_kernel
def remember(cache: Cache, state: AverageState, frame: AverageFrame) -> None:
    tag = frame.depth + frame.beam_width * _TAGS_PER_WIDTH
    digest = frame.digest + tag * _TAG_SALT
    length = max(0, frame.plan_length)
    store(
        cache,
        digest,
        state.rows,
        frame.rows_at,
        frame.size,
        tag,
        frame.value,
        state.plans,
        frame.plan_at,
        length,
    )


@inner_kernel
def recall(cache: Cache, state: AverageState, frame: AverageFrame, block: AverageBlock) -> int:
    """Raise a block's bound from the cache, and fetch any plan. Return what its own search is known to reach.

    Two records may speak of the block. That of the same search answers the very question. That of the full
    search without a cap is a lower bound for every other, since a cap or a beam only takes trees away; but its
    plan may be too deep, and is taken only if the block has no cap.
    """
    plan_room = PLAN_ROOM_PER_ROW * block.size
    own_tag = block_depth(frame, block) + block_beam_width(frame, block) * _TAGS_PER_WIDTH
    known = _apply_record(cache, state, frame, block, own_tag, plan_room)
    uncapped_tag = block.size
    if block.plan_length == NONE and own_tag != uncapped_tag:
        is_capped = block_depth(frame, block) < block.size
        _apply_record(cache, state, frame, block, uncapped_tag, 0 if is_capped else plan_room)
    return known


@inner_kernel
def _apply_record(
    cache: Cache, state: AverageState, frame: AverageFrame, block: AverageBlock, tag: int, plan_room: int
) -> int:
    """Give a block the value of its record under a tag, and the plan if there is room. Return that value, or 0."""
    rows_at = frame.sorted_rows_at + block.start
    position = find(cache, block.digest + tag * _TAG_SALT, state.rows, rows_at, block.size, tag)
    if position == MISSING:
        return 0
    value, plan_length = read(cache, position, state.plans, block_plan_at(frame, block), plan_room)
    if value == MISSING:
        return 0
    state.counters[0].cache_hits += 1
    if plan_length > 0:
        block.plan_length = plan_length
    if value > block.value:
        # Only a full search cites, and the tags that it reads are depths.
        block.lemma = lemma_name(block.digest, tag)
    if plan_length > 0 or value > block.value:
        frame.query_bound += value - block.value
        block.value = value
    return value
