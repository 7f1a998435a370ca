"""The linear relaxation of a node, solved roughly and in floats. It only proposes multipliers.

The method is the proximal point one, with one sweep of Hildreth's coordinate ascent for each step. A query's *share*
in the fractional cover moves from its last value by its load less its cost. Each line in turn sets its multiplier
so that the shares meet its need. Both start from the last node's, which are seldom far off.
"""

import numpy as np

from hdsolve._jit.instructions import count_bits, lowest_bit
from hdsolve._jit.kernels import Array, guiding_kernel, inner_kernel, int64
from hdsolve.covering.layout import NONE, CoverData, CoverRegisters, CoverState, Relaxation, open_range
from hdsolve.model.masks import WORD_BITS, bit_of, word_of

_STEP_SIZE = 5.0
_FULL_SWEEP_EVERY = 8
_LEAST_SWEEPS = 4
_NEAR = 0.1  # A line with no multiplier stays active if its shares exceed its need by less.
_ABOVE_ONE = 1.02  # So that a whole share is still worth something.
_MARGIN = 0.001  # For rounding the multipliers.


@inner_kernel
def gather_lines(data: CoverData, state: CoverState) -> None:
    """Make a line of each open pair and then of each open cut, over the allowed queries, as far as there is room."""
    registers: CoverRegisters = state.registers[0]
    relaxation = state.relaxation
    allowed = state.allowed[registers.top]
    room = len(relaxation.entries) - 2 * len(data.costs)
    registers.lines = 0
    for pair in state.order[open_range(state)]:
        start = relaxation.starts[registers.lines]
        if start > room:
            break
        stop = _add_entries(relaxation.entries, start, data.masks[pair], allowed)
        _add_line(state, int64(pair), int64(1), stop, state.multipliers[pair] / data.scale)
    registers.pair_lines = registers.lines
    cuts = state.cuts
    if len(cuts.needs) > 0:
        _mark_asked(state, state.common)
    for cut in range(len(cuts.needs)):
        need = cuts.needs[cut]
        for word in range(len(allowed)):
            need -= count_bits(cuts.masks[cut, word] & state.common[word])
            need -= count_bits(cuts.doubles[cut, word] & state.common[word])
        start = relaxation.starts[registers.lines]
        # A cut that needs only one more query says no more than one of its pairs does.
        if need > 1 and start <= room:
            stop = _add_entries(relaxation.entries, start, cuts.masks[cut], allowed)
            stop = _add_entries(relaxation.entries, stop, cuts.doubles[cut], allowed)
            _add_line(state, int64(cut), need, stop, cuts.multipliers[cut] / data.scale)
    state.counters[0].work += (8 + 2 * len(allowed)) * (len(cuts.needs) + 2 * registers.lines)
    state.counters[0].work += 4 * relaxation.starts[registers.lines]


@inner_kernel
def _mark_asked(state: CoverState, asked: Array) -> None:
    for word in range(len(asked)):
        asked[word] = 0
    for level in range(state.registers[0].top):
        query = state.nodes[level].query
        asked[word_of(query)] |= bit_of(query)


@inner_kernel
def _add_entries(entries: Array, at: int, mask: Array, allowed: Array) -> int:
    for word in range(len(allowed)):
        unseen = mask[word] & allowed[word]
        while unseen:
            entries[at] = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            at += 1
    return at


@inner_kernel
def _add_line(state: CoverState, number: int, need: int, stop: int, dual: float) -> None:
    relaxation = state.relaxation
    line = state.registers[0].lines
    relaxation.numbers[line] = number
    relaxation.needs[line] = need
    relaxation.duals[line] = dual
    relaxation.starts[line + 1] = stop
    state.registers[0].lines += 1


@inner_kernel
def solve_relaxation(data: CoverData, state: CoverState, slack: int, sweeps: int, hopeless: float) -> None:
    """Sweep until the bound passes `slack`, or the fractional cover costs less than `hopeless`.

    It leaves the `best_duals`, and the `shares` with their `fractional_cost`.
    """
    registers: CoverRegisters = state.registers[0]
    relaxation = state.relaxation
    _prepare(data, state, slack)
    best = -np.inf
    active = 0
    for sweep in range(sweeps):
        # Most lines have no multiplier and are far from needing one, so most sweeps pass over them.
        if sweep % _FULL_SWEEP_EVERY == 0:
            active = registers.lines
            for line in range(active):
                relaxation.active[line] = line
        active, value, work = _sweep(relaxation, active)
        value -= _step_shares(data, state)
        state.counters[0].work += work + 3 * len(data.costs)
        if value > best:
            best = value
            for line in range(registers.lines):
                relaxation.best_duals[line] = relaxation.duals[line]
        if best > slack + _MARGIN or (sweep >= _LEAST_SWEEPS and registers.fractional_cost < hopeless):
            break


