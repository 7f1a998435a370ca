"""A lemma's state in a thread's scratch: its rows, their weights, the blocks of all slots, and its options."""

from typing import NamedTuple

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.certificates.quick.sorting import sort_ascending
from hdsolve.certificates.quick.uncertain.layout import NONE, WORD_BITS, ChanceArrays, ChanceScratch
from hdsolve.certificates.quick.uncertain.store import DEPTH, ROW_COUNT, ROWS, mixed


class LoadedState(NamedTuple):
    depth: int
    rows_at: int  # Where its rows start among the items of the lemmas,
    rows: int  # and how many they are.
    asked_at: int  # Likewise.
    asked: int
    words: int  # In each mask.
    weight: int


class ListedOptions(NamedTuple):
    listed: int  # How much of `ChanceScratch.options` is filled,
    useful: int  # and of `useful_costs`.
    arity: int


@inner_kernel
def whole_column(arrays: ChanceArrays) -> int:
    """The column of the mask of all the state's rows."""
    return int64(arrays.allows.shape[1])


@inner_kernel
def load_state(arrays: ChanceArrays, scratch: ChanceScratch, items: Array, key_at: int) -> LoadedState:
    rows_at = key_at + ROWS
    rows = items[key_at + ROW_COUNT]
    asked_at = rows_at + rows + 1
    asked = items[asked_at - 1]
    for at in range(asked_at, asked_at + asked):
        scratch.is_asked[items[at]] = True

    # A row's number in the lemma is kept as the remainder of its weight. So the order is only roughly by weight,
    # but that is all it takes to make the blocks quick to sort.
    order = scratch.rows
    weights = scratch.leaves
    total = 0
    for number in range(rows):
        row = items[rows_at + number]
        weight = arrays.weights[row]
        for at in range(asked_at, asked_at + asked):
            weight = divided(weight, int64(arrays.sizes[items[at], row]))
        total += weight
        weights[number] = weight
        order[number] = weight - weight % rows + number
    sort_ascending(order, int64(0), rows)
    for place in range(rows):
        number = order[place] % rows
        row = items[rows_at + number]
        scratch.rows[place] = row
        scratch.weights[place] = weights[number]
        scratch.places[row] = place

    words = (rows + WORD_BITS - 1) // WORD_BITS
    _fill_masks(arrays, scratch, rows, words)
    return LoadedState(items[key_at + DEPTH], rows_at, rows, asked_at, asked, words, total)


@inner_kernel
def unload_state(scratch: ChanceScratch, items: Array, state: LoadedState) -> None:
    for place in range(state.rows):
        scratch.places[scratch.rows[place]] = NONE
    for at in range(state.asked_at, state.asked_at + state.asked):
        scratch.is_asked[items[at]] = False


@inner_kernel
def divided(weight: int, ways: int) -> int:
    """Rounded down. Most cells are certain, and a division is slow."""
    if ways == 1:
        return weight
    return weight // ways


@inner_kernel
def _fill_masks(arrays: ChanceArrays, scratch: ChanceScratch, rows: int, words: int) -> None:
    masks = scratch.masks
    allows = arrays.allows
    whole = whole_column(arrays)
    for word in range(words):
        for column in range(whole + 1):
            masks[word, column] = 0
    for place in range(rows):
        word = place // WORD_BITS
        shift = place % WORD_BITS
        row = scratch.rows[place]
        for slot in range(whole):
            masks[word, slot] |= int64(allows[row, slot]) << shift
        masks[word, whole] |= 1 << shift


