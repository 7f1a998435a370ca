"""Giving the sets of a search their spine bounds. The search's kernel pauses for this, so games never compile it."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.trees.average.kernels.layout import REFUTED_BY_SPINE, AverageData, AverageState
from hdsolve.trees.average.kernels.spine import (
    KRAFT_LEVELS,
    SpineGroups,
    list_groups,
    new_tables,
    prove_spine,
)
from hdsolve.trees.average.kernels.spine_ascent import ascend
from hdsolve.trees.average.parameters import AverageParameters

# Whole multipliers count in parts of a unit of weight, so that a set has at least so many.
_LEAST_PARTS = 2**20
_MOST_SUM = 2**62
_FIRST_EXTRA_DEPTH = 3
_FIRST_KRAFT = 0.3
_FIRST_KRAFT_DECAY = 0.8
# The first set of a job gets so many times the turns.
TOP_TURNS = 50
_LEAST_PATIENCE = 5
_CALL_WORK = 100_000
_CELL_WORK = 6
_MEMBER_WORK = 6
_GROUP_WORK = 3
_LEAVING_WORK = 2
# An evaluation in integers takes as long as so many turns.
_PROOF_TURNS = 2


class SpineMultipliers(NamedTuple):
    """Floats, for a set of weight 1: a price for each rank, and Kraft's multiplier for each step."""

    prices: Array
    kraft: Array


class ProvedSpine(NamedTuple):
    """Whole multipliers, in parts of which `scale` make a unit of weight, and what they prove."""

    scale: int
    prices: Array
    kraft: Array
    tail: int  # The most that a spine collects after its first step.
    bound: int


