"""What a refutation knows: the reference's `RefutationState`, in arrays. Each thread has a copy."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.kernels import Array, inner_kernel, record_type
from hdsolve.certificates import checker
from hdsolve.certificates.quick.batches import Grammar
from hdsolve.certificates.quick.haystack.blocks import CODES, NO_BLOCK, CodedBlocks

ASSUME, UPTO, WITH, CASES, BOUND, DROP, ORBIT = range(7)


def new_grammar() -> Grammar:
    """The steps that kernels take, in the order of the numbers above."""
    return Grammar(
        {
            "assume": "nn",
            "upto": "n",
            "with": "n",
            "cases": "n",
            "bound": "nnl",
            "drop": "nlnnl",
            "orbit": "nnl",
        }
    )


class KnownCounts:
    least_k: int
    most_k: int
    scopes: int
    banned: int
    forced_in: int
    forced_out: int
    symmetries: int
    is_complete: int
    costly_steps: int


class OpenScope:
    """The step that opened a scope, and the counts before it."""

    kind: int
    subject: int  # The block, the limit or the row.
    least_k: int
    most_k: int
    banned: int
    forced_out: int
    symmetries: int


class Knowledge(NamedTuple):
    counts: Array  # One KnownCounts, which says how much of each stack is in use.
    # Nested scopes assume distinct queries, force distinct rows, and lower the largest k, which bounds their number.
    scopes: Array
    assumed: Array  # For each query, its assumed block or NO_BLOCK.
    is_banned: Array
    banned: Array  # A stack of distinct blocks.
    is_free: Array  # For each row, 1 or 0. Zeros follow, to fill the last lanes.
    forced_in: Array  # A stack of distinct rows.
    forced_out: Array  # Another.
    # The rest is scratch.
    lane_gains: Array
    refunds: Array  # For each code.
    is_reached: Array  # For each block; all False between steps.
    reached: Array


def new_knowledge(proof: checker.RefutationState, blocks: CodedBlocks) -> Knowledge:
    """What is known before the first step."""
    block_count = len(blocks.query_of)
    known = Knowledge(
        counts=simd.aligned_zeros(1, record_type(KnownCounts)),
        scopes=simd.aligned_zeros(blocks.queries + 2 * blocks.rows, record_type(OpenScope)),
        assumed=simd.aligned_zeros(blocks.queries, np.int64),
        is_banned=simd.aligned_zeros(block_count, np.bool_),
        banned=simd.aligned_zeros(block_count, np.int64),
        is_free=simd.aligned_zeros(blocks.rows + simd.LANES, np.uint32),
        forced_in=simd.aligned_zeros(blocks.rows, np.int64),
        forced_out=simd.aligned_zeros(blocks.rows, np.int64),
        lane_gains=simd.aligned_zeros(simd.LANES, np.uint32),
        refunds=simd.aligned_zeros(CODES, np.int64),
        is_reached=simd.aligned_zeros(block_count, np.bool_),
        reached=simd.aligned_zeros(block_count, np.int64),
    )
    known.counts["least_k"] = proof.least_k
    known.counts["most_k"] = proof.most_k
    known.assumed[:] = NO_BLOCK
    known.is_free[: blocks.rows] = 1
    return known


@inner_kernel
def ban(known: Knowledge, block: int) -> None:
    counts: KnownCounts = known.counts[0]
    if not known.is_banned[block]:
        known.is_banned[block] = True
        known.banned[counts.banned] = block
        counts.banned += 1


@inner_kernel
def open_scope(known: Knowledge, kind: int, subject: int) -> None:
    """Remember what is known, just before an assumption is made."""
    counts: KnownCounts = known.counts[0]
    scope: OpenScope = known.scopes[counts.scopes]
    counts.scopes += 1
    scope.kind = kind
    scope.subject = subject
    scope.least_k = counts.least_k
    scope.most_k = counts.most_k
    scope.banned = counts.banned
    scope.forced_out = counts.forced_out
    scope.symmetries = counts.symmetries


@inner_kernel
def refute_scope(blocks: CodedBlocks, known: Knowledge) -> None:
    """Forget the innermost assumption and all that followed, and keep its negation."""
    counts: KnownCounts = known.counts[0]
    if counts.scopes == 0:
        counts.is_complete = 1
        return
    counts.scopes -= 1
    scope: OpenScope = known.scopes[counts.scopes]
    counts.least_k = scope.least_k
    counts.most_k = scope.most_k
    counts.symmetries = scope.symmetries
    while counts.banned > scope.banned:
        counts.banned -= 1
        known.is_banned[known.banned[counts.banned]] = False
    while counts.forced_out > scope.forced_out:
        counts.forced_out -= 1
        known.is_free[known.forced_out[counts.forced_out]] = 1

    if scope.kind == ASSUME:
        known.assumed[blocks.query_of[scope.subject]] = NO_BLOCK
        ban(known, scope.subject)
    elif scope.kind == UPTO:
        counts.least_k = scope.subject + 1
    else:
        counts.forced_in -= 1
        known.forced_out[counts.forced_out] = scope.subject
        counts.forced_out += 1
