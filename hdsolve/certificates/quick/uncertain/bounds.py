"""The three bounds on a block of an option: by counting, by tolls, and by a lemma. Each is the reference's."""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.certificates.quick.batches import NULL
from hdsolve.certificates.quick.huffman import code_cost
from hdsolve.certificates.quick.uncertain.layout import NONE, WORD_BITS, ChanceArrays, ChanceScratch
from hdsolve.certificates.quick.uncertain.states import (
    ListedOptions,
    LoadedState,
    divided,
    holds_row,
    is_done,
)
from hdsolve.certificates.quick.uncertain.store import DEPTH, ROW_COUNT, ROWS, SpendsIndex, stored_bound


@inner_kernel
def counting_bound(
    arrays: ChanceArrays,
    scratch: ChanceScratch,
    state: LoadedState,
    options: ListedOptions,
    option: int,
    block: int,
) -> int:
    """As `ChanceProof._count`."""
    groups, weight, ungrouped = _weigh_groups(arrays, scratch, state, option, block)
    if groups < 2 and is_done(arrays, scratch, state, block):
        return 0
    if state.depth != NULL and not _has_room(groups, options.arity, state.depth - 1):
        return arrays.infinity
    weighted_depth = weight
    if groups > options.arity:
        weighted_depth = ungrouped + code_cost(scratch.leaves, groups, options.arity)
    if arrays.unit_cost:
        return weighted_depth
    return _cost_of_depth(arrays, scratch, options, option, weighted_depth, weight)


@inner_kernel
def _weigh_groups(
    arrays: ChanceArrays, scratch: ChanceScratch, state: LoadedState, option: int, block: int
) -> tuple[int, int, int]:
    """Fill `scratch.leaves`. Return the number of groups, the block's weight, and that of its rows of no group."""
    is_guess = option >= len(arrays.by_cost)
    groups = 0
    total = 0
    ungrouped = 0
    for word in range(state.words):
        bits = scratch.masks[word, block]
        while bits:
            place = word * WORD_BITS + lowest_bit(np.uint64(bits))
            bits &= bits - 1
            row = scratch.rows[place]
            weight = scratch.weights[place]
            if not is_guess:
                weight = divided(weight, int64(arrays.sizes[option, row]))
            total += weight
            group = arrays.groups[row]
            if group == NONE:
                ungrouped += weight
            elif scratch.leaf_of_group[group] == NONE:
                scratch.leaf_of_group[group] = groups
                scratch.group_of_leaf[groups] = group
                scratch.leaves[groups] = weight
                groups += 1
            else:
                scratch.leaves[scratch.leaf_of_group[group]] += weight
    for leaf in range(groups):
        scratch.leaf_of_group[scratch.group_of_leaf[leaf]] = NONE
    return groups, total, ungrouped


@inner_kernel
def _has_room(groups: int, arity: int, depth: int) -> bool:
    """Whether there is a depth left, and a tree of that depth can have a leaf for each group."""
    leaves = 1
    levels = 0
    while leaves < groups:
        leaves *= arity
        levels += 1
    return depth >= max(1, levels)


@inner_kernel
def _cost_of_depth(
    arrays: ChanceArrays,
    scratch: ChanceScratch,
    options: ListedOptions,
    option: int,
    unpaid: int,
    weight: int,
) -> int:
    """As `ChanceProof._cost_of_depth`."""
    total = 0
    if arrays.has_guesses:
        total = weight * arrays.costs[len(arrays.by_cost)]
        unpaid -= weight
    is_option_skipped = False
    for number in range(options.useful):
        if unpaid == 0:
            break
        cost = scratch.useful_costs[number]
        if cost == arrays.costs[option] and not is_option_skipped:
            is_option_skipped = True
            continue
        paid = min(weight, unpaid)
        total += paid * cost
        unpaid -= paid
    return total


@inner_kernel
def toll_bound(
    arrays: ChanceArrays, scratch: ChanceScratch, state: LoadedState, query: int, block: int
) -> int:
    """As `ChanceProof._tolls_due`. Tolls do not go with guesses."""
    tolls = arrays.tolls
    total = 0
    for place in range(state.rows):
        row = scratch.rows[place]
        cases = tolls.first_cases[row + 1] - tolls.first_cases[row]
        if cases == 0 or not holds_row(scratch, block, row):
            continue
        largest_due = 0
        all_dues = 0
        for case in range(tolls.first_cases[row], tolls.first_cases[row + 1]):
            due = 0
            for toll in range(tolls.first_tolls[case], tolls.first_tolls[case + 1]):
                if holds_row(scratch, block, tolls.contenders[toll]):
                    due += tolls.amounts[toll]
            largest_due = max(largest_due, due)
            all_dues += due
        weight = divided(scratch.weights[place], int64(arrays.sizes[query, row]))
        fork = tolls.forks[row]
        if cases > 1 and fork != query and not scratch.is_asked[fork]:
            total += weight // cases * all_dues
        else:
            total += weight * largest_due
    return total


@inner_kernel
def lemma_bound(
    arrays: ChanceArrays,
    index: SpendsIndex,
    scratch: ChanceScratch,
    state: LoadedState,
    option: int,
    block: int,
) -> int:
    """The lemma on the block's state. Its asked queries are those, with the option, that are uncertain on it."""
    key = scratch.key
    key[DEPTH] = NULL if state.depth == NULL else state.depth - 1
    rows = 0
    for at in range(state.rows_at, state.rows_at + state.rows):
        if holds_row(scratch, block, index.items[at]):
            key[ROWS + rows] = index.items[at]
            rows += 1
    key[ROW_COUNT] = rows

    asked_at = ROWS + rows + 1
    end = asked_at
    for at in range(state.asked_at, state.asked_at + state.asked):
        if _is_uncertain(arrays, scratch, index.items[at]):
            key[end] = index.items[at]
            end += 1
    if option < len(arrays.by_cost) and _is_uncertain(arrays, scratch, option):
        at = end
        while at > asked_at and key[at - 1] > option:
            key[at] = key[at - 1]
            at -= 1
        key[at] = option
        end += 1
    key[asked_at - 1] = end - asked_at
    return stored_bound(index, key)


@inner_kernel
def _is_uncertain(arrays: ChanceArrays, scratch: ChanceScratch, query: int) -> bool:
    """Whether a query is uncertain on one of the rows in `scratch.key`."""
    largest = 1
    for at in range(ROWS, ROWS + scratch.key[ROW_COUNT]):
        largest = max(largest, int64(arrays.sizes[query, scratch.key[at]]))
    return largest > 1