@inner_kernel
def holds_row(scratch: ChanceScratch, column: int, row: int) -> bool:
    place = scratch.places[row]
    if place == NONE:
        return False
    return bool((scratch.masks[place // WORD_BITS, column] >> (place % WORD_BITS)) & 1)


@inner_kernel
def is_empty(masks: Array, words: int, column: int) -> bool:
    union = 0
    for word in range(words):
        union |= masks[word, column]
    return union == 0


@inner_kernel
def _is_within(masks: Array, words: int, inner: int, outer: int) -> bool:
    outside = 0
    for word in range(words):
        outside |= masks[word, inner] & ~masks[word, outer]
    return outside == 0


@inner_kernel
def is_done(arrays: ChanceArrays, scratch: ChanceScratch, state: LoadedState, column: int) -> bool:
    """As `StatedGame.done`."""
    if arrays.has_guesses:
        return is_empty(scratch.masks, state.words, column)
    if _has_one_label(arrays, scratch, state, column):
        return True
    for query in range(len(arrays.by_cost)):
        has_common_response = False
        for slot in range(arrays.first_slots[query], arrays.first_slots[query + 1]):
            has_common_response |= _is_within(scratch.masks, state.words, column, slot)
        if not has_common_response:
            return False
    return True


@inner_kernel
def _has_one_label(arrays: ChanceArrays, scratch: ChanceScratch, state: LoadedState, column: int) -> bool:
    label = NONE
    for place in range(state.rows):
        row = scratch.rows[place]
        if holds_row(scratch, column, row):
            if label != NONE and label != arrays.labels[row]:
                return False
            label = arrays.labels[row]
    return True


@inner_kernel
def list_options(arrays: ChanceArrays, scratch: ChanceScratch, state: LoadedState) -> ListedOptions:
    """As `ChanceProof._options`."""
    for bucket in range(len(scratch.splits)):
        scratch.splits[bucket] = NONE
    count = 0
    useful = int64(0)
    arity = 2
    for query in arrays.by_cost:
        if scratch.is_asked[query]:
            continue
        blocks, is_of_use = _survey_split(arrays, scratch, state.words, query)
        if not is_of_use:
            continue
        arity = max(arity, blocks)
        scratch.useful_costs[useful] = arrays.costs[query]
        useful += 1
        if _enter_split(arrays, scratch, state.words, query):
            scratch.options[count] = query
            count += 1
    if arrays.has_guesses:
        for place in range(state.rows):
            guess = len(arrays.by_cost) + scratch.rows[place]
            scratch.options[count] = guess
            count += 1
            scratch.useful_costs[useful] = arrays.costs[guess]
            useful += 1
        sort_ascending(scratch.useful_costs, int64(0), useful)
    return ListedOptions(count, useful, arity)


@inner_kernel
def _survey_split(arrays: ChanceArrays, scratch: ChanceScratch, words: int, query: int) -> tuple[int, bool]:
    """Hash a query's blocks, in any order. Return their number, and whether one lacks a row."""
    masks = scratch.masks
    blocks = 0
    is_of_use = False
    total = 0
    for slot in range(arrays.first_slots[query], arrays.first_slots[query + 1]):
        if is_empty(masks, words, slot):
            continue
        blocks += 1
        is_of_use |= not _is_within(masks, words, whole_column(arrays), slot)
        digest = int64(0)
        for word in range(words):
            digest = mixed(digest, masks[word, slot])
        total += mixed(digest, words)
    scratch.digests[query] = total
    return blocks, is_of_use


@inner_kernel
def _enter_split(arrays: ChanceArrays, scratch: ChanceScratch, words: int, query: int) -> bool:
    """Return whether no earlier query splits alike."""
    last_bucket = len(scratch.splits) - 1
    bucket = scratch.digests[query] & last_bucket
    while scratch.splits[bucket] != NONE:
        other = scratch.splits[bucket]
        if scratch.digests[other] == scratch.digests[query] and _split_alike(
            arrays, scratch, words, query, other
        ):
            return False
        bucket = (bucket + 1) & last_bucket
    scratch.splits[bucket] = query
    return True


@inner_kernel
def _split_alike(arrays: ChanceArrays, scratch: ChanceScratch, words: int, query: int, other: int) -> bool:
    """Whether every block of either query is a block of both, equally often."""
    for each in (query, other):
        for slot in range(arrays.first_slots[each], arrays.first_slots[each + 1]):
            if is_empty(scratch.masks, words, slot):
                continue
            if _copies(arrays, scratch, words, query, slot) != _copies(arrays, scratch, words, other, slot):
                return False
    return True


@inner_kernel
def _copies(arrays: ChanceArrays, scratch: ChanceScratch, words: int, query: int, column: int) -> int:
    """How many of a query's blocks are this one."""
    copies = 0
    for slot in range(arrays.first_slots[query], arrays.first_slots[query + 1]):
        difference = 0
        for word in range(words):
            difference |= scratch.masks[word, slot] ^ scratch.masks[word, column]
        copies += difference == 0
    return copies
