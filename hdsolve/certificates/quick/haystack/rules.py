"""The steps of a refutation, as kernels. Each says whether it confirms its step, whose arguments start at `at`.

Every thread follows every step, and they take turns at the costly checks. No number in a batch is negative.
"""

from typing import NamedTuple

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.certificates.quick.batches import Batch
from hdsolve.certificates.quick.haystack.blocks import NO_BLOCK, CodedBlocks, named_block
from hdsolve.certificates.quick.haystack.knowledge import (
    ASSUME,
    BOUND,
    CASES,
    DROP,
    UPTO,
    WITH,
    Knowledge,
    KnownCounts,
    ban,
    open_scope,
    refute_scope,
)
from hdsolve.certificates.quick.haystack.multipliers import (
    RefutationTarget,
    StepMultipliers,
    refund,
    spare_gain,
)
from hdsolve.certificates.quick.haystack.orbits import ban_orbit, keeps_assumed_blocks


class ThreadTurn(NamedTuple):
    """Thread number `thread` of `threads` is to follow the steps of a batch from `start` to `stop`."""

    thread: int
    threads: int
    start: int
    stop: int


@lean_kernel
def follow_steps(
    blocks: CodedBlocks,
    target: RefutationTarget,
    known: Knowledge,
    images: Array,
    batch: Batch,
    turn: ThreadTurn,
) -> int:
    """The place of the first step that this thread does not confirm, or else `turn.stop`."""
    counts: KnownCounts = known.counts[0]
    items = batch.items
    for step in range(turn.start, turn.stop):
        if counts.is_complete:
            return step
        kind = batch.kinds[step]
        at = batch.starts[step]
        if kind == ASSUME:
            is_confirmed = _assume(blocks, known, items[at], items[at + 1])
        elif kind == UPTO:
            is_confirmed = _upto(known, items[at])
        elif kind == WITH:
            is_confirmed = not target.is_fractional and _with(blocks, known, items[at])
        elif kind == CASES:
            is_confirmed = _cases(blocks, known, items[at])
        else:
            counts.costly_steps += 1
            is_mine = counts.costly_steps % turn.threads == turn.thread
            if kind == BOUND:
                is_confirmed = _bound(blocks, target, known, items, at, is_mine)
            elif kind == DROP:
                is_confirmed = _drop(blocks, target, known, items, at, is_mine)
            else:
                is_confirmed = _orbit(blocks, known, images, items, at, is_mine)
        if not is_confirmed:
            return step
    return turn.stop


@inner_kernel
def _list_at(items: Array, at: int) -> tuple[int, int]:
    """Where the numbers of a list start and stop."""
    return at + 1, at + 1 + items[at]


@inner_kernel
def _assume(blocks: CodedBlocks, known: Knowledge, query: int, number: int) -> bool:
    block = named_block(blocks, query, number)
    if block == NO_BLOCK or known.assumed[query] != NO_BLOCK:
        return False
    open_scope(known, int64(ASSUME), block)
    known.assumed[query] = block
    return True


@inner_kernel
def _upto(known: Knowledge, limit: int) -> bool:
    counts: KnownCounts = known.counts[0]
    if not counts.least_k <= limit < counts.most_k:
        return False
    open_scope(known, int64(UPTO), limit)
    counts.most_k = limit
    return True


@inner_kernel
def _with(blocks: CodedBlocks, known: Knowledge, row: int) -> bool:
    counts: KnownCounts = known.counts[0]
    if row >= blocks.rows or not known.is_free[row]:
        return False
    open_scope(known, int64(WITH), row)
    known.is_free[row] = 0
    known.forced_in[counts.forced_in] = row
    counts.forced_in += 1
    return True


@inner_kernel
def _cases(blocks: CodedBlocks, known: Knowledge, query: int) -> bool:
    if query >= blocks.queries:
        return False
    for block in range(blocks.first_block[query], blocks.first_block[query + 1]):
        if not known.is_banned[block]:
            return False
    refute_scope(blocks, known)
    return True


@inner_kernel
def _bound(
    blocks: CodedBlocks, target: RefutationTarget, known: Knowledge, items: Array, at: int, is_mine: bool
) -> bool:
    """["bound", limit, M, multipliers]"""
    counts: KnownCounts = known.counts[0]
    limit = items[at]
    if limit < counts.least_k:
        return False
    if is_mine:
        start, stop = _list_at(items, at + 2)
        step = StepMultipliers(scale=items[at + 1], start=start, stop=stop, query=int64(0), extra=int64(0))
        if spare_gain(blocks, target, known, items, step, min(limit, counts.most_k)) < 0:
            return False
    counts.least_k = limit + 1
    if limit >= counts.most_k:
        refute_scope(blocks, known)
    return True


@inner_kernel
def _drop(
    blocks: CodedBlocks, target: RefutationTarget, known: Knowledge, items: Array, at: int, is_mine: bool
) -> bool:
    """["drop", query, blocks, μ, M, multipliers]"""
    counts: KnownCounts = known.counts[0]
    query = items[at]
    if query >= blocks.queries:
        return False
    first_listed, after = _list_at(items, at + 1)
    spare = int64(0)
    if is_mine:
        start, stop = _list_at(items, after + 2)
        step = StepMultipliers(
            scale=items[after + 1], start=start, stop=stop, query=query, extra=items[after]
        )
        spare = spare_gain(blocks, target, known, items, step, counts.most_k)
        if spare < 0:
            return False
    for listed in range(first_listed, after):
        block = named_block(blocks, query, items[listed])
        if block == NO_BLOCK or (is_mine and refund(blocks, known, block) > spare):
            return False
        ban(known, block)
    return True


@inner_kernel
def _orbit(
    blocks: CodedBlocks, known: Knowledge, images: Array, items: Array, at: int, is_mine: bool
) -> bool:
    """["orbit", query, block, symmetries]"""
    counts: KnownCounts = known.counts[0]
    block = named_block(blocks, items[at], items[at + 1])
    if block == NO_BLOCK or not known.is_banned[block] or counts.forced_in:
        return False
    start, stop = _list_at(items, at + 2)
    for listed in range(start, stop):
        symmetry = items[listed]
        if symmetry >= counts.symmetries:
            return False
        if is_mine and not keeps_assumed_blocks(blocks, known, images, symmetry):
            return False
    ban_orbit(blocks, known, images, block, items, start, stop)
    return True
