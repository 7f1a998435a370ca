"""The rules `cost_count`, `cost_cover` and `cost_cases`, for unequal costs or uncertain cells."""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve._jit.simd import LANES
from hdsolve.certificates.quick.batches import NULL
from hdsolve.certificates.quick.depth.arrays import NUMBER_LIMIT, DepthGameArrays, DepthScratch
from hdsolve.certificates.quick.depth.sets import (
    Word,
    add_orbits,
    add_query,
    alike_in_pair,
    has_all_queries,
    has_distinct_labels,
    has_query,
    measure_blocks,
    new_mark,
)
from hdsolve.certificates.quick.depth.stating import COUNT, COVER, DepthStepParts
from hdsolve.certificates.quick.depth.store import DepthFacts, DepthLemmaHead

# Rows with uncertain cells are compared pair by pair. For more than so many, the reference's masks of rows are quicker.
_PAIRED_ROWS = 2**11


@lean_kernel
def confirm_cost_lemmas(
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
        rows = items[step.rows_start : step.rows_stop]
        if _repeats_a_row(scratch, rows):
            confirmed[index] = False
        elif step.kind == COUNT:
            confirmed[index] = _count_holds(game, facts, scratch, step.number, rows)
        elif step.kind == COVER:
            confirmed[index] = _cover_holds(game, scratch, facts.lemmas[step.number].need, rows)
        else:
            confirmed[index] = _cases_hold(game, facts, scratch, items, step)


@inner_kernel
def _repeats_a_row(scratch: DepthScratch, rows: Array) -> bool:
    mark = new_mark(scratch)
    for row in rows:
        if scratch.marks[row] == mark:
            return True
        scratch.marks[row] = mark
    return False


@inner_kernel
def _keeping(facts: DepthFacts, number: int, word: int) -> Word:
    """The queries that keep a lemma's set."""
    queries = facts.alike[number, word]
    for response in range(facts.allowed.shape[1]):
        queries |= facts.allowed[number, response, word]
    return queries


@inner_kernel
def _is_parted(game: DepthGameArrays, one: int, other: int) -> bool:
    """Whether some query has no block that holds both rows."""
    for word in range(len(game.all_queries)):
        keeping = alike_in_pair(game, one, other, word)
        for response in range(game.allowed.shape[1]):
            keeping |= game.allowed[one, response, word] & game.allowed[other, response, word]
        if keeping != game.all_queries[word]:
            return True
    return False


@inner_kernel
def _is_open(game: DepthGameArrays, facts: DepthFacts, number: int, rows: Array) -> bool:
    """As the reference's `is_open`, for the rows of a lemma that cites none. It has a row at least."""
    if game.maxima_finish:
        return True
    has_two_labels = False
    for row in rows:
        has_two_labels |= game.labels[row] != game.labels[rows[0]]
    is_parted = game.has_guesses
    for word in range(len(game.all_queries)):
        is_parted |= _keeping(facts, number, word) != game.all_queries[word]
    return has_two_labels and is_parted


@inner_kernel
def _are_countable(game: DepthGameArrays, scratch: DepthScratch, rows: Array) -> bool:
    if not has_distinct_labels(game, scratch, rows):
        return False
    if game.certain_cells or game.has_guesses:
        return True
    if len(rows) > _PAIRED_ROWS:
        return False
    for later in range(len(rows)):
        for earlier in range(later):
            if not _is_parted(game, rows[later], rows[earlier]):
                return False
    return True


@inner_kernel
def _fill_capacities(
    game: DepthGameArrays, capacities: Array, rows: int, blocks: int, finished: int, removed: int
) -> int:
    """As `_capacities_up_to`. Return the last depth, which is at most `rows`, since each adds one row or more."""
    if game.has_guesses:
        blocks = max(blocks, 2)
        removed = max(removed, 1)
    depth = int64(0)
    capacities[0] = 0 if game.maxima_finish else 1
    while capacities[depth] < rows:
        capacity = capacities[depth]
        depth += 1
        capacities[depth] = max(min(finished + blocks * capacity, removed + capacity), capacity + 1)
    return depth


@inner_kernel
def _count_holds(
    game: DepthGameArrays, facts: DepthFacts, scratch: DepthScratch, number: int, rows: Array
) -> bool:
    if not (_is_open(game, facts, number, rows) and _are_countable(game, scratch, rows)):
        return False
    lemma: DepthLemmaHead = facts.lemmas[number]
    length = _fill_capacities(
        game, scratch.capacities, len(rows), game.most_blocks, game.most_finished, len(rows)
    )
    if lemma.depth != NULL and length > lemma.depth:
        return True
    cost = int64(0)
    for query in game.by_cost[:length]:
        cost += game.costs[query]
    return cost >= lemma.need


@inner_kernel
def _removing(game: DepthGameArrays, anchor: int, row: int, word: int) -> Word:
    """The queries that finish one of two rows, or whose first response for `anchor` removes `row`."""
    keeping = alike_in_pair(game, anchor, row, word)
    answered = np.uint64(0)
    for response in range(game.allowed.shape[1]):
        ours = game.allowed[anchor, response, word]
        keeping |= ours & game.allowed[row, response, word] & ~answered
        answered |= ours
    return game.all_queries[word] & ~keeping


@inner_kernel
def _cover_holds(game: DepthGameArrays, scratch: DepthScratch, need: int, rows: Array) -> bool:
    """Each share comes out of a query's cost or a row's own guess, so all of them are below NUMBER_LIMIT."""
    unshared = scratch.unshared
    for query in range(game.queries):
        unshared[query] = game.costs[query]
    anchor = rows[0]
    shares = int64(0)
    for row in rows[1:]:
        # No row may share the anchor's leaf. Under `max` any two rows differ in label and are parted.
        if game.labels[row] == game.labels[anchor] or not (game.has_guesses or _is_parted(game, anchor, row)):
            return False
        share = game.costs[game.queries] if game.has_guesses else NUMBER_LIMIT
        removers = 0
        for word in range(len(game.all_queries)):
            removing = _removing(game, anchor, row, word)
            while removing:
                query = word * LANES + lowest_bit(removing)
                removing &= removing - np.uint64(1)
                share = min(share, unshared[query])
                scratch.waiting[removers] = query
                removers += 1
        # A query that parts the two rows removes this one, so the share is now one of the costs.
        for query in scratch.waiting[:removers]:
            unshared[query] -= share
        shares += share
    return len(rows) > 1 and shares >= need


@inner_kernel
def _cases_hold(
    game: DepthGameArrays, facts: DepthFacts, scratch: DepthScratch, items: Array, step: DepthStepParts
) -> bool:
    lemma: DepthLemmaHead = facts.lemmas[step.number]
    cited = items[step.cited_start : step.cited_stop]
    rows = items[step.rows_start : step.rows_stop]
    symmetries = items[step.symmetries_start : step.symmetries_stop]
    if len(cited) == 0 and not _is_open(game, facts, step.number, rows):
        return False
    if lemma.depth == 0:
        return True
    if game.has_guesses:
        guesses = len(rows) - 1
        is_too_deep = lemma.depth != NULL and guesses > lemma.depth
        if not (is_too_deep or guesses * game.costs[game.queries] >= lemma.need):
            return False

    failing = scratch.failing
    for word in range(len(failing)):
        failing[word] = _keeping(facts, step.number, word)
        _add_dear_queries(game, failing, word, game.all_queries[word], lemma.need)
    for number in cited:
        below: DepthLemmaHead = facts.lemmas[number]
        if below.depth != NULL and (lemma.depth == NULL or lemma.depth - 1 > below.depth):
            return False
        for word in range(len(failing)):
            _add_dear_queries(game, failing, word, _keeping(facts, number, word), lemma.need - below.need)
    if len(symmetries) and not add_orbits(game, facts, scratch, step.number, rows, symmetries):
        return False
    return has_all_queries(game, failing) or _others_leave_dear_blocks(game, scratch, rows, lemma)


@inner_kernel
def _add_dear_queries(game: DepthGameArrays, failing: Array, word: int, queries: Word, cost: int) -> None:
    """Those of a word's queries that cost so much or more."""
    queries &= ~failing[word]
    while queries:
        query = word * LANES + lowest_bit(queries)
        queries &= queries - np.uint64(1)
        if game.costs[query] >= cost:
            add_query(failing, query)


@inner_kernel
def _others_leave_dear_blocks(
    game: DepthGameArrays, scratch: DepthScratch, rows: Array, lemma: DepthLemmaHead
) -> bool:
    """As `_require_dear_blocks`, for the queries that do not fail yet."""
    count = len(rows)
    if count == 0 or not _are_countable(game, scratch, rows):
        return False
    blocks, finished, removed = measure_blocks(game, scratch, rows)
    deepest = _fill_capacities(game, scratch.capacities, count, blocks, finished, removed)
    path_costs = scratch.path_costs
    path_costs[0] = 0
    longest = 0
    for query in game.by_cost:
        if longest == deepest:
            break
        # All guesses cost the same, so any `count` of them stand for those of the rows.
        is_useful = scratch.largest[query] < count if query < game.queries else query - game.queries < count
        if is_useful:
            path_costs[longest + 1] = path_costs[longest] + game.costs[query]
            longest += 1
    for query in range(game.queries):
        if has_query(scratch.failing, query):
            continue
        length = 0
        while scratch.capacities[length] < scratch.largest[query]:
            length += 1
        is_too_deep = lemma.depth != NULL and length > lemma.depth - 1
        if not (is_too_deep or game.costs[query] + path_costs[min(length, longest)] >= lemma.need):
            return False
    return True
