"""One worker's average search: jobs go in, and the kernel runs in slices."""

from typing import Any

import numpy as np

from hdsolve._jit.kernels import record_type
from hdsolve._jit.simd import LANES, aligned_zeros
from hdsolve.runtime.splitting import PackedLemmas
from hdsolve.trees.average.jobs import AverageJob, AverageOutcome
from hdsolve.trees.average.kernels import layout
from hdsolve.trees.average.kernels.frames import PLAN_ROOM_PER_ROW
from hdsolve.trees.average.kernels.layout import NO_NAME, NONE, AverageData, AverageState
from hdsolve.trees.average.kernels.rank_scan import MOST_RANKED_ROWS
from hdsolve.trees.average.kernels.search import DONE, OUT_OF_ROOM, PAUSED, WAITING, WANTS_SPINE, advance
from hdsolve.trees.average.kernels.size_scan import MOST_SIZED_CODES
from hdsolve.trees.average.parameters import AverageParameters, AverageStatistics
from hdsolve.trees.average.spines import SpineFitter
from hdsolve.trees.average.stack import AverageStack
from hdsolve.trees.cache import Cache

_LEMMA_BYTES = 2**20
_BYTES_PER_NUMBER = 10
_MOST_STACKED_ROWS = 2**25
_MOST_STACKED_SYMMETRIES = 2**26
_MOST_STACKED_OPTIONS = 2**24
_SLOTS_PER_QUERY = 4
_SPINE_LEVELS = 64


class AverageStackFullError(Exception):
    """The path from the root has outgrown the memory set aside for it."""


class AverageEngine:
    """An engine for a `SplittingPool`. If it `is_proving`, it logs a lemma for every bound that it keeps."""

    def __init__(
        self, data: AverageData, parameters: AverageParameters, is_proving: bool, cache: Cache
    ) -> None:
        self._data: AverageData = _writable(data)
        self._parameters = parameters
        self._cache = cache
        self.state = _new_state(data, parameters, is_proving)
        self._registers = self.state.registers[0]
        self._counters = self.state.counters[0]
        self._status = PAUSED
        self._spines = SpineFitter(self._data, self.state, parameters)

    @property
    def work(self) -> int:
        return int(self._counters["work"])

    @property
    def statistics(self) -> AverageStatistics:
        return AverageStatistics(**{name: int(self._counters[name]) for name in self._counters.dtype.names})

    def start(self, job: AverageJob) -> None:
        """Make the job's set the caller's one block, for which the kernel then opens a frame like any other."""
        data = self._data
        state = self.state
        size = len(job.rows)
        state.rows[:size] = job.rows
        block = state.blocks[0]
        block["start"] = 0
        block["size"] = size
        block["weight"] = data.weights[job.rows].sum()
        block["digest"] = data.salts[job.rows].sum()
        caller = state.caller[0]
        caller["size"] = size
        caller["beta"] = min(job.beta, data.infinity)
        caller["beam_width"] = job.beam_width
        caller["branching"] = (job.origin or data).branching
        caller["finishing"] = (job.origin or data).finishing
        caller["attempt"] = NO_NAME
        if job.origin is not None and job.origin.block is None:
            caller["attempt"] = job.origin.attempt
        self._registers["top"] = NONE
        self._status = PAUSED
        self._registers["spine_steps"] = job.spine_steps
        self._take_spine(job)
        if job.queries is None:
            caller["depth"] = min(job.depth, size)
            self._registers["given_options"] = NONE
            return
        # A given query may be of no use, and then takes a level of its own.
        caller["depth"] = min(job.depth, size + 1)
        self._registers["given_options"] = len(job.queries)
        options = state.options[: len(job.queries)]
        options["query"] = job.queries
        options["bound"] = 0
        options["key"] = np.arange(len(options))

    def _take_spine(self, job: AverageJob) -> None:
        """Options that were split off are bounded by the multipliers of their own frame, as its lemma will be."""
        caller = self.state.caller[0]
        spine = None if job.origin is None else job.origin.spine
        if spine is None:
            caller["spine_scale"] = NONE
            return
        caller["spine_scale"] = spine.scale
        caller["spine_steps"] = len(spine.kraft)
        caller["spine_tail"] = spine.tail
        self.state.prices[0, job.rows] = spine.prices
        self.state.kraft[0, : len(spine.kraft)] = spine.kraft

    def resume(self, stack: AverageStack) -> None:
        self._status = PAUSED
        for name, array in stack.arrays.items():
            getattr(self.state, name)[: len(array)] = array
        self._registers["top"] = len(stack.arrays["frames"]) - 1
        self._registers["serial"] = stack.serial
        self._registers["spine_steps"] = stack.spine_steps
        self.state.frames["opened_at"][: len(stack.arrays["frames"])] += self.work - stack.work

    def advance(self) -> bool:
        until = self.work + self._parameters.slice_work
        self._status = advance(self._data, self.state, self._cache, until, _LEMMA_BYTES)
        while self._status == WANTS_SPINE:
            self._spines.fit()
            self._status = advance(self._data, self.state, self._cache, until, _LEMMA_BYTES)
        if self._status == OUT_OF_ROOM:
            raise AverageStackFullError
        return self._status != PAUSED

    def pause(self) -> AverageStack:
        return AverageStack(
            self.state,
            self._parameters,
            is_done=self._status == DONE,
            is_waiting=self._status == WAITING,
        )

    def result(self) -> AverageOutcome:
        frame = self.state.frames[0]
        plan = None
        if frame["plan_length"] != NONE:
            plan = self.state.plans[frame["plan_at"] : frame["plan_at"] + frame["plan_length"]].copy()
        return AverageOutcome(int(frame["value"]), plan, int(frame["lemma"]))

    def take_lemmas(self) -> PackedLemmas:
        registers = self._registers
        lemmas = PackedLemmas(
            self.state.lemmas[: registers["lemma_bytes"]].tobytes(), int(registers["text_bytes"])
        )
        registers["lemma_bytes"] = 0
        registers["text_bytes"] = 0
        return lemmas


