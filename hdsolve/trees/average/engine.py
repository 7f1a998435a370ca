"""One worker's average search: jobs go in, and the kernel runs in slices."""

from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve._jit.simd import LANES
from hdsolve.trees.average.board import aligned
from hdsolve.trees.average.kernels import layout
from hdsolve.trees.average.kernels.layout import NONE, Board, Stack
from hdsolve.trees.average.kernels.options import LANE_ROWS
from hdsolve.trees.average.kernels.search import DONE, OUT_OF_ROOM, advance
from hdsolve.trees.cache import Cache

SLICE_WORK = 4_000_000  # A unit of work is about one cycle.
_LOG_BYTES = 2**20
_MAX_INTS, _MAX_OPTIONS, _MAX_BLOCKS = 2**27, 2**24, 2**22
_LEAST_LENT_ROWS = 8


class StackFullError(Exception):
    """The path from the root has outgrown the memory set aside for it."""


class Job(NamedTuple):
    """Find a tree for `rows`, heaviest first, that is within `depth` and costs less than `beta`.

    It must start with one of `queries`, if they are given. With a `width`, the search is a heuristic.
    A lent job knows its lender: a frame's level and serial number, and where its options start.
    """

    rows: Array
    depth: int
    beta: int
    width: int = 0
    queries: Array | None = None
    shape: tuple[int, int] | None = None
    lender: tuple[int, int, int] = (0, 0, 0)


class Answer(NamedTuple):
    """The least cost and its plan; or, without a plan, a lower bound that reaches the job's beta."""

    value: int
    plan: Array | None


