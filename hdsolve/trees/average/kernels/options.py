"""Listing the queries that may beat a set's `beta`, each with a counting bound."""

from typing import Any

import numpy as np

from hdsolve._jit import simd as v
from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve._jit.simd import LANES
from hdsolve.model.rules import FINISHED
from hdsolve.trees.average.kernels.counting import capacity, thin_path
from hdsolve.trees.average.kernels.layout import EVERY, IDENTIFY, LANE_SCAN, THIN_GUESSES, Board, Stack

LANE_ROWS = 255  # Ranks are bytes.
_LANE_NEVER = 2**15 - 1
_MIXED = -1


@inner_kernel
def _offer(options: Any, frame: Any, query: int, bound: int, pairs: int) -> None:
    """Keep a query if it may beat beta. Those that leave few pairs of rows together come first."""
    if bound >= frame.beta:
        frame.floor = min(frame.floor, bound)
    else:
        option = options[frame.end_option]
        option.query, option.bound = query, bound
        option.key = bound / (frame.weight + 1e-9) * (frame.size * frame.size) + 4 * pairs
        frame.end_option += 1


@inner_kernel
def list_finishers(board: Board, stack: Stack, frame: Any) -> None:
    """List the queries that finish a row of the set, to be priced by `price_listed`."""
    stamp = stack.registers[0].stamp = stack.registers[0].stamp + 1
    for i in range(frame.rows, frame.rows + frame.size):
        row = stack.ints[i]
        for j in range(board.finisher_start[row], board.finisher_start[row + 1]):
            query = board.finishers[j]
            if stack.marks[query] != stamp:
                stack.marks[query] = stamp
                stack.options[frame.end_option].query = query
                frame.end_option += 1


