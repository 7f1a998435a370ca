"""What the kernels read and write.

A *state* is a set of rows, the asked queries that are uncertain on one of them, and the depth that is left. Its
*key* is that depth, then a bit for each row, then a bit for each query. A row's weight in a state is its base
weight divided by the sizes of its cells at the asked queries, rounded down.
"""

from typing import NamedTuple

from hdsolve._jit.kernels import Array
from hdsolve.model.partition import Partition
from hdsolve.model.rules import Game

NONE = -1
UNCAPPED = 2**40  # The depth of every state, where there is no cap.
WORD_BITS = 64

# Why `advance` returned.
PAUSED = 0
DONE = 1
NEEDS_ROOM = 2

# A record is a run of words in `UncertainCache.words`, and never changes. These come first. Then come its key, the
# records of its plan's blocks, and the records that its proof cites.
VALUE = 0  # A lower bound on the state's cost.
QUERY = 1  # The first query of a plan that meets it, or NONE.
PLAN_SIZE = 2
EARLIER = 3  # The record that this one took over from, or NONE.
CHILDREN = 4
CITED = 5
KEY = 6


class TollArrays(NamedTuple):
    """Row f has the cases from `first_cases[f]` up to `first_cases[f + 1]`. The module `tolls` says what they are."""

    forks: Array  # For each row, a query or NONE.
    first_cases: Array
    starts: Array  # Case c has the places from `starts[c]` up to `starts[c + 1]` of the next two.
    contenders: Array
    amounts: Array


class UncertainData(NamedTuple):
    """A problem under one prior."""

    game: Game
    sizes: Array  # (queries, rows): the responses in each cell.
    uncertain_queries: Array  # For each row, the bits of the queries at which its cell is uncertain.
    by_cost: Array  # The table's queries, cheapest first.
    groups: Array  # For each row, its group or NONE. No leaf holds rows of two groups.
    tolls: TollArrays
    row_words: int
    infinity: int
    equal_splits: bool
    shares: bool
    heavy_rows: bool
    keeps_proof: bool


class UncertainFrame:
    """A state that is being searched for a cost below `best`. Its rows are a range of the level above."""

    start: int
    stop: int
    weight: int
    best: int  # The target, and then the cost of the best plan.
    best_query: int
    best_children: int
    least_refuted: int  # The least bound of the options that did not beat `best`.
    cited: int
    arity: int  # The most blocks of any query here, and so in any state below.
    useful: int  # How many queries and guesses tell something here.
    options: int
    next_option: int
    query: int  # The option being tried, or NONE.
    price: int  # Its cost if every block meets its bound.
    blocks: int
    next_block: int


class UncertainBlock:
    """A block, not yet done, of the option being tried."""

    start: int
    stop: int
    weight: int
    counted: int  # Its bound by counting or by tolls, which needs no lemma.
    bound: int
    record: int
    heaviest: int  # The weight of its heaviest row.
    promise: float  # Its share of a refutation is in proportion to this.
    is_asked: int  # Whether it has been searched in this round of the option.


class UncertainTotals:
    level: int  # Of the top frame. Level 0 only holds the job's rows.
    beam_width: int
    first: int
    used_words: int
    records: int
    listed: (
        int  # How many rows and asked queries the records' states have in all, if a job starts at the root.
    )
    work: int
    nodes: int
    tries: int
    cache_hits: int
    toll_bounds: int
    equal_splits: int
    shares_asked: int
    heavy_blocks: int


class UncertainStack(NamedTuple):
    """Each array has a line for each level."""

    frames: Array
    keys: Array
    rows: Array  # The blocks of the option being tried, one after another,
    weights: Array  # and their weights there.
    blocks: Array
    options: Array  # Queries, the most promising first.
    useful_costs: Array  # Ascending.
    children: Array  # The records of the best plan's blocks.
    cited: Array


class UncertainCache(NamedTuple):
    words: Array
    slots: Array  # A hash table with linear probing: the latest record of each state, or NONE.


class UncertainScratch(NamedTuple):
    partition: Partition
    key: Array
    weight_of_row: Array
    weight_of_group: Array  # NONE between uses.
    groups_met: Array
    is_in_block: Array  # For each row. False between uses.
    leaves: Array
    merged: Array
    scores: Array  # For each option.
    block_members: (
        Array  # By code: a bit for each of the state's first 64 rows. All three are 0 between scans.
    )
    block_sizes: Array
    block_masses: Array
    codes_met: Array
    splits: Array  # For each option, its `block_members` in ascending order, and then 0.
    split_slots: Array  # A hash table of options, by their splits.
    is_excluded: Array  # For each query and guess, whether the job's root may not ask it.


class UncertainState(NamedTuple):
    data: UncertainData
    stack: UncertainStack
    cache: UncertainCache
    scratch: UncertainScratch
    totals: Array  # One UncertainTotals.
