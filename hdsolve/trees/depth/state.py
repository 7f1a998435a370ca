"""What one engine of the depth search changes as it runs.

A node's *level* is the number of queries above it, and its *depth* the number that it may still ask. With
costs or uncertain cells it also has a *budget*: what those queries may cost, in units.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, record_type
from hdsolve._jit.simd import LANES, aligned_zeros
from hdsolve.model.partition import Partition, new_partition
from hdsolve.trees.cache import Cache
from hdsolve.trees.depth.data import DepthData

NONE = -1
# Labels are counted modulo this power of two. The counts only guide the order of the search.
LABEL_BINS = 4
# So many cores of each depth are kept for similar sets, or more if all their masks fit in so many words.
RECENT_CORES = 64
_RECENT_WORDS = 2**26
# The solver for the last two levels may scan a node's whole set for each block, and all within one step. So it
# takes only queries with at most so many blocks.
TWO_LEVEL_BLOCKS = 256
# A slice ends once the log holds so many words.
LOG_WORDS = 2**17
_LOGGED_NAMES = 2**16
TILE_ROWS = 255  # So many are counted in bytes.

# The phases of a node.
FRESH = 0  # It has its rows and its depth.
WANTS_GROUP = 1  # The engine must leave it one query of each orbit.
READY = 2  # Its queries are yet to be bounded and ranked.
CHOOSING = 3  # It needs another query.
SPLIT = 4  # Its query's blocks are being searched.
FOUND_PLAN = 5  # It becomes FITS once the plan is cached.
OUT_OF_QUERIES = 6  # It becomes REFUTED once the core is logged and cached.
FITS = 7
REFUTED = 8
OVERGROWN = 9  # Its plan is past the limit, which ends the job.

# A lemma in the log is a header of these words, the names that it cites, its rows, and its path.
LEMMA_NAME = 0
LEMMA_KIND = 1
LEMMA_NEED = 2  # The depth, or the cost, that it proves its core to need.
LEMMA_CITATIONS = 3
LEMMA_ROWS = 4
LEMMA_PATH = 5  # How many pairs of a query and a code.
LEMMA_HEADER = 6
# With budgets, the word LEMMA_KIND also holds the depth that the lemma assumes plus 1, or 0, above these bits.
KIND_BITS = 2


class DepthNode:
    """Whether the set `rows[start : start + size]` fits in `depth` and `budget`. The fields `is_…` are 0 or 1."""

    phase: int
    start: int
    size: int
    blocks_start: int  # Where in `rows` its blocks are laid out.
    depth: int
    budget: int
    need: int  # Once it is refuted: the least that its core can cost, which is above the budget.
    cost: int  # The worst case of its plan so far.
    digest: int  # Of the set and the depth, for the cache.
    query: int  # The one that it is trying.
    code: int  # Of the block that is being searched.
    block: int  # That block's place among the node's blocks, or NONE before the first.
    block_count: int
    plan_start: int
    plan_end: int
    is_ranked: int  # Its queries have scores.
    is_ranking_due: int  # It ranks them if its first fails.
    is_symmetric: int  # It tries only one query of each orbit.
    is_counted: int  # Counting over its whole set struck out a query.
    citation_count: int
    tries: int  # How many queries it has taken up,
    work_before: int  # and the engine's work before the first.
    anchor: int  # One row of its core, or NONE while that is empty.
    lemma: int  # The name of the lemma that refutes it.


class DepthBlock:
    """The rows `rows[start : start + size]`, which have one code under a node's query."""

    code: int
    start: int
    size: int
    hardness: int  # How likely it is to fail; NONE once it has a plan.
    plan_start: int
    plan_end: int


class DepthStatus:
    level: int  # Of the node that is being searched.
    root_level: int  # The nodes above it only record the job's path.
    is_forced: int  # The root may try only one given query.
    is_logging: int
    log_length: int
    has_group: int
    spine_length: int
    handed_cores: int  # How many cores a helper has just handed in,
    handed_level: int  # and for which node.
    symmetric_depth: int
    stamp: int  # A new number for each scan that leaves marks, so that they need no clearing.


class DepthCounters:
    work: int  # In units of about one cell of the table.
    nodes: int
    queries_tried: int
    cache_hits: int
    partings: int
    cores_reused: int
    simd_scans: int


class BlockMark:
    """What a scan of the last two levels knows of the block with one code."""

    stamp: int  # Of the latest scan that met the block.
    row: int  # The first that it met there.
    query: int  # One that finishes the block, or NONE if none was needed so far.


class RecentCore:
    anchor: int
    need: int
    lemma: int