@inner_kernel
def price_listed(board: Board, stack: Stack, frame: Any) -> None:
    """Bound the listed queries one by one. If they stand for all, they give the frame its shape."""
    ints, counts, size = stack.ints, stack.by_code, frame.size
    rows, levels = ints[frame.rows : frame.rows + size], ints[frame.levels : frame.levels + size]
    end, frame.end_option = frame.end_option, frame.first_option
    room = size if board.labelled else capacity(board.goal, frame)
    branching = finishing = 1
    for at in range(frame.first_option, end):
        query = stack.options[at].query
        column = board.codes[query]
        bound, pairs = frame.weight, 0
        for i in range(size):
            row = np.uint32(rows[i])
            code = column[row]
            rank = counts[code]
            counts[code] = rank + 1
            bound += board.weights[row] * levels[np.uint64(rank)] * (code != FINISHED)
            pairs += rank
        if board.goal == IDENTIFY:
            bound = _labels_bound(board, stack, frame, column, bound)
        finished, counts[FINISHED] = counts[FINISHED], 0
        blocks = largest = 0
        for i in range(min(size, len(counts))):
            code = column[np.uint32(rows[i])] if size < len(counts) else np.uint64(i)
            blocks += counts[code] != 0
            largest = max(largest, counts[code])
            counts[code] = 0
        branching, finishing = max(branching, blocks), max(finishing, finished)
        if largest < size and largest <= room:
            _offer(stack.options, frame, query, bound, pairs - finished * (finished - 1) // 2)
    if frame.stage == EVERY:
        frame.branching, frame.finishing = branching, finishing
    stack.registers[0].work += 4 * size * (end - frame.first_option)


@inner_kernel
def _labels_bound(board: Board, stack: Stack, frame: Any, column: Any, counted: int) -> int:
    """Blocks of one label are free. Levels count only if every row is its own label."""
    labels, total = stack.queue, frame.weight if board.labelled else counted
    for i in range(frame.rows, frame.rows + frame.size):
        labels[column[stack.ints[i]]] = board.labels[stack.ints[i]]
    for i in range(frame.rows, frame.rows + frame.size):
        if labels[column[stack.ints[i]]] != board.labels[stack.ints[i]]:
            labels[column[stack.ints[i]]] = _MIXED
    for i in range(frame.rows, frame.rows + frame.size):
        row = stack.ints[i]
        mixed = labels[column[row]] == _MIXED
        total += board.weights[row] * (mixed if board.labelled else mixed - 1)
    return int(total)


@inner_kernel
def fits_lanes(board: Board, frame: Any) -> bool:
    return bool(frame.size <= LANE_ROWS and board.techniques & LANE_SCAN and not board.labelled)


@inner_kernel
def scan_lanes(board: Board, stack: Stack, frame: Any) -> None:
    """Bound all queries, 64 at a time, on weights rounded down to fit 16 bits.

    A row's rank in its block is the number of heavier rows with its code, found by comparing it with each.
    """
    ints, size, tile, narrow, wide = stack.ints, frame.size, stack.tile, stack.narrow, stack.wide
    total = shift = steps = 0
    for i in range(size):
        total += board.weights[ints[frame.rows + i]] * ints[frame.levels + i]
    while total >> shift >= _LANE_NEVER:
        shift += 1
    rises = stack.queue
    for i in range(1, size):
        for _ in range(ints[frame.levels + i] - ints[frame.levels + i - 1]):
            rises[steps] = i
            steps += 1
    rises[steps] = size
    limit = min(max(0, frame.beta - frame.weight + (1 << shift) - 1) >> shift, _LANE_NEVER)
    too_large = min(size, capacity(board.goal, frame) + 1)
    branching = finishing = v.zeros()
    nearest = v.add(v.widen(v.zeros()), _LANE_NEVER - limit)
    for start in range(0, board.stride, LANES):
        for i in range(size):
            v.save(tile, i * LANES, v.load(board.lanes, ints[frame.rows + i] * board.stride + start))
        blocks = survivors = largest = v.zeros()
        bounds = pairs = v.widen(v.zeros())
        for i in range(size):
            codes, rank = v.load(tile, i * LANES), v.zeros()
            for j in range(i):
                rank = v.add(rank, v.equal(codes, v.load(tile, j * LANES)))
            level = alive = v.unequal(codes, FINISHED)
            rank = v.where(rank, alive)
            if board.goal == IDENTIFY:
                level = v.at_least(rank, 1)
                for j in range(i + 1, size):
                    level = v.most(level, v.equal(codes, v.load(tile, j * LANES)))
            step = 0
            while rises[step] <= i:
                level = v.add(level, v.at_least(rank, int64(rises[step])))
                step += 1
            bounds = v.add(bounds, v.times(v.widen(level), board.weights[ints[frame.rows + i]] >> shift))
            pairs, largest = v.add(pairs, v.widen(rank)), v.most(largest, rank)
            blocks, survivors = v.add(blocks, v.at_least(rank, 1)), v.add(survivors, alive)
        branching = v.most(branching, v.subtract(survivors, blocks))
        finishing = v.most(finishing, v.subtract(v.add(v.zeros(), size), survivors))
        hopeless = v.where(v.at_least(largest, too_large - 1), v.at_least(survivors, 1))
        bounds = v.most(bounds, v.times(v.widen(hopeless), _LANE_NEVER))
        nearest = v.least(nearest, v.subtract(bounds, limit))  # Those below the limit wrap round.
        open_lanes = v.bits_below(bounds, limit)
        if open_lanes:
            v.save(wide, 0, bounds)
            v.save(wide, LANES, pairs)
            while open_lanes:
                lane = lowest_bit(open_lanes)
                open_lanes &= open_lanes - np.uint64(1)
                bound = frame.weight + (int64(wide[lane]) << shift)
                _offer(stack.options, frame, start + lane, bound, int64(wide[LANES + lane]))
    v.save(narrow, 0, branching)
    v.save(narrow, LANES, finishing)
    v.save(wide, 0, nearest)
    widest, most_finished, gap = 1, 1, _LANE_NEVER
    for lane in range(LANES):
        widest, most_finished = max(widest, narrow[lane]), max(most_finished, narrow[LANES + lane])
        gap = min(gap, wide[lane])
    frame.branching, frame.finishing = widest, most_finished
    if limit + gap < _LANE_NEVER:
        frame.floor = min(frame.floor, frame.weight + (limit + gap << shift))
    stack.registers[0].work += size * (size + 30) // 2 * (board.stride // LANES)


@inner_kernel
def list_guesses(board: Board, stack: Stack, frame: Any) -> None:
    """The rows heavier than the one guessed keep their levels, and the lighter ones move up a rank."""
    ints, size = stack.ints, frame.size
    if size - 1 > capacity(board.goal, frame):
        return
    bound = frame.weight
    for i in range(1, size):
        bound += board.weights[ints[frame.rows + i]] * ints[frame.levels + i - 1]
    for i in range(size):
        row = ints[frame.rows + i]
        if i:
            bound += (board.weights[ints[frame.rows + i - 1]] - board.weights[row]) * ints[
                frame.levels + i - 1
            ]
        thin = thin_path(size, frame.weight, board.weights[row]) if board.techniques & THIN_GUESSES else 0
        _offer(stack.options, frame, len(board.codes) + row, max(bound, thin), (size - 1) * (size - 2) // 2)
