"""The switches, tuning values and counters of the covering solver."""

from dataclasses import dataclass

from hdsolve.runtime.parameters import Parameters, Statistics, switch


@dataclass(frozen=True, kw_only=True)
class CoverParameters(Parameters):
    """docs/development/covering.md describes each switch. A unit of work is about one cycle of the processor."""

    local_search: bool = switch()
    multipliers: bool = switch()
    bans: bool = switch()
    last_query: bool = switch()
    symmetry: bool = switch()
    minimal_pairs: bool = switch()
    dominance: bool = switch()
    forced_queries: bool = switch()
    cuts: bool = switch()
    fractional_branching: bool = switch()
    rounding: bool = switch()

    slice_work: int = 10_000_000  # Between two looks at the clock.
    call_work: int = 500_000  # What a return to Python costs.
    first_local_work: int = 1_000_000
    uncut_work: int = 4_000_000  # Cuts are sought only if so much search leaves a gap.
    batch: int = 512  # How many pairs are sought at a time.
    most_cells: int = 2**30  # Of the pool: pairs times queries.


@dataclass(kw_only=True, slots=True)
class CoverStatistics(Statistics):
    work: int = 0
    nodes: int = 0
    relaxations: int = 0
    bans_by_cost: int = 0
    last_queries: int = 0  # Nodes that could afford only one more query.
    bans_by_symmetry: int = 0
    drops: int = 0  # Of queries that others can replace.
    forced_queries: int = 0
    cuts: int = 0
    fractional_branches: int = 0
    roundings: int = 0
    swaps: int = 0  # Of the local search.
    pairs: int = 0  # In the pool.
