"""The arrays of the depth search. A mask is a set of queries, 64 to a word."""

from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, int64, lean_kernel
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.trees.cache import Cache

NONE = -1
LABEL_BINS = 4
RECENT_CORES = 64
LOG_WORDS = 2**17
# The phases of a node. FITTED and FAILED become FITS and REFUTED once the finding is published.
FRESH, WANTS_GROUP, READY, CHOOSING, SPLIT, FITTED, FAILED, FITS, REFUTED = range(9)
# The kinds of lemma, and the words of one in the log before its children, its rows and its path.
COUNT, CASES, ORBITS = map(int64, range(3))
LEMMA_HEADER = 6


def _integers(names: str) -> np.dtype[Any]:
    return np.dtype([(name, np.int64) for name in names.split()], align=True)


# A node asks whether rows[at : at + count] fits in `depth`. It is trying `query`, and in it the block `code`.
# Its blocks are laid out from rows[top].
NODE = _integers(
    "phase at count top depth digest query code block blocks plan_at plan_end"
    " ranked symmetric counted children anchor lemma"
)
BLOCK = _integers("code at count hardness plan_at plan_end")
STATUS = _integers("level root forced logging logged grouped symmetric_depth work stamp")


class Board(NamedTuple):
    """A problem as the search sees it. Under `guess` it identifies the row; the last guess is not counted."""

    codes: Array
    responses: Array
    labels: Array
    planes: Array  # (rows, planes, words): each bit of a row's codes. Under `max`, plane 0 is FINISHED.
    everything: Array  # The mask of all queries.
    capacity: Array  # By depth: the most rows, of distinct labels, that any tree so shallow finishes.
    label_count: int
    finishing: bool
    guess: bool
    labelled: bool
    use_cache: bool
    use_cores: bool
    use_similar: bool
    use_counting: bool
    use_last_levels: bool
    use_ranking: bool


class Stack(NamedTuple):
    """One entry a level, except where noted."""

    status: Array  # One record.
    nodes: Array
    blocks: Array
    untried: Array  # The queries that might still work.
    whole: Array  # The queries that keep the node's core together.
    scores: Array
    children: Array  # The lemmas that the node's own will cite.
    rows: Array  # All the nodes' sets, one after another. The end is scratch.
    plan: Array
    spare: Array
    tally: Array  # By code, all zero between uses.
    marks: Array  # By code: when it was last seen, the row seen, and a query.
    recent: Array  # (depths, RECENT_CORES, words + 2): whole, anchor, lemma.
    recent_count: Array
    log: Array
    known: Array  # Names of lemmas that were logged lately.


class Work(NamedTuple):
    board: Board
    stack: Stack
    cache: Cache


def capacities(problem: Problem, depths: int) -> list[int]:
    """A query finishes at most so many rows and leaves at most so many blocks, each for a shallower tree."""
    width = int(problem.responses.max())
    finished = (
        int((problem.codes == FINISHED).sum(axis=1, dtype=np.int32).max()) if problem.goal == "max" else 0
    )
    capacity = [int(problem.goal != "max")]
    while len(capacity) < depths:
        capacity.append(min(problem.rows, finished + width * capacity[-1]))
    return capacity


def to_mask(chosen: Array) -> Array:
    padded = np.concatenate((chosen, np.zeros(-len(chosen) % 64, bool)))
    return np.packbits(padded, bitorder="little").view("<u8").astype(np.uint64)


def from_mask(mask: Array) -> Array:
    return np.flatnonzero(np.unpackbits(mask.astype("<u8").view(np.uint8), bitorder="little"))


def new_board(problem: Problem, depth: int, off: frozenset[str]) -> Board:
    finishing, everything = problem.goal == "max", to_mask(np.ones(problem.queries, bool))
    count = finishing + max(1, int(problem.responses.max()) - 1).bit_length()
    planes = np.empty((len(everything), count, problem.rows), np.uint64)
    _slice_codes(problem.codes, finishing, planes)
    label_count = int(problem.labels.max()) + 1
    return Board(
        problem.codes,
        problem.responses,
        problem.labels,
        np.ascontiguousarray(planes.transpose(2, 1, 0)),
        everything,
        np.array(capacities(problem, depth + 1)),
        label_count,
        finishing,
        problem.goal == "guess",
        label_count < problem.rows,
        *(name not in off for name in ("cache", "cores", "similar", "counting", "last-levels", "ranking")),
    )


def new_stack(board: Board) -> Stack:
    (queries, rows), words = board.codes.shape, len(board.everything)
    levels, codes = len(board.capacity) + 2, int(board.responses.max()) + 1
    return Stack(
        np.zeros(1, STATUS),
        np.zeros(levels, NODE),
        np.empty((levels, codes), BLOCK),
        np.empty((levels, words), np.uint64),
        np.empty((levels, words), np.uint64),
        np.empty((levels, queries), np.int64),
        np.empty((levels, queries), np.int64),
        np.empty((levels + 1) * rows, np.int32),
        np.empty(2 * rows + 2 * levels, np.int32),
        np.empty(2 * rows + 2 * levels + 2 * words + 2, np.int32),
        np.zeros(codes * LABEL_BINS, np.int32),
        np.zeros((2, codes, 3), np.int64),
        np.empty((levels, RECENT_CORES, words + 2), np.uint64),
        np.zeros(levels, np.int64),
        # A slice ends once LOG_WORDS are used, and one step adds no more than the rest.
        np.empty(LOG_WORDS + (LEMMA_HEADER + 4) * (queries + 1) + rows + 2 * levels, np.int64),
        np.zeros(2**16, np.int64),
    )


@lean_kernel
def _slice_codes(codes: Array, finishing: bool, planes: Array) -> None:
    """Fill `planes`: (words, planes, rows)."""
    for x in range(len(codes)):
        column, bit = codes[x], np.uint64(x & 63)
        for p in range(planes.shape[1]):
            plane, keep = planes[x >> 6, p], np.uint64(-1 if x & 63 else 0)
            shift = 62 if finishing and p == 0 else p - finishing  # Only FINISHED − 1 has a bit so high.
            for row in range(len(column)):
                plane[row] = plane[row] & keep | np.uint64((int64(column[row]) - 1) >> shift & 1) << bit
