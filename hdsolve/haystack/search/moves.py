"""What a move does to a node. Every move keeps the parent's basis dual feasible, so the simplex starts warm."""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.haystack.search.arrays import (
    ABOVE,
    ASSUME,
    FIRST_CLASS,
    GROWTH,
    IN,
    OUT,
    UPTO,
    WITH,
    WITHOUT,
    NodeArrays,
    NodeFrame,
    NodeSimplex,
    StackedMove,
    padded,
)
from hdsolve.haystack.search.layout import BlockLayout, block_range, blocks_of_cell
from hdsolve.haystack.search.target import TargetBound, slope

_PERTURBATION = 1e-10


@inner_kernel
def open_root(nodes: NodeArrays, lp: NodeSimplex, target: TargetBound) -> None:
    """Make level 0 the node with no constraint: all rows are in one class, and the LP takes all of it."""
    rows = nodes.classes.shape[1]
    for row in range(rows):
        nodes.classes[0, row] = FIRST_CLASS
    for column in range(FIRST_CLASS):
        nodes.width[0, column] = 0
        lp.price[0, column] = 0.0
        lp.side[0, column] = 1.0
    lp.price[0, GROWTH] = target.p / target.q
    nodes.width[0, FIRST_CLASS] = rows
    lp.price[0, FIRST_CLASS] = -1.0
    lp.side[0, FIRST_CLASS] = -1.0
    lp.determinant[0] = 1.0
    frame: NodeFrame = nodes.frames[0]
    frame.constraints = 0
    frame.columns = FIRST_CLASS + 1
    frame.forced_in = 0
    frame.work_before = 0


@inner_kernel
def inherit(nodes: NodeArrays, lp: NodeSimplex, level: int) -> None:
    """Start a node as a copy of its parent. Its rows' classes follow only if it survives."""
    parent = level - 1
    nodes.frames[level] = nodes.frames[parent]
    constraints = nodes.frames[level].constraints
    width = nodes.width[level]
    price = lp.price[level]
    side = lp.side[level]
    parent_width = nodes.width[parent]
    parent_price = lp.price[parent]
    parent_side = lp.side[parent]
    for column in range(nodes.frames[level].columns):
        width[column] = parent_width[column]
        price[column] = parent_price[column]
        side[column] = parent_side[column]
    for i in range(constraints):
        nodes.forced[level, i] = nodes.forced[parent, i]
        lp.basis[level, i] = lp.basis[parent, i]
        lp.duals[level, i] = lp.duals[parent, i]
        for j in range(padded(constraints)):
            lp.inverse[level, i, j] = lp.inverse[parent, i, j]
    lp.determinant[level] = lp.determinant[parent]


@inner_kernel
def sort_rows(layout: BlockLayout, nodes: NodeArrays, level: int, query: int) -> None:
    """Make each block of a query a range of the level's `order`.

    This is `model.partition`, or `spread`, for the set of all rows, which needs no copy of the set.
    """
    codes = layout.codes[query]
    ends = nodes.ends[level]
    order = nodes.order[level]
    code_count = layout.responses[query] + 2
    for code in range(code_count):
        ends[code] = 0
    if layout.uncertain:
        _spread_rows(layout, query, ends[:code_count], order)
        return
    for row in range(len(codes)):
        ends[codes[row]] += 1
    _sizes_to_starts(ends[:code_count])
    for row in range(len(codes)):
        order[ends[codes[row]]] = row
        ends[codes[row]] += 1


@inner_kernel
def _sizes_to_starts(counts: Array) -> None:
    start = 0
    for code in range(len(counts)):
        size = counts[code]
        counts[code] = start
        start += size


@inner_kernel
def _spread_rows(layout: BlockLayout, query: int, ends: Array, order: Array) -> None:
    """A row with an uncertain cell stands once in each of its blocks. `ends` starts as zeros."""
    codes = layout.codes[query]
    last_code = layout.responses[query]
    for row in range(len(codes)):
        if codes[row] <= last_code:
            ends[codes[row]] += 1
            continue
        mask = blocks_of_cell(layout, query, int64(codes[row]))
        while mask:
            ends[lowest_bit(mask) + 1] += 1
            mask &= mask - np.uint64(1)
    _sizes_to_starts(ends)
    for row in range(len(codes)):
        if codes[row] <= last_code:
            order[ends[codes[row]]] = row
            ends[codes[row]] += 1
            continue
        mask = blocks_of_cell(layout, query, int64(codes[row]))
        while mask:
            code = lowest_bit(mask) + 1
            order[ends[code]] = row
            ends[code] += 1
            mask &= mask - np.uint64(1)


