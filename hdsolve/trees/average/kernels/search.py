"""Branch and bound for the least weighted cost of a tree, on an explicit stack of frames."""

from typing import Any

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.trees.average.kernels import options
from hdsolve.trees.average.kernels.blocks import (
    EXACT_ROWS,
    adopt_plan,
    choose_block,
    open_query,
    recall,
    remember,
)
from hdsolve.trees.average.kernels.counting import fill_levels, witness_bound
from hdsolve.trees.average.kernels.layout import (
    CACHE,
    EVERY,
    FINISHERS,
    FINISHERS_FIRST,
    FRESH,
    GIVEN,
    GUESS,
    HIDDEN,
    NONE,
    Board,
    Stack,
)
from hdsolve.trees.average.kernels.lemmas import log_lemma
from hdsolve.trees.average.kernels.orbits import drop_images, keep_symmetries
from hdsolve.trees.cache import Cache

PAUSED, DONE, OUT_OF_ROOM = range(3)
_SORTED_OPTIONS = 24
_FINISHER_ROWS = 16


@lean_kernel
def advance(whole_board: Board, whole_stack: Stack, whole_cache: Cache, until: int, log_room: int) -> int:
    """Search until the work passes `until` or the log `log_room`. When DONE, frame 0 holds the answer."""
    board, stack, cache = refer(whole_board), refer(whole_stack), refer(whole_cache)
    registers = stack.registers[0]
    fill_levels(board.goal, stack.ints, stack.frames[0])
    while registers.work < until and registers.logged <= log_room:
        frame = stack.frames[registers.top]
        if frame.query != NONE and frame.total >= frame.beta:
            frame.floor, frame.query = min(frame.floor, frame.total), NONE
        elif frame.query != NONE:
            rise = choose_block(stack.blocks, frame)
            if frame.block == NONE:
                adopt_plan(board, stack, frame)
            elif not _push(board, stack, cache, frame, rise):
                return OUT_OF_ROOM
        elif frame.best > frame.least and _next_option(stack.options, frame):
            registers.tries += 1
            open_query(board, stack, cache, frame)
        elif frame.stage == FRESH or (frame.stage == FINISHERS and _needs_more(frame)):
            _list_options(board, stack, frame)
        else:
            _conclude(board, stack, cache, frame)
            if not registers.top:
                return DONE
            registers.top -= 1
            _deliver(stack, stack.frames[registers.top], frame)
    return PAUSED


@inner_kernel
def _push(board: Board, stack: Stack, cache: Cache, parent: Any, rise: int) -> bool:
    """Start on the chosen block, unless a helper has been there meanwhile. False if the stack is full."""
    registers, block = stack.registers[0], stack.blocks[parent.block]
    beta = block.value + rise
    known = recall(cache, stack.ints, parent, block) if board.techniques & CACHE else 0
    if block.value >= beta or block.plan_length != NONE:
        return True
    frame, size = stack.frames[registers.top + 1], block.size
    frame.rows, frame.plan = parent.sorted + block.start, parent.block_plans + 2 * block.start
    frame.size, frame.weight, frame.digest = size, block.weight, block.digest
    frame.depth, frame.width = min(parent.depth - 1, size), parent.width if size > EXACT_ROWS else 0
    frame.branching, frame.finishing = parent.branching, parent.finishing
    frame.beta, frame.least, frame.plan_length = beta, known, NONE
    frame.best = frame.floor = board.never
    frame.levels, frame.sorted, frame.block_plans = parent.end, parent.end + size, parent.end + 2 * size
    frame.symmetries, frame.symmetry_count, frame.used_count = parent.end + 4 * size, parent.symmetry_count, 0
    frame.end = frame.symmetries + frame.symmetry_count
    frame.first_option = frame.next_option = frame.lent = frame.end_option = parent.end_option
    frame.first_block, frame.query, frame.stage = parent.end_block, NONE, FRESH
    if (
        frame.end > len(stack.ints)
        or frame.first_option + len(board.codes) + size > len(stack.options)
        or frame.first_block + min(size, len(stack.by_code)) > len(stack.blocks)
    ):
        return False
    for i in range(frame.symmetry_count):
        stack.ints[frame.symmetries + i] = stack.ints[parent.symmetries + i]
    registers.top += 1
    registers.serial = frame.serial = registers.serial + 1
    registers.work += 200
    return True


