"""The arrays that the search's kernels work on.

A node asks: is there a set S, and a k in [a, b], with |S| > U·k, such that every query has a block that leaves at
most k rows of S outside? A move narrows the question. Rows that the path treats alike form a class, and the classes
are the columns of the node's LP. Arrays with a leading level axis hold one node for each level of the path.

That is for equal costs. `target` says what k means otherwise.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, record_type
from hdsolve.haystack.search.layout import BlockLayout

# The kinds of move. Checkpoints hold these numbers.
START = 0  # The root, which narrows nothing.
ASSUME = 1  # This query's block leaves at most k rows outside.
UPTO = 2  # k is at most this.
ABOVE = 3  # k is more than this.
WITH = 4  # This row is in S.
WITHOUT = 5  # This row is not in S.
CASES = 6  # Every block of this query is refuted, and so is the node.

# The first columns of every LP.
OUT = 0  # The rows that are forced out.
IN = 1  # The rows that are forced in.
GROWTH = 2  # The column for k − a.
FIRST_CLASS = 3

# Branching sorts the rows by weight into this many buckets.
GRADES = 32
# It counts the colliding pairs among so many rows.
PAIRED_ROWS = 16

_VECTOR = 8  # Floats.
_BYTE_VECTOR = 32
_INVERSE_CELLS = 2**23
_TEXT_BYTES = 2**20


class StackedMove:
    level: int  # The level of the node that it makes.
    kind: int
    subject: int  # The query, the value of k or the row, as the kind has it.
    block: int  # For ASSUME only.


class NodeFrame:
    constraints: int  # One for each ASSUME on the path.
    columns: int
    low: int  # a, the least k that is not refuted.
    high: int  # b, the largest.
    forced_in: int  # The number of rows in the class IN.
    work_before: int  # The work that the slice had done when the node was made.


class MultiplierTotals:
    scale: int  # M.
    total: int  # Σλ.


class DescentCounters:
    pending: int  # The height of `DescentStack.pending`.
    written: int  # The bytes of proof so far.
    witness_size: int  # When a node holds a witness, it is so many rows of `BranchingArrays.support`.
    work: int  # In units of about a nanosecond, so that a turn's length does not depend on the clock.
    nodes: int
    branchings: int
    unviolated_nodes: int  # Those at which the LP's solution violated no query.
    all_k_solves: int
    dropped_siblings: int
    shortlisted_queries: int


STACKED_MOVE = record_type(StackedMove)
_NODE_FRAME = record_type(NodeFrame)
_MULTIPLIER_TOTALS = record_type(MultiplierTotals)
_DESCENT_COUNTERS = record_type(DescentCounters)


class NodeArrays(NamedTuple):
    frames: Array  # A NodeFrame for each level.
    classes: Array  # (level, row): the row's class.
    width: Array  # (level, column): the column's upper bound, which for a class is its number of free rows.
    forced: Array  # (level, constraint): how many of the rows forced in it removes.
    queries: Array  # Each constraint's query. Like `matrix`, it is shared along the path.
    matrix: Array  # (constraint, column): 1 if it removes the class.
    slopes: Array  # For each constraint, how fast its capacity grows with k. The column GROWTH holds these, negated.
    order: Array  # (level, place): the rows, sorted by their code at the query that the node branches on.
    ends: Array  # (level, code): where the code ends in `order`.
    kept_rows: Array  # The rows that the newest constraint keeps.
    kept_counts: Array  # How many of those each class has.
    heirs: Array  # The class that each class's kept rows move to.


class NodeSimplex(NamedTuple):
    inverse: Array  # (level, constraint, constraint): of the basis. Its rows are `padded` with zeros.
    determinant: Array  # (level,): of the basis.
    basis: Array  # (level, constraint): a column, or −1 − i for the slack of constraint i.
    price: Array  # (level, column): the reduced cost, negated.
    side: Array  # (level, column): +1 at 0, −1 at its width, 0 in the basis.
    duals: Array  # (level, constraint).
    at_width: Array  # A column's width if it stands there, and otherwise 0.
    rest: Array  # The right-hand side less the columns at their width.
    values: Array  # Of the basis.
    pivot_row: Array
    pivot_column: Array
    candidates: Array  # The columns and slacks that may enter.
    ratios: Array  # The dual step at which each candidate would enter.
    reach: Array  # The same for every column, before the candidates are picked.
    barriers: Array  # The reach of the columns that no step can pass.
    barrier_bits: Array  # The same memory, as integers.
    factors: Array  # The entries of the leaving row of the inverse that are not 0.
    factor_places: Array  # The constraint of each.
    entering_column: Array
    counters: Array  # The same array as `DescentStack.counters`.


class WholeMultipliers(NamedTuple):
    """The duals as whole numbers."""

    values: Array  # λ of each constraint.
    totals: Array  # One MultiplierTotals.
    load: Array  # ℓ of each class.
    gain: Array  # See `multipliers.remainder`.


class BranchingArrays(NamedTuple):
    share: Array  # The LP's s_f for a row of each class.
    weight: Array  # How much a row of each class matters in the choice of a query.
    grade: Array  # Each class's bucket, the heaviest first.
    buckets: Array  # Where each grade goes in `heavy`.
    heavy: Array  # Rows by falling weight.
    heavy_weight: Array
    support: Array  # The rows whose share is not 0.
    support_share: Array
    ban_words: Array  # See `layout.pack_bans`.
    paired: Array  # (row, query): `layout.tag_row` of the heaviest rows.
    company: Array  # For each query, the weight of the heavier rows that share one row's block.
    collisions: Array  # For each query, the weight of the pairs of heavy rows that share a block.
    shortlist: Array  # The queries to score.
    mass: Array  # By code: the weight of one query's rows. It is all 0 between queries.


class DescentStack(NamedTuple):
    path: Array  # The StackedMove that made each level.
    pending: Array  # The StackedMoves to refute, the next on top.
    block_weights: Array  # Of the blocks that are being stacked.
    dropped_blocks: Array  # Those that a sibling's multipliers have just refuted.
    text: Array  # The proof. It is empty if none is wanted.
    counters: Array  # One DescentCounters.


class DescentSwitches(NamedTuple):
    """The switches of `HaystackParameters` that kernels read."""

    all_k: bool
    siblings: bool
    shortlist: bool


class DescentWorkspace(NamedTuple):
    nodes: NodeArrays
    simplex: NodeSimplex
    multipliers: WholeMultipliers
    branching: BranchingArrays
    stack: DescentStack


@inner_kernel
def padded(length: int) -> int:
    """Rounded up to whole vectors. A short loop that ends in single steps spends most of its time on them."""
    return (length + _VECTOR - 1) & -_VECTOR


def new_workspace(layout: BlockLayout, path_length: int, most_levels: int, proving: bool) -> DescentWorkspace:
    """Room to search up to `most_levels` below a path of this length; fewer if the path is very long."""
    queries, rows = layout.codes.shape
    levels = max(2, min(most_levels, _INVERSE_CELLS // max(1, path_length + most_levels) ** 2))
    constraints = path_length + levels + 1 + _VECTOR
    columns = rows + FIRST_CLASS + _VECTOR
    codes = int(layout.responses.max()) + 2
    text_bytes = _TEXT_BYTES + 2048 * (constraints + codes) if proving else 0
    counters = np.zeros(1, _DESCENT_COUNTERS)
    lanes = -(-queries // _BYTE_VECTOR) * _BYTE_VECTOR
    barriers = np.empty(columns)
    return DescentWorkspace(
        nodes=NodeArrays(
            frames=np.empty(levels, _NODE_FRAME),
            classes=np.empty((levels, rows), np.int32),
            width=np.empty((levels, columns), np.int32),
            forced=np.empty((levels, constraints), np.int64),
            queries=np.empty(constraints, np.int64),
            matrix=np.empty((constraints, columns), np.int8),
            slopes=np.empty(constraints),
            order=np.empty((levels, layout.most_places), np.int32),
            ends=np.empty((levels, codes), np.int32),
            kept_rows=np.empty(rows, np.int32),
            kept_counts=np.empty(columns, np.int32),
            heirs=np.empty(columns, np.int32),
        ),
        simplex=NodeSimplex(
            inverse=np.empty((levels, constraints, constraints)),
            determinant=np.empty(levels),
            basis=np.empty((levels, constraints), np.int64),
            price=np.empty((levels, columns)),
            side=np.empty((levels, columns)),
            duals=np.empty((levels, constraints)),
            at_width=np.empty(columns, np.int32),
            rest=np.zeros(constraints),
            values=np.empty(constraints),
            pivot_row=np.empty(columns),
            pivot_column=np.empty(constraints),
            candidates=np.empty(columns + constraints, np.int64),
            ratios=np.empty(columns + constraints),
            reach=np.empty(columns),
            barriers=barriers,
            barrier_bits=barriers.view(np.int64),
            factors=np.empty(constraints),
            factor_places=np.zeros(constraints, np.int64),
            entering_column=np.zeros(constraints),
            counters=counters,
        ),
        multipliers=WholeMultipliers(
            values=np.empty(constraints, np.int64),
            totals=np.empty(1, _MULTIPLIER_TOTALS),
            load=np.empty(columns, np.int64),
            gain=np.empty(columns, np.int64),
        ),
        branching=BranchingArrays(
            share=np.empty(columns),
            weight=np.empty(columns),
            grade=np.empty(columns, np.int32),
            buckets=np.empty(GRADES + 1, np.int32),
            heavy=np.empty(rows, np.int32),
            heavy_weight=np.empty(rows),
            support=np.empty(rows, np.int32),
            support_share=np.empty(rows),
            ban_words=np.empty(queries, np.uint32),
            paired=np.empty((PAIRED_ROWS, lanes), np.uint8),
            company=np.empty(lanes, np.uint8),
            collisions=np.empty(lanes, np.uint16),
            shortlist=np.empty(queries + 1, np.int64),
            mass=np.zeros(codes + layout.set_masks.shape[1]),
        ),
        stack=DescentStack(
            path=np.empty(levels, STACKED_MOVE),
            pending=np.empty(levels * (codes + 2), STACKED_MOVE),
            block_weights=np.empty(codes),
            dropped_blocks=np.empty(codes, np.int32),
            text=np.empty(text_bytes, np.uint8),
            counters=counters,
        ),
    )
