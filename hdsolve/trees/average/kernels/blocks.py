"""Trying one query on a set: its blocks, what is known of each, and the plan that they add up to."""

from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.model.rules import FINISHED
from hdsolve.trees.average.kernels.counting import capacity
from hdsolve.trees.average.kernels.layout import CACHE, GUESS, IDENTIFY, NONE, SHARES, Board, Stack
from hdsolve.trees.cache import MISSING, Cache, find, read, store

# A search of limited width still solves sets of this size exactly.
EXACT_ROWS = 5
_WIDTH_UNIT = 2**24
_TAG_SALT = 0x2545F4914F6CDD1D


@inner_kernel
def remember(cache: Cache, ints: Array, frame: Any, value: int) -> None:
    tag = frame.depth + frame.width * _WIDTH_UNIT
    digest, length = frame.digest + tag * _TAG_SALT, max(0, frame.plan_length)
    store(cache, digest, ints, frame.rows, frame.size, tag, value, ints, frame.plan, length)


@inner_kernel
def recall(cache: Cache, ints: Array, frame: Any, block: Any) -> int:
    """Raise a block's bound from the cache, and fetch any plan; return the bound under its own tag."""
    size, known = block.size, 0
    own = min(frame.depth - 1, size) + (frame.width * _WIDTH_UNIT if size > EXACT_ROWS else 0)
    for attempt in range(1 if own == size else 2):
        tag = size if attempt else own  # What a set needs without a cap, it needs with one.
        position = find(cache, block.digest + tag * _TAG_SALT, ints, frame.sorted + block.start, size, tag)
        if position != MISSING:
            room = 2 * size if tag == own or frame.depth > size else 0
            value, length = read(cache, position, ints, frame.block_plans + 2 * block.start, room)
            known = known if attempt else value
            frame.total += (value if length else max(value, block.value)) - block.value
            block.value = value if length else max(value, block.value)
            if length:
                block.plan_length = length
                break
    return known


@inner_kernel
def open_query(board: Board, stack: Stack, cache: Cache, frame: Any) -> None:
    """Sort the set into the blocks of `frame.query`, and bound each by counting and from the cache."""
    ints, blocks, slots, size = stack.ints, stack.blocks, stack.by_code, frame.size
    column, guessed = board.codes[min(frame.query, len(board.codes) - 1)], frame.query - len(board.codes)
    end, places = frame.first_block, stack.queue
    for i in range(size):
        row = np.uint32(ints[frame.rows + i])
        code = np.uint32(column[row] if guessed < 0 else row != guessed)
        if not slots[code]:
            block = blocks[end]
            block.code, block.size, block.weight, block.digest, block.value = code, 0, 0, 0, 0
            end += 1
            slots[code] = end
        block, weight = blocks[np.uint64(slots[code] - 1)], board.weights[row]
        block.value += weight * ints[np.uint64(frame.levels + block.size)]
        block.weight += weight
        block.digest += board.salts[row]
        block.size += 1
        places[i] = slots[code] - 1
    start = 0
    for at in range(frame.first_block, end):
        start += blocks[at].size
        blocks[at].start, slots[blocks[at].code] = start, 0
    for i in range(size - 1, -1, -1):
        block = blocks[np.uint32(places[i])]
        block.start -= 1
        ints[np.uint64(frame.sorted + block.start)] = ints[frame.rows + i]
    frame.end_block, frame.round, frame.total = end, 0 if board.techniques & SHARES else 1, frame.weight
    room = size if frame.depth > size else capacity(board.goal, frame)
    for at in range(frame.first_block, end):
        block = blocks[at]
        block.plan_length, block.round = NONE, 0
        count = _count_labels(board, stack, frame, block) if board.goal == IDENTIFY else block.size
        if block.code == FINISHED or (board.goal == IDENTIFY and count == 1):
            block.value = block.plan_length = 0
        elif count > room:
            frame.total = board.never
            return
        elif board.goal != IDENTIFY and (count == 1 or (count == 2 and frame.finishing == 1)):
            block.plan_length = count
        frame.total += block.value
    stack.registers[0].work += 200 + 20 * size
    if board.techniques & CACHE:
        for at in range(frame.first_block, end):
            if blocks[at].plan_length == NONE and frame.total < frame.beta:
                recall(cache, ints, frame, blocks[at])
                stack.registers[0].work += 100


@inner_kernel
def _count_labels(board: Board, stack: Stack, frame: Any, block: Any) -> int:
    """Only the heaviest row of each label has a level; the others take at least one query."""
    stamp = stack.registers[0].stamp = stack.registers[0].stamp + 1
    count, block.value = 0, block.weight
    for i in range(frame.sorted + block.start, frame.sorted + block.start + block.size):
        row = stack.ints[i]
        if stack.marks[board.labels[row]] != stamp:
            stack.marks[board.labels[row]] = stamp
            block.value += board.weights[row] * (stack.ints[frame.levels + count] - 1)
            count += 1
    return count


@inner_kernel
def choose_block(blocks: Array, frame: Any) -> int:
    """Set `frame.block` to the next block to search, or NONE; return by how much its bound is asked to rise.

    Lifting every block a little is far cheaper than solving one, so the first round asks each for its share
    of what a refutation lacks. The second asks for all of it.
    """
    frame.block = NONE
    while frame.round < 2:
        waiting = 0
        for at in range(frame.first_block, frame.end_block):
            block = blocks[at]
            if block.plan_length == NONE and block.round <= frame.round:
                waiting += block.weight
                if frame.block == NONE or block.size > blocks[frame.block].size:
                    frame.block = at
        if frame.block != NONE:
            block, lack = blocks[frame.block], frame.beta - frame.total
            block.round = frame.round + 1
            if frame.round or frame.width or block.weight == waiting:
                return int(lack)
            return int(min(lack, 1 + int(lack * (block.weight / waiting))))
        frame.round += 1
    return 0


@inner_kernel
def adopt_plan(board: Board, stack: Stack, frame: Any) -> None:
    """Make the query, followed by its blocks' plans in the order of their codes, the frame's best."""
    ints, at, last = stack.ints, frame.plan + 1, FINISHED
    ints[frame.plan] = frame.query
    for _ in range(frame.first_block, frame.end_block):
        chosen = NONE
        for other in range(frame.first_block, frame.end_block):
            code = stack.blocks[other].code
            if code > last and (chosen == NONE or code < stack.blocks[chosen].code):
                chosen = other
        if chosen != NONE:
            block = stack.blocks[chosen]
            obvious = board.goal != IDENTIFY and block.size <= 1 + (frame.finishing == 1)
            for i in range(block.plan_length):
                if not obvious:
                    ints[at + i] = ints[frame.block_plans + 2 * block.start + i]
                elif board.goal == GUESS:
                    ints[at + i] = len(board.codes) + ints[frame.sorted + block.start + i]
                else:
                    ints[at + i] = board.finishers[board.finisher_start[ints[frame.sorted + block.start + i]]]
            at, last = at + block.plan_length, block.code
    frame.plan_length, frame.best, frame.beta = at - frame.plan, frame.total, frame.total
