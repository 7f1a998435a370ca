"""One worker's average search: jobs go in, and the kernel runs in slices."""

from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, record_type
from hdsolve._jit.simd import LANES, aligned_zeros
from hdsolve.trees.average.kernels import layout
from hdsolve.trees.average.kernels.frames import PLAN_ROOM_PER_ROW
from hdsolve.trees.average.kernels.layout import NONE, AverageData, AverageState
from hdsolve.trees.average.kernels.search import DONE, OUT_OF_ROOM, WANTS_SPINE, advance
from hdsolve.trees.average.kernels.simd_scan import MOST_SIMD_ROWS
from hdsolve.trees.average.parameters import AverageParameters, AverageStatistics
from hdsolve.trees.average.spines import SpineFitter
from hdsolve.trees.cache import Cache

_LEMMA_BYTES = 2**20
_BYTES_PER_NUMBER = 24
_MOST_STACKED_ROWS = 2**25
_MOST_STACKED_SYMMETRIES = 2**26
_MOST_STACKED_OPTIONS = 2**24
_SLOTS_PER_QUERY = 4
_SPINE_LEVELS = 64


class AverageStackFullError(Exception):
    """The path from the root has outgrown the memory set aside for it."""


class AverageOrigin(NamedTuple):
    """The frame that a job was split off from."""

    level: int
    serial: int
    first_option: int
    branching: int
    finishing: int


class AverageJob(NamedTuple):
    """Find a tree for `rows`, heaviest first, that is within `depth` and costs less than `beta`.

    It must start with one of `queries`, if they are given. With a `beam_width`, the search is a heuristic.
    With `spine_steps`, its sets get spine bounds of so many steps.
    """

    rows: Array
    depth: int
    beta: int
    beam_width: int = 0
    queries: Array | None = None
    origin: AverageOrigin | None = None
    spine_steps: int = 0


class AverageOutcome(NamedTuple):
    """The least cost and its plan; or, without a plan, a lower bound that reaches the job's beta."""

    value: int
    plan: Array | None


class AverageEngine:
    """An engine for a `HelperPool`. If it `is_proving`, it writes a lemma for every bound that it keeps."""

    def __init__(
        self, data: AverageData, parameters: AverageParameters, is_proving: bool, cache: Cache
    ) -> None:
        self._data: AverageData = _writable(data)
        self._parameters = parameters
        self._cache = cache
        self.state = _new_state(data, parameters, is_proving)
        self._registers = self.state.registers[0]
        self._counters = self.state.counters[0]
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
        self._registers["top"] = NONE
        self._registers["spine_steps"] = job.spine_steps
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

    def advance(self) -> bool:
        until = self.work + self._parameters.slice_work
        status = advance(self._data, self.state, self._cache, until, _LEMMA_BYTES)
        while status == WANTS_SPINE:
            self._spines.fit()
            status = advance(self._data, self.state, self._cache, until, _LEMMA_BYTES)
        if status == OUT_OF_ROOM:
            raise AverageStackFullError
        return status == DONE

    def result(self) -> AverageOutcome:
        return AverageOutcome(int(self.state.frames[0]["value"]), self.best_plan())

    def best_plan(self) -> Array | None:
        """The best plan for the job so far."""
        frame = self.state.frames[0]
        if self._registers["top"] == NONE or frame["plan_length"] == NONE:
            return None
        return self.state.plans[frame["plan_at"] : frame["plan_at"] + frame["plan_length"]].copy()

    def take_lemmas(self) -> bytes:
        lines = self.state.lemmas[: self._registers["lemma_bytes"]].tobytes()
        self._registers["lemma_bytes"] = 0
        return lines

    def split_off(self, workers: int) -> AverageJob | None:
        """The last options of the largest set whose first option has been tried, and so has set its beta.

        That is the rule of Young Brothers Wait (Feldmann and others), but for the root, which need not wait.
        """
        for level, frame in enumerate(self.state.frames[: self._registers["top"] + 1]):
            if frame["size"] < self._parameters.least_split_rows:
                break
            untried = int(frame["first_split_off"] - frame["next_option"])
            if untried <= 0 or frame["beam_width"] > 0 or frame["stage"] == layout.FINISHERS:
                continue
            if level > 0 and frame["next_option"] < frame["first_option"] + 2:
                continue
            return self._split_off_options(level, -(-untried // (2 * workers)))
        return None

    def _split_off_options(self, level: int, count: int) -> AverageJob:
        frame = self.state.frames[level]
        frame["first_split_off"] -= count
        start = int(frame["first_split_off"])
        options = self.state.options[start : start + count]
        return AverageJob(
            rows=self.state.rows[frame["rows_at"] : frame["rows_at"] + frame["size"]].copy(),
            depth=int(frame["depth"]),
            beta=int(frame["beta"]),
            queries=options["query"][options["bound"] < frame["beta"]][::-1],
            origin=AverageOrigin(
                level=level,
                serial=int(frame["serial"]),
                first_option=start,
                branching=int(frame["branching"]),
                finishing=int(frame["finishing"]),
            ),
            spine_steps=int(self._registers["spine_steps"]),
        )

    def needs(self, job: AverageJob) -> bool:
        if job.origin is None or not self._is_on_stack(job.origin):
            return False
        return bool(self.state.frames[job.origin.level]["next_option"] <= job.origin.first_option)

    def merge(self, job: AverageJob, result: AverageOutcome) -> None:
        """The result bounds each of the job's queries, and its plan may be the frame's best."""
        if job.origin is None or job.queries is None or not self._is_on_stack(job.origin):
            return
        frame = self.state.frames[job.origin.level]
        options = self.state.options[frame["next_option"] : frame["end_option"]]
        searched = np.isin(options["query"], job.queries)
        options["bound"][searched] = np.maximum(options["bound"][searched], result.value)
        if result.plan is not None and result.value < frame["beta"]:
            self.state.plans[frame["plan_at"] : frame["plan_at"] + len(result.plan)] = result.plan
            frame["plan_length"] = len(result.plan)
            frame["best"] = result.value
            frame["beta"] = result.value

    def _is_on_stack(self, origin: AverageOrigin) -> bool:
        if origin.level > self._registers["top"]:
            return False
        return bool(self.state.frames[origin.level]["serial"] == origin.serial)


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
    longest_lemma = _BYTES_PER_NUMBER * (2 * rows + symmetries + parameters.most_spine_steps + 8)
    state = AverageState(
        registers=np.zeros(1, record_type(layout.AverageRegisters)),
        counters=np.zeros(1, record_type(layout.AverageCounters)),
        caller=np.zeros(1, record_type(layout.AverageFrame)),
        frames=np.empty(frames, record_type(layout.AverageFrame)),
        options=np.empty(stacked_options, record_type(layout.AverageOption)),
        blocks=np.empty(stacked_blocks, record_type(layout.AverageBlock)),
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
        tile=aligned_zeros(MOST_SIMD_ROWS * LANES, data.game.codes.dtype),
        lane_bounds=np.empty(LANES, np.uint16),
        lane_pairs=np.empty(LANES, np.uint16),
        lane_branching=np.empty(LANES, np.uint8),
        lane_finishing=np.empty(LANES, np.uint8),
        lane_gaps=np.empty(LANES, np.uint16),
        lemmas=np.empty(_LEMMA_BYTES + longest_lemma if is_proving else 0, np.uint8),
    )
    state.registers["top"] = NONE
    state.caller["end_block"] = 1
    state.caller["symmetry_count"] = symmetries
    state.symmetries[:symmetries] = np.arange(symmetries)
    return state
