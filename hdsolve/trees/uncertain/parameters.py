"""The switches, tuning values and counters of the search on uncertain cells."""

from dataclasses import dataclass

from hdsolve.runtime.parameters import Parameters, Statistics, switch


@dataclass(frozen=True, kw_only=True)
class UncertainParameters(Parameters):
    """docs/development/uncertain-search.md describes each switch. A unit of work is about one cell read."""

    huffman: bool = switch()
    tolls: bool = switch(needs=("stops_at_one_label",))
    forks: bool = switch(needs=("stops_at_one_label",))
    equal_splits: bool = switch()
    shares: bool = switch()
    heavy_rows: bool = switch()
    beam: bool = switch()
    polish: bool = switch()
    rising_targets: bool = switch()

    slice_work: int = 1_000_000  # Between two looks at the clock.
    job_work: int = 20_000  # What starting a job from Python costs.
    first_round_work: int = 2_000_000  # What the first round gives to the lower bound, and again to the plan.
    closing_share: int = 4  # A round gives so many times as much to closing the gap.
    most_grouped_rows: int = 2048  # Huffman's bound looks for partable rows among so many of the heaviest.
    most_toll_cells: int = 2**23  # The heaviest rows get tolls, until so many cells have been compared.
    solo_seconds: float = 0.2  # A search that ends sooner never starts a helper.
    most_cost: int = 2**60  # Weights are scaled so that every cost is below this.


@dataclass(kw_only=True, slots=True)
class UncertainStatistics(Statistics):
    """What the search has done."""

    work: int = 0
    nodes: int = 0  # States whose queries were listed.
    tries: int = 0  # Queries whose blocks were formed.
    cache_hits: int = 0
    toll_bounds: int = 0  # Blocks that the tolls bounded better than Huffman's code did.
    forked_rows: int = 0  # Rows whose tolls depend on the response of one of their cells.
    equal_splits: int = 0  # Queries dropped for one that splits alike and costs no more.
    shares_asked: int = 0  # Blocks that were asked for only their share of a refutation.
    heavy_blocks: int = 0  # Blocks whose share was raised for a heavy row.
    beam_searches: int = 0
    polished_subtrees: int = 0  # Subtrees that were replaced by cheaper ones.
    rising_targets: int = 0
    exact_states: int = 0  # States that had to be solved again without rounding.