@inner_kernel
def make_move(
    layout: BlockLayout,
    target: TargetBound,
    nodes: NodeArrays,
    lp: NodeSimplex,
    parent: int,
    level: int,
    move: StackedMove,
) -> int:
    """Apply a move to the LP at `level`, whose rows' classes are at `parent`. Return how many rows it keeps."""
    frame: NodeFrame = nodes.frames[level]
    kept = 0
    if move.kind == ASSUME:
        begin, end = block_range(layout, nodes.ends[parent], move.subject, move.block)
        kept = end - begin
        for i in range(kept):
            nodes.kept_rows[i] = nodes.order[parent, begin + i]
        nodes.slopes[frame.constraints] = slope(target, move.subject)
        _add_constraint(nodes, lp, parent, level, move.subject, kept)
    elif move.kind == UPTO:
        frame.high = move.subject
    elif move.kind == ABOVE:
        frame.low = move.subject + 1
    elif move.kind in (WITH, WITHOUT):
        column = nodes.classes[parent, move.subject]
        nodes.width[level, column] -= 1
        if move.kind == WITH:
            frame.forced_in += 1
            for i in range(frame.constraints):
                nodes.forced[level, i] += nodes.matrix[i, column]
    return kept


@inner_kernel
def _add_constraint(
    nodes: NodeArrays, lp: NodeSimplex, parent: int, level: int, query: int, kept: int
) -> None:
    """At most k rows of S lie outside `nodes.kept_rows`. The constraint's slack joins the basis."""
    frame: NodeFrame = nodes.frames[level]
    newest = frame.constraints
    _split_classes(nodes, lp, parent, level, kept)
    removes = nodes.matrix[newest]
    inverse = lp.inverse[level]
    for j in range(padded(newest + 1)):
        inverse[newest, j] = 0.0
    for j in range(padded(newest), padded(newest + 1)):
        for i in range(newest):
            inverse[i, j] = 0.0
    for i in range(newest):
        column = lp.basis[level, i]
        if column == GROWTH:
            for j in range(newest):
                inverse[newest, j] += nodes.slopes[newest] * inverse[i, j]
        elif column >= 0 and removes[column]:
            for j in range(newest):
                inverse[newest, j] -= inverse[i, j]
    inverse[newest, newest] = 1.0
    lp.basis[level, newest] = -1 - newest
    lp.duals[level, newest] = 0.0
    nodes.queries[newest] = query
    nodes.forced[level, newest] = frame.forced_in - nodes.kept_counts[IN]
    frame.constraints = newest + 1


@inner_kernel
def _split_classes(nodes: NodeArrays, lp: NodeSimplex, parent: int, level: int, kept: int) -> None:
    """Fill in the newest constraint's coefficients. A class that it cuts in two hands its kept rows to a new one."""
    frame: NodeFrame = nodes.frames[level]
    newest = frame.constraints
    old_columns = frame.columns
    kept_counts = nodes.kept_counts
    classes = nodes.classes[parent]
    removes = nodes.matrix[newest]
    width = nodes.width[level]
    price = lp.price[level]
    side = lp.side[level]
    for column in range(old_columns):
        kept_counts[column] = 0
        nodes.heirs[column] = column
        removes[column] = 1
    for row in nodes.kept_rows[:kept]:
        kept_counts[classes[row]] += 1
    removes[GROWTH] = 0  # Its coefficients are in `nodes.slopes`.
    heir = old_columns
    for column in range(FIRST_CLASS, old_columns):
        if kept_counts[column] == 0:
            continue
        if kept_counts[column] == width[column]:
            removes[column] = 0
            continue
        width[column] -= kept_counts[column]
        width[heir] = kept_counts[column]
        nodes.heirs[column] = heir
        removes[heir] = 0
        side[heir] = -1.0 if side[column] < 0 else 1.0
        # Equal prices would let the simplex cycle.
        price[heir] = price[column] + side[heir] * _PERTURBATION * (1 + heir * 40503 % 64 / 16)
        for i in range(newest):
            nodes.matrix[i, heir] = nodes.matrix[i, column]
        heir += 1
    frame.columns = heir


@inner_kernel
def update_classes(nodes: NodeArrays, parent: int, level: int, move: StackedMove, kept: int) -> None:
    """Give the rows the classes that the newest move left them in."""
    classes = nodes.classes[level]
    parent_classes = nodes.classes[parent]
    for row in range(len(classes)):
        classes[row] = parent_classes[row]
    for row in nodes.kept_rows[:kept]:
        classes[row] = nodes.heirs[classes[row]]
    if move.kind == WITH:
        classes[move.subject] = IN
    elif move.kind == WITHOUT:
        classes[move.subject] = OUT
