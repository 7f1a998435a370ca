"""The switches, tuning values and counters of the search for HD.

docs/development/haystack-search.md explains each switch.
"""

from dataclasses import dataclass

from hdsolve.runtime.parameters import Parameters, Statistics, switch


@dataclass(frozen=True, kw_only=True)
class HaystackParameters(Parameters):
    local_search: bool = switch()
    peeling: bool = switch()
    exchanges: bool = switch()
    exact_nodes: bool = switch()
    witness_search: bool = switch()
    all_k: bool = switch()
    siblings: bool = switch()
    shortlist: bool = switch(needs=("disjoint_blocks", "unit_cost"))
    symmetry: bool = switch(needs=("disjoint_blocks",))
    loose_bounds: bool = switch()

    # Exact nodes are tried on tables up to this size. Each takes about a millisecond, a thousand compiled ones' time.
    exact_rows: int = 16
    exact_cells: int = 256
    exact_node_limit: int = 48

    # Work is counted in units of about a nanosecond. So much is done before symmetry is sought or a worker woken.
    first_work: int = 3_000_000
    first_work_per_cell: int = 1
    # The length of one job's turn.
    turn_work: int = 50_000_000
    # A job is first tried without its stabiliser, for about as long as computing that would take.
    trial_work: int = 3_000_000
    trial_work_per_block: int = 400
    # How far one turn may descend.
    levels: int = 40


@dataclass(kw_only=True, slots=True)
class HaystackStatistics(Statistics):
    nodes: int = 0  # Of the compiled search, and of an exact proof that closed the gap.
    exact_proofs: int = 0
    local_searches: int = 0
    peelings: int = 0  # After the first bounds.
    exchange_searches: int = 0
    witness_searches: int = 0
    all_k_solves: int = 0  # LPs that were solved for several k at once.
    dropped_siblings: int = 0
    shortlisted_queries: int = 0  # Branchings whose query came from the shortlist.
    symmetry_searches: int = 0
    symmetric_blocks: int = 0  # Blocks that needed no search, as the images of refuted ones.
    loose_bounds: int = 0  # Upper bounds proved on the way down.
