"""The kernels' memory, and running one job on it."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, record_type
from hdsolve.model.limits import MAX_PLAN_QUERIES
from hdsolve.model.partition import new_partition
from hdsolve.runtime.pieces import current_store
from hdsolve.runtime.proof import encode_step
from hdsolve.trees.uncertain.kernels import layout
from hdsolve.trees.uncertain.kernels.layout import NONE, UNCAPPED, WORD_BITS
from hdsolve.trees.uncertain.kernels.records import NEEDED, mark_needed, rehash
from hdsolve.trees.uncertain.kernels.search import advance
from hdsolve.trees.uncertain.parameters import UncertainStatistics
from hdsolve.trees.uncertain.states import ChanceNode, WeighedProblem, bit_words, word_count

_FIRST_LEVELS = 8
_FIRST_SLOTS = 2**10
_FIRST_WORDS = 2**14
_KEY_WORDS_PER_CHUNK = 2**17
# A lemma has at most so many characters besides its rows and asked queries.
_LEMMA_CHARACTERS = 42
_COUNTERS = (
    "work",
    "nodes",
    "tries",
    "cache_hits",
    "toll_bounds",
    "equal_splits",
    "shares_asked",
    "heavy_blocks",
)


class UncertainMemoryFullError(Exception):
    """The cache and the stack have taken all the memory that they may."""


class UncertainJob(NamedTuple):
    """Search a state for a cost below `target`. Its first query is `first` if given, and none of `excluded`."""

    node: ChanceNode
    target: int
    first: int | None = None
    excluded: Collection[int] = ()


class UncertainEngine:
    """One cache, and a search on it. With a `beam_width`, states below a job's root try only so many options."""

    def __init__(self, weighed: WeighedProblem, memory: int, beam_width: int = 0) -> None:
        self.beam_width = beam_width
        self._weighed = weighed
        self._memory = memory
        problem = weighed.problem
        self._key_words = 1 + word_count(problem.rows) + word_count(problem.queries)
        self._state = layout.UncertainState(
            data=weighed.data._replace(keeps_proof=weighed.data.keeps_proof and not beam_width),
            stack=self._new_stack(_FIRST_LEVELS),
            cache=layout.UncertainCache(
                words=np.empty(_FIRST_WORDS, np.int64), slots=np.full(_FIRST_SLOTS, NONE, np.int64)
            ),
            scratch=self._new_scratch(),
            totals=np.zeros(1, record_type(layout.UncertainTotals)),
        )
        self._totals = self._state.totals[0]
        self._totals["beam_width"] = beam_width
        if self._state.data.keeps_proof:
            current_store().expect(self)

    @property
    def unstored_text_bytes(self) -> int:
        """The cache is the proof, and any of its records may become a lemma."""
        problem = self._weighed.problem
        most_records = int(self._totals["used_words"]) // (layout.KEY + self._key_words)
        characters = len(f"{max(problem.rows, problem.queries)},")
        return _LEMMA_CHARACTERS * most_records + characters * int(self._totals["listed"])

    def _new_stack(self, levels: int) -> layout.UncertainStack:
        problem = self._weighed.problem
        most_blocks = int(problem.responses.max())
        all_blocks = int(problem.responses.sum()) + problem.rows
        return layout.UncertainStack(
            frames=np.zeros(levels, record_type(layout.UncertainFrame)),
            keys=np.empty((levels, self._key_words), np.int64),
            rows=np.empty((levels, problem.rows * problem.widest_cell), np.int64),
            weights=np.empty((levels, problem.rows * problem.widest_cell), np.int64),
            blocks=np.empty((levels, most_blocks), record_type(layout.UncertainBlock)),
            options=np.empty((levels, problem.queries_and_guesses), np.int64),
            useful_costs=np.empty((levels, problem.queries_and_guesses), np.int64),
            children=np.empty((levels, most_blocks), np.int64),
            cited=np.empty((levels, all_blocks), np.int64),
        )

    def _new_scratch(self) -> layout.UncertainScratch:
        problem = self._weighed.problem
        codes = int(problem.responses.max()) + 1
        return layout.UncertainScratch(
            partition=new_partition(0, codes),
            key=np.empty(self._key_words, np.int64),
            weight_of_row=np.empty(problem.rows, np.int64),
            weight_of_group=np.full(problem.rows, NONE, np.int64),
            groups_met=np.empty(problem.rows, np.int64),
            is_in_block=np.zeros(problem.rows, bool),
            leaves=np.empty(problem.rows, np.int64),
            merged=np.empty(problem.rows, np.int64),
            scores=np.empty(problem.queries_and_guesses, np.float64),
            block_members=np.zeros(codes, np.int64),
            block_sizes=np.zeros(codes, np.int64),
            block_masses=np.zeros(codes, np.float64),
            codes_met=np.empty(codes, np.int64),
            splits=np.empty((problem.queries, min(codes, WORD_BITS + 1)), np.int64),
            split_slots=np.empty(2 << problem.queries.bit_length(), np.int64),
            is_excluded=np.zeros(problem.queries_and_guesses, bool),
        )

    @property
    def work(self) -> int:
        return int(self._totals["work"])

    @property
    def statistics(self) -> UncertainStatistics:
        return UncertainStatistics(**{name: int(self._totals[name]) for name in _COUNTERS})

    def start(self, job: UncertainJob) -> None:
        """Drop the current job for another. Its state must not be done, and must have some depth left."""
        problem = self._weighed.problem
        node = job.node
        stack = self._state.stack
        weights = self._weighed.rounded_weights(node)
        stack.rows[0, : len(weights)] = node.rows
        stack.weights[0, : len(weights)] = weights
        flags = np.zeros(WORD_BITS * (self._key_words - 1), bool)
        flags[node.rows] = True
        flags[WORD_BITS * word_count(problem.rows) + np.array(node.asked, np.int64)] = True
        stack.keys[1, 0] = node.depth
        stack.keys[1, 1:] = bit_words(flags)
        root = stack.frames[1]
        root["start"] = 0
        root["stop"] = len(weights)
        root["weight"] = weights.sum()
        root["best"] = min(job.target, self._state.data.infinity)
        root["best_query"] = NONE
        root["options"] = NONE
        self._state.scratch.is_excluded[:] = False
        self._state.scratch.is_excluded[list(job.excluded)] = True
        self._totals["first"] = NONE if job.first is None else job.first
        self._totals["level"] = 1

    def advance(self, work: int) -> int | None:
        """Run one slice, and return the job's record if it has finished."""
        status = advance(self._state, work)
        while status == layout.NEEDS_ROOM:
            self._grow()
            status = advance(self._state, work)
        return int(self._state.stack.blocks[0, 0]["record"]) if status == layout.DONE else None

    def _grow(self) -> None:
        """Double whichever is full."""
        stack = self._state.stack
        words, slots = self._state.cache
        stack_bytes = sum(array.nbytes for array in stack)
        spare_bytes = self._memory - stack_bytes - words.nbytes - slots.nbytes
        if self._totals["level"] + 1 >= len(stack.frames):
            _require_room(stack_bytes, spare_bytes)
            taller = self._new_stack(2 * len(stack.frames))
            for old, new in zip(stack, taller, strict=True):
                new[: len(old)] = old
            self._state = self._state._replace(stack=taller)
        elif 2 * self._totals["records"] >= len(slots):
            _require_room(slots.nbytes, spare_bytes)
            cache = layout.UncertainCache(words=words, slots=np.full(2 * len(slots), NONE, np.int64))
            rehash(slots, cache, self._key_words)
            self._state = self._state._replace(cache=cache)
        else:
            _require_room(words.nbytes // 8, spare_bytes)
            longer = np.empty(len(words) + min(len(words), spare_bytes // words.itemsize), np.int64)
            longer[: len(words)] = words
            self._state = self._state._replace(cache=layout.UncertainCache(words=longer, slots=slots))

    def value(self, record: int) -> int:
        return int(self._state.cache.words[record + layout.VALUE])

    def query(self, record: int) -> int | None:
        """The first query of a record's plan, if it has one."""
        query = int(self._state.cache.words[record + layout.QUERY])
        return None if query == NONE else query

    def best_plan(self) -> Array | None:
        """The best plan that the latest job has found, finished or not, unless it is past the limit on plans."""
        words = self._state.cache.words
        root = self._state.stack.frames[1]
        if root["best_query"] == NONE:
            return None
        children = self._state.stack.children[1, : root["best_children"]]
        if 1 + words[children + layout.PLAN_SIZE].sum() > MAX_PLAN_QUERIES:
            return None
        plan = [root["best_query"]]
        waiting = children[::-1].tolist()
        while waiting:
            record = waiting.pop()
            plan.append(words[record + layout.QUERY])
            start = record + layout.KEY + self._key_words
            waiting += words[start : start + words[record + layout.CHILDREN]][::-1].tolist()
        return np.array(plan, np.int32)

    def lemmas(self, roots: Collection[int]) -> Iterator[bytes]:
        """The lemmas that the records of some jobs rest on, and no others."""
        if not roots:
            return
        words = self._state.cache.words
        marks = np.zeros(max(roots) + 1, np.uint8)
        marks[list(roots)] = NEEDED
        mark_needed(words, self._key_words, marks)
        marks[list(roots)] = 0
        records = np.flatnonzero(marks == NEEDED)
        chunk = 1 + _KEY_WORDS_PER_CHUNK // self._key_words
        for start in range(0, len(records), chunk):
            yield self._encoded(records[start : start + chunk])

    def _encoded(self, records: Array) -> bytes:
        words = self._state.cache.words
        keys = words[records[:, None] + layout.KEY + np.arange(self._key_words)]
        first_asked = 1 + self._state.data.row_words
        lemmas = zip(
            words[records + layout.VALUE].tolist(),
            keys[:, 0].tolist(),
            _members(keys[:, 1:first_asked]),
            _members(keys[:, first_asked:]),
            strict=True,
        )
        return b"".join(encode_lemma(*lemma) for lemma in lemmas)

    def saved_cache(self) -> list[bytes]:
        words, slots = self._state.cache
        return [
            words[: self._totals["used_words"]].tobytes(),
            slots.tobytes(),
            self._totals["listed"].tobytes(),
        ]

    def restore_cache(self, chunks: Iterable[bytes]) -> None:
        """Take the place of an empty cache with what `saved_cache` gave, if there is any."""
        arrays = [np.frombuffer(chunk, np.int64) for chunk in chunks]
        if not arrays:
            return
        words, slots, (listed,) = arrays
        self._totals["listed"] = listed
        self._totals["used_words"] = len(words)
        self._totals["records"] = np.count_nonzero(slots != NONE)
        cache = layout.UncertainCache(
            words=np.append(words, np.empty(_FIRST_WORDS, np.int64)), slots=slots.copy()
        )
        self._state = self._state._replace(cache=cache)


def encode_lemma(value: object, depth: int, rows: object, asked: object) -> bytes:
    return encode_step("spends", value, None if depth == UNCAPPED else depth, rows, asked)


def _members(words: Array) -> list[list[int]]:
    """The set bits of each line of words."""
    flags = np.unpackbits(words.astype("<i8").view(np.uint8), axis=1, bitorder="little")
    members = flags.nonzero()[1].tolist()
    ends = np.cumsum(flags.sum(axis=1)).tolist()
    return [members[start:stop] for start, stop in zip([0, *ends], ends, strict=False)]


def _require_room(needed_bytes: int, spare_bytes: int) -> None:
    if needed_bytes > spare_bytes:
        raise UncertainMemoryFullError
