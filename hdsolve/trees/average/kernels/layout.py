"""The arrays that the average search works on.

A set is a range of `Stack.ints` that lists its rows from the heaviest down. Its cost is the least sum of
weight × queries over the trees within its depth. A set of n rows never needs a depth above n, so depth n
stands for no cap.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array

MAX, GUESS, IDENTIFY = range(3)
NONE = -1
# The stages of a frame: its options are yet to be listed; they are the finishing queries, all queries or
# a job's own; or the witness has made them needless.
FRESH, FINISHERS, EVERY, GIVEN, HIDDEN = range(5)
# The techniques that can be switched off, as bits.
TECHNIQUES = ("cache", "lanes", "finishers", "shares", "guesses")
CACHE, LANE_SCAN, FINISHERS_FIRST, SHARES, THIN_GUESSES = (1 << bit for bit in range(len(TECHNIQUES)))


def _record(fields: str, **others: type) -> np.dtype[np.void]:
    return np.dtype([*((name, np.int64) for name in fields.split()), *others.items()], align=True)


# A set being searched. The search wants a cost below `beta`; it has `best`, and knows that it needs `least`.
# `floor` is the least bound of the options dismissed. With a `width`, only so many options are tried, and
# nothing is proved. No query leaves more than `branching` blocks of it or finishes over `finishing` rows.
FRAME = _record(
    "serial stage rows size depth width weight digest beta best least floor plan plan_length "
    "branching finishing levels symmetries symmetry_count used_count first_option next_option lent "
    "end_option query total first_block end_block block round sorted block_plans end"
)
# A query worth trying, a lower bound on what it costs, and its place in the order.
OPTION = _record("query bound", key=np.float64)
# A block of the query being tried, and a lower bound on its cost: the cost itself once it has a plan.
BLOCK = _record("code start size weight digest value plan_length round")
REGISTERS = _record("top serial stamp work scans tries logged")


class Board(NamedTuple):
    """What every worker reads and none changes."""

    goal: int
    labelled: bool
    techniques: int
    branching: int  # No query leaves more blocks of the table,
    finishing: int  # or finishes more rows.
    never: int  # More than any tree costs.
    codes: Array  # (queries, rows)
    lanes: Array  # The same by row, flat, each row padded to `stride` with a query that tells nothing.
    stride: int
    weights: Array
    salts: Array  # A set's digest is the sum over its rows.
    labels: Array
    finisher_start: Array  # Row f is finished by finishers[finisher_start[f] : finisher_start[f + 1]].
    finishers: Array
    row_images: Array  # (symmetries, rows)
    query_images: Array  # (symmetries, queries)
    witness: Array  # For each row of the HD witness, its k; 0 for the others.


class Stack(NamedTuple):
    """One worker's search, which can stop after any step and go on later."""

    registers: Array
    frames: Array
    options: Array
    blocks: Array
    ints: Array
    by_code: Array  # Scratch, all zero between steps.
    marks: Array  # Scratch for rows, queries and labels: an entry counts while it holds the current stamp.
    queue: Array
    tile: Array
    narrow: Array
    wide: Array
    log: Array  # Lines of proof; empty if none is wanted.
