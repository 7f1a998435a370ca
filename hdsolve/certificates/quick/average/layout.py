"""What the kernels know of a claim, and their room to work in. Rows are ranks throughout, as in the store.

The terms are those of docs/certificates/trees.md. No number overflows, since *never* and every cost are below 2^61
and every value is below 2^62. Any sum of weights times numbers of queries, and times a cost, is below *never*. A
price is never added up: each of its parts is taken off what it lacks, which stops once that is not positive.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, record_type
from hdsolve._jit.simd import LANES, aligned_zeros
from hdsolve.certificates import checker
from hdsolve.certificates.quick.matrices import transposed

MOST_COST = 2**61
MOST_VALUE = 2**62
MOST_IN_LANE = 2**16 - 1
# The screen counts twice the rows of a lemma in a lane.
MOST_ROWS = MOST_IN_LANE // 2
# The ways to bound a block.
BY_ONE_QUERY, BY_SPINE, BY_LEMMAS, BY_COUNTING, BY_LOOKAHEAD = range(5)
SPINE_LEVELS = checker.SPINE_KRAFT_LEVELS


class CostRules(NamedTuple):
    maxima_finish: bool
    has_guesses: bool
    stops_at_one_label: bool
    unit_cost: bool
    has_shared_labels: bool


class CaseData(NamedTuple):
    rules: CostRules
    queries: int
    stride: int
    responses: int  # Each is below this.
    by_row: Array  # The responses, flat, with each row padded to `stride`.
    weights: Array
    labels: Array
    costs: Array  # Of the queries, and then of the guesses.
    cheapest_first: Array
    blocks: int  # The table's shape.
    finished: int
    infinity: int
    ways: Array  # The ways to bound a block that hold here, the quickest first.
    finisher_starts: Array  # By row, where the queries that finish it start in `finishers`.
    finishers: Array
    row_images: Array  # By symmetry.
    query_images: Array
    keeps_prior: Array


class LemmaCase:
    """The lemma at hand, on the set S."""

    size: int
    depth: int
    value: int
    weight: int
    cited_at: int  # In the lemma's words.
    cited: int
    branching: int  # The shape in use: that of S or of the table.
    finished: int
    room: int  # For a block.
    suspects: int
    useful: int
    blocks: int
    spine_scale: int  # It is 0 without multipliers.
    spine_tail: int


class BlockSums:
    """A block that the query at hand leaves of S."""

    size: int
    weight: int
    queries: int  # Σ weight × level.
    digest: int
    bound: int


class CaseScratch(NamedTuple):
    case: Array  # One LemmaCase.
    members: Array  # S, and then each response's block in a stretch as long as S, heaviest first.
    sums: Array  # By response, a BlockSums.
    met: Array  # The responses of the blocks.
    levels: Array
    rises: Array  # Each rank, as often as its level is above that of the rank before. It ends with the size.
    suspects: Array  # The queries that are yet to be ruled out.
    is_suspect: Array  # All false between lemmas.
    useful: Array  # With unequal costs, the queries that do not leave S whole, the cheapest first.
    orbit: Array
    is_member: Array  # All false between lemmas.
    group_of_label: Array  # All 0 between blocks.
    group_weights: Array
    group_ends: Array  # The place in its block of each group's heaviest row.
    next_in_group: Array  # By place in the block; negative at the end.
    tile: Array
    short_lanes: Array
    long_lanes: Array
    long_zeros: Array
    prices: Array  # By row. This and the rest are for a spine, and by step.
    charges: Array  # By level. Level 0 has the multipliers themselves.
    surplus: Array
    loads: Array
    best_loads: Array
    at_end: Array


def case_data(
    proof: checker.CostClaimState, responses: Array, order: Array, row_images: Array, query_images: Array
) -> CaseData:
    """`responses` has a line for each query, and `order` the row of each rank."""
    game = proof.game
    goal = game.goal
    queries = game.table.queries
    numbers = {label: number for number, label in enumerate(dict.fromkeys(game.labels))}
    stride = -(-queries // LANES) * LANES
    by_row = aligned_zeros(game.rows * stride, np.uint8)
    lines = by_row.reshape(game.rows, stride)
    ranks = np.argsort(order).astype(np.int32)
    lines[ranks, :queries] = transposed(responses)
    # The padding repeats a query, and so changes no shape.
    lines[:, queries:] = lines[:, queries - 1 : queries]
    finishing = np.flatnonzero(lines[:, :queries] == checker.FINISHED)
    distinct = {weight: number for number, weight in enumerate(set(proof.weights))}
    prior = np.array([distinct[weight] for weight in proof.weights], np.int32)
    return CaseData(
        rules=CostRules(
            maxima_finish=goal.maxima_finish,
            has_guesses=goal.has_guesses,
            stops_at_one_label=goal.stops_at_one_label,
            unit_cost=game.unit_cost,
            has_shared_labels=len(numbers) < game.rows,
        ),
        queries=queries,
        stride=stride,
        responses=max(2, int(responses.max()) + 1),
        by_row=by_row,
        weights=np.array(proof.rounded.weights, np.int64)[order],
        labels=np.array([numbers[label] for label in game.labels], np.int32)[order],
        costs=np.array(game.costs, np.int64),
        cheapest_first=np.array(proof.dearest_first[::-1], np.int32),
        blocks=proof.shape[0],
        finished=proof.shape[1],
        infinity=proof.rounded.infinity,
        ways=np.array(_ways(proof, len(numbers)), np.int64),
        finisher_starts=np.searchsorted(finishing, np.arange(game.rows + 1) * queries),
        finishers=(finishing % queries).astype(np.int32),
        row_images=ranks.take(row_images.take(order, axis=1)),
        query_images=query_images,
        keeps_prior=(prior.take(row_images) == prior).all(axis=1),
    )


def _ways(proof: checker.CostClaimState, labels: int) -> list[int]:
    if not (proof.game.goal.stops_at_one_label and proof.game.unit_cost):
        return [BY_COUNTING, BY_LEMMAS]
    ways = [BY_ONE_QUERY, BY_SPINE, BY_LEMMAS, BY_COUNTING]
    if proof.rounded.looks_ahead and labels <= MOST_IN_LANE:
        ways.append(BY_LOOKAHEAD)
    return ways


def new_scratch(data: CaseData) -> CaseScratch:
    rows = len(data.weights)
    size = min(rows, MOST_ROWS)
    steps = checker.MOST_SPINE_STEPS
    return CaseScratch(
        case=aligned_zeros(1, record_type(LemmaCase)),
        members=aligned_zeros((data.responses + 1) * size, np.int32),
        sums=aligned_zeros(data.responses, record_type(BlockSums)),
        met=aligned_zeros(data.responses + 1, np.int64),
        levels=aligned_zeros(size, np.int64),
        rises=aligned_zeros(size + 1, np.int64),
        suspects=aligned_zeros(data.queries, np.int64),
        is_suspect=aligned_zeros(data.queries, np.bool_),
        useful=aligned_zeros(data.queries, np.int64),
        orbit=aligned_zeros(data.queries, np.int64),
        is_member=aligned_zeros(rows, np.bool_),
        group_of_label=aligned_zeros(rows, np.int64),
        group_weights=aligned_zeros(size, np.int64),
        group_ends=aligned_zeros(size, np.int64),
        next_in_group=aligned_zeros(size, np.int64),
        tile=aligned_zeros(size * LANES, np.uint8),
        short_lanes=aligned_zeros(LANES, np.uint16),
        long_lanes=aligned_zeros(LANES, np.int64),
        long_zeros=aligned_zeros(LANES, np.int64),
        prices=aligned_zeros(rows, np.int64),
        charges=np.zeros((SPINE_LEVELS, steps), np.int64),
        surplus=np.zeros(steps + SPINE_LEVELS, np.int64),
        loads=np.zeros(steps, np.int64),
        best_loads=np.zeros(steps, np.int64),
        at_end=np.zeros(steps, np.int64),
    )