@inner_kernel
def _needs_more(frame: Any) -> bool:
    """Whether a query that finishes no row, and so costs every row two, could still be of use."""
    return bool(frame.beta > 2 * frame.weight and frame.best > frame.least)


@inner_kernel
def _list_options(board: Board, stack: Stack, frame: Any) -> None:
    fill_levels(board.goal, stack.ints, frame)
    frame.next_option = frame.end_option = frame.first_option
    bound = witness_bound(board, stack, frame) if frame.stage == FRESH and not frame.width else 0
    if bound >= frame.beta:
        frame.stage, frame.floor = HIDDEN, bound
        return
    few = frame.stage == FRESH and frame.size <= _FINISHER_ROWS and frame.least < 2 * frame.weight
    lanes = False
    if few and board.techniques & FINISHERS_FIRST:
        frame.stage, frame.floor = FINISHERS, 2 * frame.weight
        options.list_finishers(board, stack, frame)
    else:
        frame.stage, frame.floor, lanes = EVERY, board.never, options.fits_lanes(board, frame)
        stack.registers[0].scans += 1
        if lanes:
            options.scan_lanes(board, stack, frame)
        else:
            for query in range(len(board.codes)):
                stack.options[frame.first_option + query].query = query
            frame.end_option += len(board.codes)
        if frame.symmetry_count:
            keep_symmetries(board, stack, frame)
        if frame.symmetry_count:
            drop_images(board, stack, frame)
    if not lanes:
        options.price_listed(board, stack, frame)
    fill_levels(board.goal, stack.ints, frame)
    if board.goal == GUESS:
        options.list_guesses(board, stack, frame)
    frame.lent = frame.end_option


@inner_kernel
def _next_option(listed: Array, frame: Any) -> bool:
    """Set `frame.query` to the most promising option left. After the first few the order matters little."""
    while frame.next_option < frame.end_option:
        at = chosen = frame.next_option
        if frame.width and frame.stage != GIVEN and at - frame.first_option >= frame.width:
            frame.floor = min(frame.floor, frame.beta)
            return False
        if at - frame.first_option < max(_SORTED_OPTIONS, frame.width):
            chosen = NONE
            for other in range(at, max(at + 1, frame.lent)):
                if listed[other].bound < frame.beta and (
                    chosen == NONE or listed[other].key < listed[chosen].key
                ):
                    chosen = other
            if chosen == NONE:
                for other in range(at, max(at + 1, frame.lent)):
                    frame.floor = min(frame.floor, listed[other].bound)
                frame.next_option = max(at + 1, frame.lent)
                continue
        query, bound = listed[chosen].query, listed[chosen].bound
        listed[chosen] = listed[at]
        frame.next_option += 1
        # A finisher that costs more than twice the weight has to face the other queries.
        if bound >= frame.beta or (frame.stage == FINISHERS and bound > 2 * frame.weight):
            frame.floor = min(frame.floor, bound)
        else:
            frame.query = query
            return True
    return False


@inner_kernel
def _conclude(board: Board, stack: Stack, cache: Cache, frame: Any) -> None:
    """Leave the set's cost, or a bound that reaches beta, in `frame.floor`, the cache and the proof."""
    frame.floor = frame.best if frame.plan_length != NONE else max(frame.floor, frame.least)
    if frame.stage != GIVEN:
        if len(stack.log) and not frame.width and frame.floor > frame.least:
            log_lemma(board, stack, frame)
        if board.techniques & CACHE:
            remember(cache, stack.ints, frame, frame.floor)


@inner_kernel
def _deliver(stack: Stack, parent: Any, frame: Any) -> None:
    block = stack.blocks[parent.block]
    parent.total += frame.floor - block.value
    block.value, block.plan_length = frame.floor, frame.plan_length
