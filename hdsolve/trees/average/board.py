"""From a task to the arrays that the average search reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve._jit.simd import LANES
from hdsolve.model.problem import Problem
from hdsolve.model.rules import GOALS
from hdsolve.runtime.proof import encode_step
from hdsolve.symmetry import Group
from hdsolve.trees.average.kernels.layout import FINISHERS_FIRST, TECHNIQUES, Board
from hdsolve.trees.average.kernels.setup import fill_lanes, list_finishers

MAX_COST = 2**60
_MAX_OPENINGS = 24
_MAX_ELEMENTS = 200
_MAX_IMAGES = 2**23
_FEW_FINISHERS = 2  # A row, on average.


class Symmetries(NamedTuple):
    """Elements of a group, and the steps that declare them in that order."""

    rows: Array
    queries: Array
    steps: bytes


def list_symmetries(group: Group, first: int | None, declare: bool) -> Symmetries:
    """The generators, then the elements that fix each first query: those are what fix most symmetric sets."""
    rows, queries = list(group.rows), list(group.queries)
    words: list[list[int]] = []
    room = _MAX_IMAGES // (group.rows.shape[1] + group.queries.shape[1])
    openings = [first] if first is not None else np.unique(group.query_orbits)[:_MAX_OPENINGS].tolist()
    for query in openings if group else ():
        fixing, start = group.fix_query(query), len(rows)
        seen = {group.base.tobytes(), *(images[group.base].tobytes() for images in fixing.rows)}
        rows += list(fixing.rows)
        queries += list(fixing.queries)
        words += fixing.product_words(range(len(group)))
        at = start
        while at < len(rows) < min(room, start + _MAX_ELEMENTS):
            for g, images in enumerate(fixing.rows[:, rows[at][group.base]]):
                if images.tobytes() not in seen:
                    seen.add(images.tobytes())
                    rows.append(fixing.rows[g].take(rows[at]))
                    queries.append(fixing.queries[g].take(queries[at]))
                    words.append([2 * at, 2 * (start + g)])
            at += 1
    steps = [
        encode_step("symmetry", *pair) for pair in zip(group.rows, group.queries, strict=True) if declare
    ]
    steps += [encode_step("product", word) for word in words if declare]
    return Symmetries(
        np.array(rows, np.int32) if rows else group.rows,
        np.array(queries, np.int32) if queries else group.queries,
        b"".join(steps),
    )


def aligned(count: int, dtype: np.dtype[np.generic]) -> Array:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    spare = np.empty(count + LANES, dtype)
    start = -spare.ctypes.data % LANES // spare.itemsize
    return spare[start : start + count]


def new_board(problem: Problem, off: frozenset[str]) -> Board:
    """A board with the uniform prior, no symmetry and no witness."""
    stride = -(-problem.queries // LANES) * LANES
    lanes = aligned(problem.rows * stride, problem.codes.dtype)
    start, finished = np.zeros(problem.rows + 1, np.int64), np.zeros(stride, np.int64)
    fill_lanes(problem.codes, lanes, stride, start, finished)
    techniques = sum(1 << bit for bit, name in enumerate(TECHNIQUES) if name not in off)
    if problem.goal != "max" or start.sum() > _FEW_FINISHERS * problem.rows:
        techniques &= ~FINISHERS_FIRST
        start = np.minimum(start, 1)
    start = np.cumsum(start)
    finishers = np.empty(start[-1], np.int32)
    list_finishers(lanes, stride, start, finishers)
    nothing = np.empty((0, 0), np.int32)
    return Board(
        goal=GOALS.index(problem.goal),
        labelled=bool(problem.labels.max() + 1 < problem.rows),
        techniques=techniques,
        branching=max(1, int(problem.responses.max())),
        finishing=max(1, int(finished.max())),
        never=problem.rows * (problem.rows + 1) + 1,
        codes=problem.codes,
        lanes=lanes,
        stride=stride,
        weights=np.ones(problem.rows, np.int64),
        salts=np.random.default_rng(0).integers(2**63, size=problem.rows),
        labels=problem.labels,
        finisher_start=start,
        finishers=finishers,
        row_images=nothing,
        query_images=nothing,
        witness=np.zeros(problem.rows, np.int64),
    )


def weight_scale(weights: Sequence[int]) -> int:
    """What weights must be divided by for every cost to fit a machine word."""
    return sum(weights) * (len(weights) + 1) // MAX_COST + 1


def weighted(board: Board, weights: Sequence[int]) -> Board:
    """The board with other weights, rounded down to multiples of their `weight_scale`."""
    scale = weight_scale(weights)
    rounded = [weight // scale for weight in weights]
    return board._replace(weights=np.array(rounded, np.int64), never=sum(rounded) * (len(rounded) + 1) + 1)