def _writable(value: Any) -> Any:
    """Arrays may arrive read-only from a cluster, and Numba would compile the search anew for those."""
    if isinstance(value, np.ndarray):
        return np.require(value, None, ["ALIGNED", "WRITEABLE"])
    if isinstance(value, tuple):
        return type(value)(*map(_writable, value))
    return value


def _new_state(data: AverageData, parameters: AverageParameters, is_proving: bool) -> AverageState:
    """The stacks have room for the deepest path, up to a limit. The system gives only the pages that are used."""
    queries, rows = data.game.codes.shape
    symmetries = len(data.row_images)
    codes = data.branching + 1
    frames = rows + 3
    stacked_rows = min(frames * rows, _MOST_STACKED_ROWS + 2 * rows)
    stacked_options = min(frames * (queries + rows), _MOST_STACKED_OPTIONS + queries + rows)
    stacked_blocks = 1 + min(frames * codes, parameters.most_stacked_blocks + codes)
    stacked_symmetries = min(frames * symmetries, _MOST_STACKED_SYMMETRIES)
    longest_record = _BYTES_PER_NUMBER * (3 * rows + symmetries + parameters.most_spine_steps + 12)
    state = AverageState(
        registers=np.zeros(1, record_type(layout.AverageRegisters)),
        counters=np.zeros(1, record_type(layout.AverageCounters)),
        caller=np.zeros(1, record_type(layout.AverageFrame)),
        frames=np.empty(frames, record_type(layout.AverageFrame)),
        options=np.empty(stacked_options, record_type(layout.AverageOption)),
        blocks=np.empty(stacked_blocks, record_type(layout.AverageBlock)),
        unsolved=np.empty(stacked_blocks, np.int32),
        rows=np.empty(stacked_rows, np.int32),
        levels=np.empty(stacked_rows, np.int32),
        cheapest=np.empty(0 if data.game.rules.unit_cost else stacked_rows, np.int32),
        plans=np.empty(PLAN_ROOM_PER_ROW * stacked_rows + frames, np.int32),
        symmetries=np.empty(stacked_symmetries, np.int32),
        prices=np.empty((_SPINE_LEVELS, rows), np.int64),
        kraft=np.empty((_SPINE_LEVELS, parameters.most_spine_steps), np.int64),
        block_by_code=np.zeros(codes, np.int64),
        size_by_code=np.zeros(codes, np.int64),
        label_by_code=np.empty(codes, np.int32),
        block_by_rank=np.empty(rows, np.int32),
        block_keys=np.empty(rows, np.int64),
        row_marks=np.zeros(rows, np.int64),
        query_marks=np.zeros(queries, np.int64),
        label_marks=np.zeros(rows, np.int64),
        orbit=np.empty(queries, np.int32),
        place_by_label=np.empty(rows, np.int32),
        label_weights=np.empty(rows, np.int64),
        merged_weights=np.empty(rows, np.int64),
        block_labels=np.empty(rows, np.int32),
        bits_by_label=np.zeros(rows, np.uint64),
        done_weights=np.zeros(queries, np.int64),
        option_by_digest=np.full(_SLOTS_PER_QUERY << queries.bit_length(), NONE, np.int32),
        block_by_other_code=np.empty(codes, np.int32),
        level_rises=np.empty(rows + 1, np.int32),
        tile=aligned_zeros(MOST_RANKED_ROWS * LANES, data.game.codes.dtype),
        grains=np.empty(MOST_RANKED_ROWS, np.int64),
        grains_owed=np.empty(MOST_RANKED_ROWS + 1, np.int64),
        lane_sizes=aligned_zeros(min(codes, MOST_SIZED_CODES) * LANES, np.uint16),
        lane_bounds=np.empty(LANES, np.uint16),
        lane_pairs=np.empty(LANES, np.uint16),
        lane_branching=np.empty(LANES, np.uint16),
        lane_finishing=np.empty(LANES, np.uint16),
        lane_dismissed=np.empty(LANES, np.uint16),
        lemmas=np.empty(_LEMMA_BYTES + longest_record if is_proving else 0, np.uint8),
    )
    state.registers["top"] = NONE
    state.registers["row_characters"] = len(f"{rows - 1},")
    state.caller["end_block"] = 1
    state.caller["symmetry_count"] = symmetries
    state.symmetries[:symmetries] = np.arange(symmetries)
    return state