class DepthStack(NamedTuple):
    status: Array  # One DepthStatus.
    counters: Array  # One DepthCounters.

    spine_queries: Array  # Those of the job's spine, in its order.
    spine_codes: Array  # By query: the code that leads on along the spine, or 0.

    # By level.
    nodes: Array
    blocks: Array
    untried: Array  # The mask of the queries that might still work.
    core_masks: Array  # The mask of the queries that give all the node's core one code; then its `allowed`.
    query_needs: Array  # By query: the least that a tree for the core costs, if it starts with that query.
    scores: Array  # By query; the least is tried first.
    citations: Array  # The names of the lemmas that the node's own will cite.

    # The nodes' sets and plans, one after another.
    rows: Array
    plan: Array

    # By depth, a ring each.
    recent_cores: Array
    recent_masks: Array
    recent_counts: Array  # How many cores were ever put in the ring.

    log: Array
    logged_names: Array  # A hash table, without probing, of the lemmas that were logged lately.

    # Room for one step.
    block_sizes: Array  # By code. It is all 0 between steps.
    bin_sizes: Array  # By code and label bin. It is all 0 between steps.
    block_ends: Array  # By code.
    sample_bins: Array  # The label bin of each row of a sample.
    label_stamps: Array  # By label: the latest scan that met it.
    core_rows: Array
    affinities: Array  # By place in `core_rows`: how like the core the row is.
    pair_mask: Array  # A mask of queries, such as those that keep two rows together.
    tile: Array  # By row of a set, its codes at one vector of queries.
    lane_sizes: Array  # By code, its block at each of those queries.
    lane_values: Array
    spread_blocks: Partition
    largest_blocks: Array  # By query.
    block_needs: Array  # By size: the least that a block of so many rows costs.
    rivals: Array  # The rows that the path of a cover's anchor must remove.
    removing: Array  # By row: the mask of the queries that remove it from that path.
    unshared_costs: Array  # By query: what is left of its cost.
    shared_out: Array  # The mask of the queries that have nothing left.
    joined_plan: Array
    payload: Array  # Of a record of the cache.
    outer_marks: Array  # A BlockMark for each code of the last query but one.
    inner_marks: Array  # The same for the last query.


class DepthState(NamedTuple):
    """All that the kernels are handed."""

    data: DepthData
    stack: DepthStack
    cache: Cache


def _ring_size(data: DepthData, levels: int, core_words: int) -> int:
    """How many cores of a depth are kept: a power of two. It takes more of them to strike out more queries."""
    if data.has_budgets or data.game.rules.shared_labels:
        return RECENT_CORES
    wanted = min(2 * len(data.game.codes), _RECENT_WORDS // (levels * core_words))
    return 1 << (max(wanted, RECENT_CORES).bit_length() - 1)


def new_stack(data: DepthData) -> DepthStack:
    queries, rows = data.game.codes.shape
    words = len(data.all_queries)
    levels = len(data.capacity) + 2
    codes = int(data.game.responses.max()) + 1
    core_words = words + data.allowed.shape[1]
    widest_cell = max(1, data.allowed.shape[1] // words)
    budgeted_queries = queries if data.has_budgets else 0
    budgeted_rows = rows if data.has_budgets else 0
    # A plan at the limit may be followed by one more from the cache, or by a guess of every row.
    plan_room = 2 * data.longest_plan + rows + levels
    # A step logs one lemma, which may cite one for each query, list every row, and spell a path.
    longest_step = LEMMA_HEADER + queries + rows + 2 * levels
    if data.game.rules.shared_labels:
        # In the last two levels, each block may first log a lemma on two rows for each query.
        longest_step += min(codes, TWO_LEVEL_BLOCKS) * queries * (LEMMA_HEADER + 2)
    ring = _ring_size(data, levels, core_words)
    return DepthStack(
        status=np.zeros(1, record_type(DepthStatus)),
        counters=np.zeros(1, record_type(DepthCounters)),
        spine_queries=np.zeros(queries, np.int64),
        spine_codes=np.zeros(queries, np.int64),
        nodes=np.zeros(levels, record_type(DepthNode)),
        blocks=np.empty((levels, codes), record_type(DepthBlock)),
        untried=np.empty((levels, words), np.uint64),
        core_masks=np.empty((levels, core_words), np.uint64),
        query_needs=np.zeros((levels, budgeted_queries), np.int64),
        scores=np.empty((levels, queries), np.int64),
        citations=np.empty((levels, queries), np.int64),
        rows=np.empty(levels * rows * widest_cell, np.int32),
        plan=np.empty(plan_room, np.int32),
        recent_cores=np.empty((levels, ring), record_type(RecentCore)),
        recent_masks=np.empty((levels, ring, core_words), np.uint64),
        recent_counts=np.zeros(levels, np.int64),
        log=np.empty(LOG_WORDS + longest_step, np.int64),
        logged_names=np.zeros(_LOGGED_NAMES, np.int64),
        block_sizes=np.zeros(codes, np.int32),
        bin_sizes=np.zeros((codes + data.game.set_masks.shape[1]) * LABEL_BINS, np.int32),
        block_ends=np.empty(codes, np.int32),
        sample_bins=np.empty(rows, np.int32),
        label_stamps=np.zeros(data.label_count, np.int64),
        core_rows=np.empty(rows, np.int32),
        affinities=np.empty(rows, np.int64),
        pair_mask=np.empty(words, np.uint64),
        tile=aligned_zeros(TILE_ROWS * LANES, np.uint8),
        lane_sizes=aligned_zeros(codes * LANES if data.use_simd else LANES, np.uint16),
        lane_values=aligned_zeros(LANES, np.uint16),
        spread_blocks=new_partition(0, codes),
        largest_blocks=np.empty(budgeted_queries, np.int64),
        block_needs=np.empty(rows + 1, np.int64),
        rivals=np.empty(budgeted_rows, np.int32),
        removing=np.empty((budgeted_rows, words), np.uint64),
        unshared_costs=np.empty(budgeted_queries, np.int64),
        shared_out=np.empty(words, np.uint64),
        joined_plan=np.empty(plan_room, np.int32),
        payload=np.empty(plan_room + 2 * core_words, np.int32),
        outer_marks=np.zeros(codes, record_type(BlockMark)),
        inner_marks=np.zeros(codes, record_type(BlockMark)),
    )
