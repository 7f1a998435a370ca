"""Confirming lemmas, by a case for each option, as `ChanceProof.follows` does."""

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel
from hdsolve.certificates.quick.uncertain.bounds import counting_bound, lemma_bound, toll_bound
from hdsolve.certificates.quick.uncertain.layout import WORD_BITS, ChanceArrays, ChanceScratch
from hdsolve.certificates.quick.uncertain.states import (
    ListedOptions,
    LoadedState,
    is_done,
    is_empty,
    list_options,
    load_state,
    unload_state,
    whole_column,
)
from hdsolve.certificates.quick.uncertain.store import SpendsIndex, bucket_of

# The kinds of bound, in the order in which they are tried.
_BY_TOLLS, _BY_COUNTING, _BY_LEMMA = range(3)


@lean_kernel
def confirm_lemmas(
    arrays: ChanceArrays, index: SpendsIndex, scratch: ChanceScratch, starts: Array, is_confirmed: Array
) -> None:
    """Say for each of these lemmas whether it follows. The reference never checks one that does not count."""
    for number in range(len(starts)):
        start = starts[number]
        value = index.items[start]
        if value == 0 or index.buckets[bucket_of(index, index.items, start + 1)] != start:
            is_confirmed[number] = True
            continue
        state = load_state(arrays, scratch, index.items, start + 1)
        is_confirmed[number] = _follows(arrays, index, scratch, state, value)
        unload_state(scratch, index.items, state)


@inner_kernel
def _follows(
    arrays: ChanceArrays, index: SpendsIndex, scratch: ChanceScratch, state: LoadedState, value: int
) -> bool:
    """For a positive value."""
    if is_done(arrays, scratch, state, whole_column(arrays)):
        return False
    if state.depth == 0:
        return True
    options = list_options(arrays, scratch, state)
    for number in range(options.listed):
        option = scratch.options[number]
        needed = value - state.weight * arrays.costs[option]
        if needed > 0 and not _blocks_reach(arrays, index, scratch, state, options, option, needed):
            return False
    return True


@inner_kernel
def _blocks_reach(
    arrays: ChanceArrays,
    index: SpendsIndex,
    scratch: ChanceScratch,
    state: LoadedState,
    options: ListedOptions,
    option: int,
    needed: int,
) -> bool:
    """Whether an option's blocks cost so much in all. Each block counts with the largest of its bounds so far."""
    first, stop = _block_columns(arrays, scratch, state, option)
    for block in range(first, stop):
        scratch.bounds[block] = 0
    for kind in range(_BY_TOLLS if len(arrays.tolls.amounts) else _BY_COUNTING, _BY_LEMMA + 1):
        for block in range(first, stop):
            if is_empty(scratch.masks, state.words, block):
                continue
            if kind == _BY_TOLLS:
                bound = toll_bound(arrays, scratch, state, option, block)
            elif kind == _BY_COUNTING:
                bound = counting_bound(arrays, scratch, state, options, option, block)
            else:
                bound = lemma_bound(arrays, index, scratch, state, option, block)
            if bound > scratch.bounds[block]:
                needed -= bound - scratch.bounds[block]
                scratch.bounds[block] = bound
                if needed <= 0:
                    return True
    return False


@inner_kernel
def _block_columns(
    arrays: ChanceArrays, scratch: ChanceScratch, state: LoadedState, option: int
) -> tuple[int, int]:
    """The range of the columns that hold an option's blocks. The one block of a guess is made here."""
    queries = len(arrays.by_cost)
    if option < queries:
        return arrays.first_slots[option], arrays.first_slots[option + 1]
    whole = whole_column(arrays)
    block = whole + 1
    for word in range(state.words):
        scratch.masks[word, block] = scratch.masks[word, whole]
    place = scratch.places[option - queries]
    scratch.masks[place // WORD_BITS, block] ^= 1 << (place % WORD_BITS)
    return block, block + 1
