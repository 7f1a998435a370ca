"""The arrays that the average search works on.

A set is a range of `AverageState.rows` that lists its rows from the heaviest down. Its cost is the least sum of
weight × units paid over the trees within its depth. A set of n rows never needs a depth above n, so depth n
stands for no cap. Every query costs a unit or more, so what bounds the number of queries bounds the cost too.
"""

from typing import NamedTuple

from hdsolve._jit.kernels import Array
from hdsolve.model.rules import Game

NONE = -1
NO_NAME = 0  # In place of the name of a lemma; see `lemmas`.

# The stages of a frame.
UNLISTED = 0  # Its options are yet to be listed.
FINISHERS = 1  # They are the queries that finish one of its rows.
ALL_QUERIES = 2
GIVEN = 3  # They came with the job, so what is found holds for them only.
WITNESSED = 4  # The witness has refuted the set, which needs no options.
REFUTED_BY_SPINE = 5  # Or the spine bound has.

# The rounds in which the blocks of a query are searched; see `rounds`.
UNSORTED = 0
FINISHERS_ROUND = 1  # Each is asked whether it can cost less than two queries a row.
ONE_PLY_ROUND = 2  # Each gets the least counting bound of its own queries, none of which is tried.
SHARES_ROUND = 3  # Each is asked for its share, by weight, of what a refutation lacks.
FULL_ROUND = 4  # Each is asked for all of it.


class AverageFrame:
    """A set that is being searched for a cost below `beta`."""

    serial: int  # Tells the frame from the others that have stood in its place.
    opened_at: int  # The work done before it.
    stage: int
    size: int
    weight: int
    digest: int
    depth: int
    beam_width: int  # Unless it is 0, only so many options are tried, and nothing is proved.
    is_one_ply: int  # Its options are bounded, but none is tried.
    branching: int  # No query leaves more blocks of the set,
    finishing: int  # or finishes more of its rows.

    beta: int
    lower: int  # What the cache knew the set to cost at least.
    best: int  # The cost of the best plan so far.
    plan_length: int  # NONE while there is no plan.
    least_pruned: int  # The least bound of the options that were dismissed.
    value: int  # At the end: the set's cost, or a lower bound that reaches beta.

    attempt: int  # Its citations are logged under this hash.
    has_cited: int
    lemma: int  # At the end: the name of what proves `value`, or NO_NAME if counting does.

    spine_scale: (
        int  # Of its multipliers for the spine bound: 0 if it has none, and NONE until that is decided.
    )
    spine_steps: int
    spine_tail: int  # The most that a spine collects after its first step.

    # Where its parts start in the arrays of the state. `open_frame` lays them out.
    rows_at: int
    sorted_rows_at: int  # The rows again, sorted into the blocks of `query`.
    levels_at: int  # In `levels`, and in `cheapest`.
    cheapest_count: int
    plan_at: int
    block_plans_at: int
    symmetries_at: int
    symmetry_count: int
    cited_count: int  # The proof needs only so many of its symmetries, which come first.

    first_option: int
    next_option: int
    end_option: int
    options_away: int  # How many jobs have taken some of its options, and have yet to report.

    query: int  # The option that is being tried, or NONE.
    query_bound: int  # A lower bound on its cost: what the set pays for it, and the values of its blocks.
    first_block: int
    end_block: int
    block: int  # The block that is being searched.
    blocks_away: int
    round: int
    unsolved_count: int  # Of the blocks that had no plan at first.
    turn: int  # How many of them the round has reached,
    waiting_weight: int  # and the weight of the others.


class AverageOption:
    """A query that is worth trying."""

    query: int
    bound: int  # A lower bound on its cost.
    key: float  # The option with the least key is tried first.


class AverageBlock:
    """A block of the query that is being tried."""

    code: int
    start: int  # Within its frame's sorted rows.
    size: int
    weight: int
    digest: int
    value: int  # A lower bound on its cost, or the cost itself once it has a plan.
    counted: int  # The value before any lemma.
    lemma: int  # The name of the lemma that gives the value, or NO_NAME if counting does.
    plan_length: int  # NONE while there is no plan.
    was_scanned: int  # Whether the cache knows more of it than a scan would tell.
    is_away: int  # Whether a job has taken it, and has yet to report.