@inner_kernel
def _prepare(data: CoverData, state: CoverState, slack: int) -> None:
    """A share's step is in proportion to the mean share that the slack would buy."""
    relaxation = state.relaxation
    allowed = state.allowed[state.registers[0].top]
    whole_cost = 1.0
    for query in range(len(data.costs)):
        if allowed[word_of(query)] & bit_of(query):
            whole_cost += data.costs[query]
    step = _STEP_SIZE * (slack + data.cheapest) / whole_cost
    for query in range(len(data.costs)):
        relaxation.steps[query] = step / data.costs[query]
        if not allowed[word_of(query)] & bit_of(query):
            state.shares[query] = 0.0
        relaxation.moved[query] = state.shares[query] - step
    for line in range(state.registers[0].lines):
        response = 0.0
        for query in relaxation.entries[relaxation.starts[line] : relaxation.starts[line + 1]]:
            response += relaxation.steps[query]
            relaxation.moved[query] += relaxation.steps[query] * relaxation.duals[line]
        relaxation.strides[line] = 1 / max(response, step / data.dearest)
    state.counters[0].work += 8 * len(data.costs) + 3 * relaxation.starts[state.registers[0].lines]


@inner_kernel
def _sweep(relaxation: Relaxation, active: int) -> tuple[int, float, int]:
    """Visit the active lines. Return how many stay so, the sum of their multipliers times their needs, and the work."""
    moved = relaxation.moved
    kept = 0
    total = 0.0
    work = 0
    for at in range(active):
        line = relaxation.active[at]
        entries = relaxation.entries[relaxation.starts[line] : relaxation.starts[line + 1]]
        lack = float(relaxation.needs[line])
        for query in entries:
            lack -= min(1.0, max(0.0, moved[query]))
        work += 16 + 2 * len(entries)
        dual = relaxation.duals[line]
        if dual == 0 and lack < -_NEAR:
            continue
        relaxation.active[kept] = line
        kept += 1
        change = max(-dual, lack * relaxation.strides[line])
        if change != 0:
            relaxation.duals[line] = dual + change
            for query in entries:
                moved[query] += change * relaxation.steps[query]
            work += 16 + 2 * len(entries)
        total += (dual + change) * relaxation.needs[line]
    return kept, total, work


@guiding_kernel
def _step_shares(data: CoverData, state: CoverState) -> float:
    """Make the moved shares the new start. Return by how much the loads exceed the costs."""
    relaxation = state.relaxation
    excess = 0.0
    cost = 0.0
    for query in range(len(data.costs)):
        move = relaxation.moved[query] - state.shares[query]
        share = min(1.0, max(0.0, relaxation.moved[query]))
        excess += max(0.0, move) / relaxation.steps[query]
        cost += share * data.costs[query]
        state.shares[query] = share
        relaxation.moved[query] = share + move
    state.registers[0].fractional_cost = cost
    return excess


@inner_kernel
def most_fractional_query(data: CoverData, state: CoverState, slack: int) -> int:
    """The query to branch on, or NONE. Both branches gain most from a share near a half, in short lines."""
    relaxation = state.relaxation
    weights = relaxation.weights
    for query in range(len(weights)):
        weights[query] = 0.0
    for line in range(state.registers[0].pair_lines):
        entries = relaxation.entries[relaxation.starts[line] : relaxation.starts[line + 1]]
        weight = 1 / max(1, len(entries))
        for query in entries:
            weights[query] += weight
    allowed = state.allowed[state.registers[0].top]
    best = int64(NONE)
    best_worth = 0.0
    for query in range(len(weights)):
        if allowed[word_of(query)] & bit_of(query) and data.costs[query] <= slack:
            worth = weights[query] * state.shares[query] * (_ABOVE_ONE - state.shares[query])
            if worth > best_worth:
                best = int64(query)
                best_worth = worth
    state.counters[0].work += 4 * len(weights) + 2 * relaxation.starts[state.registers[0].pair_lines]
    return best
