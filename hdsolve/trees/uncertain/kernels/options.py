"""Listing the queries that are worth trying in a state, the most information for the cost first."""

import math

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.hashing import mix
from hdsolve.model.partition import set_mask
from hdsolve.trees.uncertain.kernels.layout import (
    NONE,
    WORD_BITS,
    UncertainData,
    UncertainFrame,
    UncertainScratch,
    UncertainState,
    UncertainTotals,
)
from hdsolve.trees.uncertain.kernels.sorting import sort_descending

# This is added to each weight in the scores, so that rows of no weight are still split evenly.
_LEAST_MASS = 1.0
_LOG_OF_SIZE = np.log2(np.maximum(np.arange(WORD_BITS + 1), 1))


@inner_kernel
def list_options(state: UncertainState, level: int) -> None:
    """Fill in a new frame's options, its arity and its useful costs."""
    data = state.data
    scratch = state.scratch
    totals: UncertainTotals = state.totals[0]
    frame: UncertainFrame = state.stack.frames[level]
    rows = state.stack.rows[level - 1, frame.start : frame.stop]
    weights = state.stack.weights[level - 1, frame.start : frame.stop]
    asked = state.stack.keys[level, 1 + data.row_words :]
    options = state.stack.options[level]
    useful_costs = state.stack.useful_costs[level]
    mass = frame.weight + _LEAST_MASS * len(rows)
    compares_splits = data.equal_splits and len(rows) <= WORD_BITS
    scratch.split_slots[:] = NONE
    frame.arity = 2
    frame.useful = 0
    frame.options = 0
    for query in data.by_cost:
        if asked[query // WORD_BITS] >> (query % WORD_BITS) & 1:
            continue
        blocks, noise = _scan(data, scratch, query, rows, weights)
        if not _is_idle(scratch, blocks, len(rows)):
            frame.arity = max(frame.arity, blocks)
            useful_costs[frame.useful] = data.game.costs[query]
            frame.useful += 1
            if compares_splits and _repeats_a_split(scratch, blocks, frame.options):
                totals.equal_splits += 1
            else:
                information = _entropy(scratch, blocks, mass) - noise / mass
                options[frame.options] = query
                scratch.scores[frame.options] = information / data.game.costs[query]
                frame.options += 1
        for i in range(blocks):
            code = scratch.codes_met[i]
            scratch.block_members[code] = 0
            scratch.block_sizes[code] = 0
            scratch.block_masses[code] = 0
    if data.game.rules.has_guesses:
        _add_guesses(state, level, rows, weights, mass)
    sort_descending(scratch.scores, options, int64(0), frame.options)
    totals.work += len(rows) * len(data.by_cost)


@inner_kernel
def _scan(
    data: UncertainData, scratch: UncertainScratch, query: int, rows: Array, weights: Array
) -> tuple[int, float]:
    """Tally a query's blocks. Return how many there are, and the entropy within the cells times their mass."""
    codes = data.game.codes[query]
    last_code = data.game.responses[query]
    blocks = int64(0)
    noise = 0.0
    for i in range(len(rows)):
        code = int64(codes[rows[i]])
        mass = weights[i] + _LEAST_MASS
        if code <= last_code:
            blocks = _tally(scratch, blocks, code, i, mass)
            continue
        size = data.sizes[query, rows[i]]
        noise += mass * _LOG_OF_SIZE[size]
        mask = set_mask(data.game, query, code)
        while mask:
            blocks = _tally(scratch, blocks, lowest_bit(mask) + 1, i, mass / size)
            mask &= mask - np.uint64(1)
    return blocks, noise


@inner_kernel
def _tally(scratch: UncertainScratch, blocks: int, code: int, place: int, mass: float) -> int:
    if scratch.block_sizes[code] == 0:
        scratch.codes_met[blocks] = code
        blocks += 1
    scratch.block_members[code] |= 1 << (place % WORD_BITS)
    scratch.block_sizes[code] += 1
    scratch.block_masses[code] += mass
    return blocks


@inner_kernel
def _is_idle(scratch: UncertainScratch, blocks: int, rows: int) -> bool:
    """Whether all rows have the same cell, so that the response tells nothing."""
    for i in range(blocks):
        if scratch.block_sizes[scratch.codes_met[i]] < rows:
            return False
    return True


@inner_kernel
def _entropy(scratch: UncertainScratch, blocks: int, mass: float) -> float:
    entropy = 0.0
    for i in range(blocks):
        chance = scratch.block_masses[scratch.codes_met[i]] / mass
        entropy -= chance * math.log2(chance)
    return entropy


@inner_kernel
def _repeats_a_split(scratch: UncertainScratch, blocks: int, option: int) -> bool:
    """Whether an earlier option, which costs no more, has the same blocks. If not, note these for `option`.

    A tree that starts with the dearer of two such queries costs no more once the two are swapped throughout.
    """
    split = scratch.splits[option]
    digest = 0
    for i in range(blocks):
        members = scratch.block_members[scratch.codes_met[i]]
        digest += mix(members)
        place = i
        while place and split[place - 1] > members:
            split[place] = split[place - 1]
            place -= 1
        split[place] = members
    split[blocks] = 0
    last_slot = len(scratch.split_slots) - 1
    slot = digest >> 20 & last_slot
    while scratch.split_slots[slot] != NONE:
        other = scratch.splits[scratch.split_slots[slot]]
        same = 0
        while same <= blocks and other[same] == split[same]:
            same += 1
        if same > blocks:
            return True
        slot = (slot + 1) & last_slot
    scratch.split_slots[slot] = option
    return False


@inner_kernel
def _add_guesses(state: UncertainState, level: int, rows: Array, weights: Array, mass: float) -> None:
    frame: UncertainFrame = state.stack.frames[level]
    useful_costs = state.stack.useful_costs[level]
    queries = len(state.data.game.codes)
    cost = state.data.game.costs[queries]
    for i in range(len(rows)):
        hit = (weights[i] + _LEAST_MASS) / mass
        # Beside what it tells, a hit saves the guess that the row would still need.
        gain = hit - hit * math.log2(hit)
        if hit < 1:
            gain -= (1 - hit) * math.log2(1 - hit)
        state.stack.options[level, frame.options] = queries + rows[i]
        state.scratch.scores[frame.options] = gain / cost
        frame.options += 1
    place = frame.useful
    while place and useful_costs[place - 1] > cost:
        place -= 1
        useful_costs[place + len(rows)] = useful_costs[place]
    useful_costs[place : place + len(rows)] = cost
    frame.useful += len(rows)