class AverageRegisters:
    top: int  # The level of the deepest frame; NONE until the job's own is opened.
    given_options: int  # How many options came with the job, or NONE.
    serial: int  # Of the latest frame.
    stamp: int  # The latest that was put in an array of marks.
    lemma_bytes: int
    text_bytes: int  # The most text that those bytes stand for.
    row_characters: int  # The most that a row takes in a list.
    spine_steps: int  # As the job has them.


class AverageCounters:
    """The part of `AverageStatistics` that kernels count."""

    work: int
    scans: int
    tries: int
    simd_scans: int
    size_scans: int
    early_exits: int
    one_ply_bounds: int
    finisher_scans: int
    cache_hits: int
    lemmas: int
    shares_asked: int
    thin_guesses: int
    symmetric_queries: int
    witness_cutoffs: int
    huffman_bounds: int
    equal_splits: int
    lookaheads: int
    spine_bounds: int


class AverageData(NamedTuple):
    """What every worker reads and none changes."""

    game: Game
    uses_cache: bool
    uses_simd: bool
    uses_size_scan: bool
    uses_early_exit: bool
    uses_one_ply: bool
    uses_finishers: bool
    uses_shares: bool
    uses_thin_guesses: bool
    uses_huffman: bool
    uses_equal_splits: bool
    uses_lookahead: bool
    least_spine_rows: int
    branching: int  # No query leaves more blocks of the table,
    finishing: int  # or finishes more rows.
    infinity: int  # More than any tree costs.
    padded_codes: (
        Array  # The codes by row, flat, each row padded to `stride` with a query that tells nothing.
    )
    stride: int
    weights: Array
    queries_by_cost: Array  # The table's queries, cheapest first.
    salts: Array  # A set's digest is the sum over its rows, as in Zobrist hashing.
    finisher_start: Array  # Row f is finished by finishers[finisher_start[f] : finisher_start[f + 1]].
    finishers: Array
    row_images: Array  # (symmetries, rows)
    query_images: Array  # (symmetries, queries)
    first_symmetry: int  # The number that the proof has for the first of these.
    witness: Array  # For each row of the HD witness, its k; 0 for the others.
    response_bits: Array  # (words, rows): a bit for each response of each query, set if the row gives it.
    query_by_bit: Array  # (words, 64)


class AverageState(NamedTuple):
    """One worker's search, which can stop after any step and go on later."""

    registers: Array  # One AverageRegisters.
    counters: Array  # One AverageCounters.
    caller: (
        Array  # One AverageFrame that stands above the first. Its one block, `blocks[0]`, is the job's set.
    )

    # Stacks, on which each frame has its range.
    frames: Array
    options: Array
    blocks: Array
    unsolved: Array  # The places of blocks, the largest first.
    rows: Array
    levels: Array  # By rank within a set; see `counting`.
    cheapest: Array  # Queries; see `list_cheapest`.
    plans: Array
    symmetries: Array

    # The multipliers of the spine bound, for the frames of the first levels.
    prices: Array  # (levels, rows)
    kraft: Array  # (levels, steps)

    # Scratch for splitting a set. The first two are all 0 between steps.
    block_by_code: Array  # One more than the block's index.
    size_by_code: Array
    label_by_code: Array
    block_by_rank: Array
    block_keys: Array  # For sorting the blocks by code.

    # A row, query or label is marked while its entry holds the current stamp.
    row_marks: Array
    query_marks: Array
    label_marks: Array
    orbit: Array

    # Scratch for Huffman's bound.
    place_by_label: Array
    label_weights: Array
    merged_weights: Array

    # Scratch for the lookahead. The last two are all 0 between steps.
    block_labels: Array
    bits_by_label: Array
    done_weights: Array  # By query.

    # Scratch for finding equal splits.
    option_by_digest: Array  # Its length is a power of two.
    block_by_other_code: Array

    # Scratch for the SIMD scans.
    level_rises: Array  # The ranks at which a set's levels go up by one.
    tile: Array  # The codes of a set's rows for one vector of queries.
    grains: Array  # By rank; see `lanes`.
    grains_owed: Array
    lane_sizes: Array  # A vector for each code.
    lane_bounds: Array
    lane_pairs: Array
    lane_branching: Array
    lane_finishing: Array
    lane_dismissed: Array

    lemmas: Array  # The latest records of the log; empty if no proof is wanted.