class AverageEngine:
    """A search that a crew can run. With `logging`, it writes a lemma for every bound that it keeps."""

    def __init__(self, board: Board, logging: bool, cache: Cache) -> None:
        # Arrays may arrive read-only from a cluster, and Numba would compile the search anew for those.
        parts: list[Any] = [
            np.require(p, None, ["A", "W"]) if isinstance(p, np.ndarray) else p for p in board
        ]
        board = Board(*parts)
        self._board, self._cache = board, cache
        queries, rows = board.codes.shape
        symmetries, levels, codes = len(board.row_images), rows + 3, board.branching + 1
        self._stack = Stack(
            registers=np.zeros(1, layout.REGISTERS),
            frames=np.empty(levels, layout.FRAME),
            options=np.empty(min(levels * (queries + rows), _MAX_OPTIONS + queries + rows), layout.OPTION),
            blocks=np.empty(min(levels * codes, _MAX_BLOCKS + codes), layout.BLOCK),
            ints=np.empty(min(levels * (7 * rows + symmetries + 1), _MAX_INTS + 7 * rows), np.int32),
            by_code=np.zeros(codes, np.int64),
            marks=np.zeros(queries + rows, np.int64),
            queue=np.empty(queries + rows + 1, np.int32),
            tile=aligned(LANE_ROWS * LANES, board.codes.dtype),
            narrow=np.empty(2 * LANES, np.uint8),
            wide=np.empty(2 * LANES, np.uint16),
            log=np.empty(_LOG_BYTES + 24 * (rows + symmetries + 4) if logging else 0, np.uint8),
        )
        self._registers = self._stack.registers[0]

    @property
    def counters(self) -> dict[str, int]:
        """The work done, the sets scanned and the queries tried."""
        return {name: int(self._registers[name]) for name in ("work", "scans", "tries")}

    @property
    def work(self) -> int:
        return int(self._registers["work"])

    def start(self, job: Job) -> None:
        board, stack, size = self._board, self._stack, len(job.rows)
        given, symmetries = job.queries is not None, len(board.row_images)
        options = 0 if job.queries is None else len(job.queries)
        branching, finishing = job.shape or (board.branching, board.finishing)
        self._registers["top"] = 0
        self._registers["serial"] += 1
        fields = dict.fromkeys(layout.FRAME.names or (), 0) | {
            "serial": self._registers["serial"],
            "stage": layout.GIVEN if given else layout.FRESH,
            "size": size,
            "depth": min(job.depth, size + given),  # A given query may be of no use.
            "width": job.width,
            "weight": board.weights[job.rows].sum(),
            "digest": board.salts[job.rows].sum(),
            "beta": min(job.beta, board.never),
            "best": board.never,
            "floor": board.never,
            "plan": size,
            "plan_length": NONE,
            "branching": branching,
            "finishing": finishing,
            "levels": 3 * size + 1,
            "sorted": 4 * size + 1,
            "block_plans": 5 * size + 1,
            "symmetries": 7 * size + 1,
            "symmetry_count": symmetries,
            "end": 7 * size + 1 + symmetries,
            "lent": options,
            "end_option": options,
            "query": NONE,
        }
        stack.frames[0] = tuple(fields.values())
        stack.ints[:size] = job.rows
        stack.ints[7 * size + 1 : fields["end"]] = np.arange(symmetries)
        if given:
            listed = stack.options[:options]
            listed["query"], listed["bound"], listed["key"] = job.queries, 0, np.arange(options)

    def advance(self) -> bool:
        status = advance(self._board, self._stack, self._cache, self.work + SLICE_WORK, _LOG_BYTES)
        if status == OUT_OF_ROOM:
            raise StackFullError
        return status == DONE

    def result(self) -> Answer:
        return Answer(int(self._stack.frames[0]["floor"]), self.best_plan())

    def best_plan(self) -> Array | None:
        """The best plan for the job so far."""
        frame = self._stack.frames[0]
        if frame["plan_length"] == NONE:
            return None
        return self._stack.ints[frame["plan"] : frame["plan"] + frame["plan_length"]].copy()

    def take_lemmas(self) -> bytes:
        lines = self._stack.log[: self._registers["logged"]].tobytes()
        self._registers["logged"] = 0
        return lines

    def lend(self, workers: int) -> Job | None:
        """The last options of the largest set whose first option has been tried, and so has set its beta."""
        for level, frame in enumerate(self._stack.frames[: self._registers["top"] + 1]):
            if frame["size"] < _LEAST_LENT_ROWS:
                break
            tried, end = int(frame["next_option"]), int(frame["lent"])
            if end <= tried or frame["width"] or frame["stage"] == layout.FINISHERS:
                continue
            if level and tried < frame["first_option"] + 2:
                continue
            start = frame["lent"] = end - -(-(end - tried) // (2 * workers))
            listed = self._stack.options[start:end]
            rows = self._stack.ints[frame["rows"] : frame["rows"] + frame["size"]].copy()
            return Job(
                rows,
                int(frame["depth"]),
                int(frame["beta"]),
                queries=listed["query"][listed["bound"] < frame["beta"]][::-1],
                shape=(int(frame["branching"]), int(frame["finishing"])),
                lender=(level, int(frame["serial"]), start),
            )
        return None

    def _lender(self, job: Job) -> Any:
        level, serial, _ = job.lender
        frame = self._stack.frames[level]
        return frame if level <= self._registers["top"] and frame["serial"] == serial else None

    def needs(self, job: Job) -> bool:
        frame = self._lender(job)
        return frame is not None and bool(frame["next_option"] <= job.lender[2])

    def settle(self, job: Job, result: Answer) -> None:
        if (frame := self._lender(job)) is None or job.queries is None:
            return
        listed = self._stack.options[frame["next_option"] : frame["end_option"]]
        priced = np.isin(listed["query"], job.queries)
        listed["bound"][priced] = np.maximum(listed["bound"][priced], result.value)
        if result.plan is not None and result.value < frame["beta"]:
            self._stack.ints[frame["plan"] : frame["plan"] + len(result.plan)] = result.plan
            frame["plan_length"], frame["best"], frame["beta"] = len(result.plan), result.value, result.value
