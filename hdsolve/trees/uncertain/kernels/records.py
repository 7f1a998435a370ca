"""The cache. A record points to those of its plan and of its proof, so the cache is also the graph of both."""

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.model.hashing import mix
from hdsolve.model.limits import MAX_PLAN_QUERIES
from hdsolve.trees.uncertain.kernels.layout import (
    CHILDREN,
    CITED,
    EARLIER,
    KEY,
    NONE,
    PLAN_SIZE,
    QUERY,
    VALUE,
    UncertainCache,
    UncertainFrame,
    UncertainState,
    UncertainTotals,
)

UNSEEN = 0
NEEDED = 1
_OUTDONE = 2


@inner_kernel
def slot_of(cache: UncertainCache, key: Array) -> int:
    """The slot that holds a state's record, or the empty one where it belongs."""
    digest = int64(0)
    for word in key:
        digest = mix(digest ^ word)
    last_slot = len(cache.slots) - 1
    slot = digest >> 20 & last_slot
    while cache.slots[slot] != NONE:
        start = cache.slots[slot] + KEY
        same = 0
        while same < len(key) and cache.words[start + same] == key[same]:
            same += 1
        if same == len(key):
            break
        slot = (slot + 1) & last_slot
    return slot


@inner_kernel
def store(state: UncertainState, level: int) -> int:
    """Make a record of a frame whose options have all been tried. That of a job's root is not for looking up."""
    stack = state.stack
    words = state.cache.words
    totals: UncertainTotals = state.totals[0]
    frame: UncertainFrame = stack.frames[level]
    record = totals.used_words
    words[record + VALUE] = frame.least_refuted if frame.best_query == NONE else frame.best
    words[record + QUERY] = frame.best_query
    words[record + EARLIER] = NONE
    words[record + CHILDREN] = frame.best_children
    words[record + CITED] = frame.cited
    end = record + KEY
    for word in stack.keys[level]:
        words[end] = word
        end += 1
    plan_size = 1
    for child in stack.children[level, : frame.best_children]:
        plan_size = min(plan_size + words[child + PLAN_SIZE], MAX_PLAN_QUERIES + 1)
        words[end] = child
        end += 1
    words[record + PLAN_SIZE] = plan_size
    for cited in stack.cited[level, : frame.cited]:
        words[end] = cited
        end += 1
    totals.used_words = end
    totals.listed += frame.stop - frame.start + level
    if level > 1:
        slot = slot_of(state.cache, stack.keys[level])
        words[record + EARLIER] = state.cache.slots[slot]
        if state.cache.slots[slot] == NONE:
            totals.records += 1
        state.cache.slots[slot] = record
    return record


@lean_kernel
def rehash(old_slots: Array, cache: UncertainCache, key_words: int) -> None:
    for record in old_slots:
        if record != NONE:
            cache.slots[slot_of(cache, cache.words[record + KEY : record + KEY + key_words])] = record


@lean_kernel
def mark_needed(words: Array, key_words: int, marks: Array) -> None:
    """Extend the marks, one a word, to all that NEEDED records cite, but for those that a later one outdoes.

    A record cites only earlier ones, so one pass backwards does it.
    """
    for record in range(len(marks) - 1, -1, -1):
        if marks[record] != NEEDED:
            continue
        earlier = words[record + EARLIER]
        while earlier != NONE:
            if words[earlier + VALUE] <= words[record + VALUE]:
                marks[earlier] = _OUTDONE
            earlier = words[earlier + EARLIER]
        start = record + KEY + key_words + words[record + CHILDREN]
        for cited in words[start : start + words[record + CITED]]:
            if marks[cited] == UNSEEN:
                marks[cited] = NEEDED
