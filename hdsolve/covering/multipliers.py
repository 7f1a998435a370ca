"""The Lagrangian bound of set cover, in whole numbers, after Beasley and after Caprara, Fischetti and Toth.

Give each open pair a multiplier, and call the sum over the pairs that a query settles its *load*. A cover loads
every multiplier once at least. So it costs at least their sum, less whatever any query's load exceeds its cost by.
A cut's multiplier counts once for each unit that the cut still needs, and loads a query by its coefficient.
"""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.covering.layout import CoverData, CoverRegisters, CoverState
from hdsolve.covering.relaxation import gather_lines, solve_relaxation
from hdsolve.model.masks import bit_of, word_of

_FAR_BELOW = -(2**61)


@inner_kernel
def find_bound(data: CoverData, state: CoverState, slack: int, sweeps: int, hopeless: float) -> int:
    """What the top node must still spend, times the scale. It leaves the multipliers and the `loads`."""
    state.counters[0].relaxations += 1
    gather_lines(data, state)
    solve_relaxation(data, state, slack, sweeps, hopeless)
    registers: CoverRegisters = state.registers[0]
    relaxation = state.relaxation
    loads = state.loads
    for query in range(len(loads)):
        loads[query] = 0
    total = int64(0)
    for line in range(registers.lines):
        dual = relaxation.best_duals[line]
        multiplier = int64(min(dual, data.dearest) * data.scale + 0.5) if dual > 0 else int64(0)
        if line < registers.pair_lines:
            state.multipliers[relaxation.numbers[line]] = multiplier
        else:
            state.cuts.multipliers[relaxation.numbers[line]] = multiplier
        if multiplier > 0:
            total += multiplier * relaxation.needs[line]
            for query in relaxation.entries[relaxation.starts[line] : relaxation.starts[line + 1]]:
                loads[query] += multiplier
    for query in range(len(loads)):
        total = max(_FAR_BELOW, total - max(0, loads[query] - data.costs[query] * data.scale))
    state.counters[0].work += 4 * len(loads) + 10 * registers.lines + relaxation.starts[registers.lines]
    return total


@inner_kernel
def ban_dear_queries(data: CoverData, state: CoverState, room: int) -> int:
    """Ban the queries whose cost exceeds their load by more than `room`, and count them: reduced-cost fixing."""
    allowed = state.allowed[state.registers[0].top]
    banned = 0
    for query in range(len(state.loads)):
        is_allowed = allowed[word_of(query)] & bit_of(query)
        if is_allowed and data.costs[query] * data.scale - state.loads[query] > room:
            allowed[word_of(query)] &= ~bit_of(query)
            banned += 1
    state.counters[0].bans_by_cost += banned
    return banned