class SpineProgram:
    """The dual LP of one set, which has weight and is not done.

    Attributes:
        turn_work: what one turn of the ascent costs.
        work: what all the turns so far have cost, with the setting up.
    """

    def __init__(self, data: AverageData, rows: Array, steps: int) -> None:
        game = data.game
        rows = rows.astype(
            np.int32, copy=False
        )  # As the search has them, so that one compiled kernel serves.
        self._labels = game.labels[rows]
        self._weights = data.weights[rows]
        self._weight = int(self._weights.sum())
        self._shares = (self._weights / self._weight).astype(np.float32)
        by_label = np.argsort(self._labels, kind="stable")
        self._groups: SpineGroups = list_groups(
            game.codes, game.labels, data.weights, rows, by_label, data.branching
        )
        # No path asks as many queries as there are rows.
        self.steps = min(steps, len(rows))
        self.label_count = len(self._groups.label_groups)
        self.turn_work = (
            _MEMBER_WORK * len(self._groups.members)
            + _GROUP_WORK * len(self._groups.member_start) * (self.steps + KRAFT_LEVELS)
            + _LEAVING_WORK * (len(self._groups.leaving) + 4 * len(self._groups.leaving_blocks)) * self.steps
        )
        self.work = _CALL_WORK + _CELL_WORK * len(game.codes) * len(rows)

    def first_multipliers(self) -> SpineMultipliers:
        """Price each row a little deeper than Shannon's code would put its label."""
        label_shares = np.bincount(self._labels, self._shares)[self._labels]
        prices = self._shares * (_FIRST_EXTRA_DEPTH - np.log2(label_shares + 1e-9))
        kraft = _FIRST_KRAFT * _FIRST_KRAFT_DECAY ** np.arange(1, self.steps + 1)
        return SpineMultipliers(prices.astype(np.float32), kraft.astype(np.float32))

    def taken_over(self, prices: Array, kraft: Array, scale: int) -> SpineMultipliers:
        """Multipliers from whole ones, which may be for more steps or fewer."""
        parts = self._weight * scale
        fitted = np.zeros(self.steps, np.float32)
        fitted[: len(kraft)] = kraft[: self.steps] / parts
        return SpineMultipliers((prices / parts).astype(np.float32), fitted)

    def solve(self, start: SpineMultipliers, beta: int, turns: int) -> ProvedSpine | None:
        """Improve the multipliers until their bound reaches `beta`, and prove it. None if they are of no use."""
        tables = new_tables(self._groups, self._shares, self.steps)
        # Costs are whole, but floats of 32 bits cannot tell the last unit of a large one.
        target = (beta - 1) / self._weight + 1e-4
        patience = max(_LEAST_PATIENCE, turns // 10)
        estimate, taken = ascend(self._groups, tables, start.prices, start.kraft, target, turns, patience)
        self.work += taken * self.turn_work
        scale = max(1, _LEAST_PARTS // self._weight)
        parts = float(self._weight * scale)
        # If the bound is positive, no spine collects as much as the prices, and so no sum is larger than theirs.
        if not (estimate > 0 and float(start.prices.sum()) * parts < _MOST_SUM):
            return None
        weights = self._weights * scale
        prices = np.maximum(weights, (start.prices.astype(np.float64) * parts).astype(np.int64))
        kraft = (start.kraft.astype(np.float64) * parts).astype(np.int64)
        first, tail = prove_spine(self._groups, new_tables(self._groups, weights, self.steps), prices, kraft)
        self.work += _PROOF_TURNS * self.turn_work
        return ProvedSpine(scale, prices, kraft, tail, bound=-((first + tail - int(prices.sum())) // scale))


class SpineFitter:
    """Answers one engine's kernel whenever it pauses on a frame that wants a spine bound."""

    def __init__(self, data: AverageData, state: AverageState, parameters: AverageParameters) -> None:
        self._data = data
        self._state = state
        self._parameters = parameters
        self._top_key = (b"", 0, 0)  # The rows, scale and steps of the multipliers at level 0.

    def fit(self) -> None:
        """Give the deepest frame its multipliers, or none. Refute it if they reach its beta."""
        state = self._state
        level = int(state.registers[0]["top"])
        frame = state.frames[level]
        frame["spine_scale"] = 0
        rows = state.rows[frame["rows_at"] : frame["rows_at"] + frame["size"]]
        program = SpineProgram(self._data, rows, int(state.registers[0]["spine_steps"]))
        if program.label_count >= self._parameters.least_spine_labels:
            self._fit(program, level, rows)
        state.counters[0]["work"] += program.work

    def _fit(self, program: SpineProgram, level: int, rows: Array) -> None:
        state = self._state
        frame = state.frames[level]
        turns = self._parameters.spine_turns
        if level == 0 or (level == 1 and state.frames[0]["spine_scale"] <= 0):
            turns *= TOP_TURNS
        turns = min(turns, self._parameters.most_spine_work // program.turn_work)
        proved = program.solve(self._start(program, level, rows), int(frame["beta"]), turns)
        if proved is None:
            return
        state.prices[level, rows] = proved.prices
        state.kraft[level, : program.steps] = proved.kraft
        frame["spine_scale"] = proved.scale
        frame["spine_steps"] = program.steps
        frame["spine_tail"] = proved.tail
        state.counters[0]["spine_bounds"] += 1
        if level == 0:
            self._top_key = rows.tobytes(), proved.scale, program.steps
        if proved.bound >= frame["beta"]:
            frame["stage"] = REFUTED_BY_SPINE
            frame["least_pruned"] = proved.bound

    def _start(self, program: SpineProgram, level: int, rows: Array) -> SpineMultipliers:
        """Go on from the last job on the same set, or from the parent if the set holds most of its weight."""
        state = self._state
        if level == 0:
            key, scale, steps = self._top_key
            if key == rows.tobytes():
                return program.taken_over(state.prices[0, rows], state.kraft[0, :steps], scale)
            return program.first_multipliers()
        parent = state.frames[level - 1]
        scale = int(parent["spine_scale"])
        if scale <= 0 or 2 * state.frames[level]["weight"] < parent["weight"]:
            return program.first_multipliers()
        prices = state.prices[level - 1, rows] - self._data.weights[rows] * scale
        return program.taken_over(prices, state.kraft[level - 1, 1 : parent["spine_steps"]], scale)
