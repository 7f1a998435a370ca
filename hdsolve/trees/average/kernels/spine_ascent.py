"""Finding good multipliers for the spine bound, by a smoothed subgradient ascent. Its floats only guide.

The set's weight is 1 here, so a bound is an average number of queries.
"""

import numpy as np

from hdsolve._jit.kernels import Array, guiding_kernel, kernel
from hdsolve.trees.average.kernels.spine import KRAFT_LEVELS, SpineGroups, SpineTables, collect_surplus

_MOMENTUM = 0.5
_KRAFT_PACE = 0.5
_LEAST_KRAFT = 1e-3
# A row moves as if it had at least this part of the mean weight, since a light row may keep a heavy one waiting.
_LEAST_WEIGHT = 0.02
# The queries whose loads are within this part of a step's best share the step.
_SMOOTHING = 0.07
_SLOWING = 0.6


@kernel
def ascend(
    groups: SpineGroups,
    tables: SpineTables,
    prices: Array,
    kraft: Array,
    target: float,
    turns: int,
    patience: int,
) -> tuple[float, int]:
    """Improve the multipliers in place, until their bound passes `target`. Return it, and the turns taken.

    The pace slows whenever more than `patience` turns have brought nothing.
    """
    trial_prices = prices.copy()
    trial_kraft = kraft.copy()
    price_moves = np.zeros_like(prices)
    kraft_moves = np.zeros_like(kraft)
    shares = np.empty(len(groups.leaving_blocks), np.float32)
    best = -np.inf
    pace = 1.0
    stalled = 0
    for turn in range(turns):
        _enter_multipliers(groups, tables, trial_prices, trial_kraft)
        tail, length, last_label = collect_surplus(groups, tables)
        bound = trial_prices.sum() - tables.best_loads[1] - tail
        stalled += 1
        if bound > best:
            best = bound
            stalled = 0
            _copy(trial_prices, prices)
            _copy(trial_kraft, kraft)
        if best > target:
            return best, turn + 1
        if stalled > patience:
            pace *= _SLOWING
            stalled = 0
        # A price rises if the best spine fails to collect its row, and falls if it does so twice.
        for rank in range(len(prices)):
            price_moves[rank] = _MOMENTUM * price_moves[rank] + 1
        for step in range(1, len(kraft) + 1):
            kraft_moves[step - 1] *= _MOMENTUM
            if step <= length:
                kraft_moves[step - 1] += _follow_step(groups, tables, step, pace, shares, price_moves)
        for place in range(len(groups.label_groups)):
            if last_label < 0 or place == last_label:
                _collect(groups, tables, groups.label_groups[place], length, 1.0, price_moves)
        _move(tables.weights, trial_prices, price_moves, trial_kraft, kraft_moves, pace * (1 - _MOMENTUM))
    return best, turns


@guiding_kernel
def _copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@guiding_kernel
def _enter_multipliers(groups: SpineGroups, tables: SpineTables, prices: Array, kraft: Array) -> None:
    deepest = len(tables.surplus) - 1
    for rank in range(len(prices)):
        weight = tables.weights[rank]
        depth = deepest
        if prices[rank] < deepest * weight:
            depth = max(1, int(prices[rank] / weight))
        tables.last_depths[rank] = depth
        tables.last_surplus[rank] = prices[rank] - depth * weight
    for step in range(1, len(kraft) + 1):
        charge = kraft[step - 1]
        for level in range(KRAFT_LEVELS):
            tables.charges[step, level] = charge
            charge /= groups.branching


@guiding_kernel
def _follow_step(
    groups: SpineGroups, tables: SpineTables, step: int, pace: float, shares: Array, price_moves: Array
) -> float:
    """Let the queries with the best loads collect their rows. Return by how much they exceed Kraft's inequality."""
    best = tables.best_loads[step]
    sharpness = np.float32(1 / (_SMOOTHING * pace * best + 1e-9))
    total = np.float32(0)
    for query in range(len(shares)):
        closeness = max(np.float32(0), np.float32(1) - (best - tables.loads[step, query]) * sharpness)
        shares[query] = closeness * closeness
        total += shares[query]
    excess = 0.0
    for query in range(len(shares)):
        if shares[query] == 0:
            continue
        share = shares[query] / total
        excess -= share * groups.leaving_blocks[query]
        for at in range(groups.leaving_start[query], groups.leaving_start[query + 1]):
            group = groups.leaving[at]
            gain = tables.gains[step, group]
            if gain <= 0:
                continue
            level = 0
            room = 1.0
            while (
                level < KRAFT_LEVELS
                and tables.surplus[step + level, group] - tables.charges[step, level] < gain
            ):
                level += 1
                room /= groups.branching
            if level < KRAFT_LEVELS:
                excess += share * room
            _collect(groups, tables, group, step + level, share, price_moves)
    return excess


@guiding_kernel
def _collect(
    groups: SpineGroups, tables: SpineTables, group: int, depth: int, share: float, price_moves: Array
) -> None:
    for at in range(groups.member_start[group], groups.member_start[group + 1]):
        rank = groups.members[at]
        if tables.last_depths[rank] >= depth:
            price_moves[rank] -= share


@guiding_kernel
def _move(
    weights: Array, prices: Array, price_moves: Array, kraft: Array, kraft_moves: Array, pace: float
) -> None:
    """Each multiplier moves on its own scale: a price by its row's weight, and Kraft's by its own size."""
    for rank in range(len(prices)):
        stride = pace * max(weights[rank], _LEAST_WEIGHT / len(prices))
        prices[rank] = max(weights[rank], prices[rank] + stride * price_moves[rank])
    for step in range(len(kraft)):
        stride = pace * _KRAFT_PACE * (kraft[step] + _LEAST_KRAFT)
        kraft[step] = min(1.0, max(0.0, kraft[step] + stride * kraft_moves[step]))
