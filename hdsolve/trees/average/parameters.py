"""The switches, tuning values and counters of the average search."""

from dataclasses import dataclass

from hdsolve.runtime.parameters import Parameters, Statistics, switch


@dataclass(frozen=True, kw_only=True)
class AverageParameters(Parameters):
    """docs/development/tree-search.md describes each switch. A unit of work is about one cycle of the processor."""

    cache: bool = switch()
    simd: bool = switch()
    size_scan: bool = switch()
    early_exit: bool = switch()
    finishers: bool = switch(needs=("maxima_finish", "unit_cost"))
    one_ply: bool = switch()
    shares: bool = switch()
    thin_guesses: bool = switch(needs=("has_guesses",))
    huffman: bool = switch(needs=("stops_at_one_label",))
    lookahead: bool = switch(needs=("shared_labels", "unit_cost"))
    spine: bool = switch(needs=("stops_at_one_label", "unit_cost"))
    own_paths: bool = switch(needs=("stops_at_one_label",))
    equal_splits: bool = switch()
    symmetry: bool = switch(needs=("disjoint_blocks",))
    witness: bool = switch(needs=("unit_cost",))
    greedy_rules: bool = switch()
    beam: bool = switch()
    rising_targets: bool = switch()

    slice_work: int = 4_000_000  # Between two looks at the clock.
    job_work: int = 200_000  # What starting a job from Python costs.
    first_round_work: int = (
        10_000_000  # What the first round gives to the lower bound, and again to the plan.
    )
    closing_share: int = 24  # A round gives so many times as much to closing the gap.
    symmetry_share: float = 0.25  # Of the time left, what finding the symmetry may take.
    greedy_share: float = 0.5  # And what the greedy rules may take.
    solo_seconds: float = 0.01  # A job that ends sooner is not spread over the workers.
    least_split_rows: int = 8  # A smaller set is not worth a job.
    most_huffman_blocks: int = 8  # With more responses, and no costs or shared labels, counting is as good.
    first_spine_work: int = 200_000_000  # A search that ends sooner never tries the spine bound.
    least_spine_gain: float = 1.03  # It is kept if it gives the whole table so many times the counting bound.
    least_spine_labels: int = 10  # A set with fewer is quickly searched.
    spine_turns: int = 20  # Of the ascent, for one set.
    most_spine_steps: int = 128
    most_spine_work: int = 60_000_000  # For one set.
    first_path_work: int = 200_000_000  # A search that ends sooner never seeks the rows' own paths.
    least_needle_rows: int = 200  # A smaller table is searched first, however far counting falls short.
    most_stacked_blocks: int = 2**22
    most_cost: int = 2**60  # Weights are rounded down until every cost is below this.


@dataclass(kw_only=True, slots=True)
class AverageStatistics(Statistics):
    """The work of jobs that were spread over several workers is not counted."""

    work: int = 0
    scans: int = 0  # Sets on which all queries were bounded,
    simd_scans: int = 0  # and those of them that took 64 queries at a time.
    size_scans: int = 0  # Those of the latter that needed only the sizes of blocks.
    early_exits: int = 0  # Vectors of queries that were beaten before the set's last row.
    one_ply_bounds: int = 0  # Blocks that were bounded by a scan alone.
    finisher_scans: int = 0  # Sets on which the finishing queries went first.
    tries: int = 0  # Queries whose blocks were formed.
    cache_hits: int = 0
    lemmas: int = 0  # Bounds that were newly proved for a set, whether or not a proof is kept.
    shares_asked: int = 0  # Blocks that were asked for only their share of a refutation.
    thin_guesses: int = 0  # Guesses that only their thin path refuted.
    huffman_bounds: int = 0  # Blocks that were bounded by Huffman's code.
    lookaheads: int = 0  # Blocks that were bounded by their best first query.
    spine_bounds: int = 0  # Sets that were given multipliers for the spine bound.
    own_paths: int = 0  # Rows whose least path was bounded.
    equal_splits: int = 0  # Options dropped for one that leaves the same blocks and is no dearer.
    symmetric_queries: int = 0  # Options dropped as images of others.
    witness_cutoffs: int = 0  # Sets that a witness refuted, or whose bound it raised.
    greedy_plans: int = 0  # Trees of the greedy rules that were offered.
    beam_searches: int = 0
    rising_targets: int = 0
    branches: int = 0  # Jobs that were split off for other workers.
