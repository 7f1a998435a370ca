"""The switches, tuning values and counters of the depth search. Work is in units of about one cell."""

from dataclasses import dataclass

from hdsolve.model.limits import MAX_PLAN_QUERIES
from hdsolve.runtime.parameters import Parameters, Statistics, switch


@dataclass(frozen=True, kw_only=True)
class DepthParameters(Parameters):
    """docs/development/depth.md says what each switch does."""

    cache: bool = switch()
    cores: bool = switch(needs=("exact_answers", "subsets_no_harder"))
    similar: bool = switch(needs=("exact_answers", "subsets_no_harder"))
    counting: bool = switch(needs=("exact_answers",))
    covering: bool = switch(needs=("exact_answers",))
    ranking: bool = switch()
    simd: bool = switch(needs=("disjoint_blocks", "unit_cost"))
    last_levels: bool = switch(needs=("disjoint_blocks", "unit_cost"))
    parting: bool = switch(needs=("disjoint_blocks", "unit_cost"))
    witness: bool = switch(needs=("exact_answers", "subsets_no_harder"))
    specifying: bool = switch(needs=("exact_answers", "subsets_no_harder"))
    spine: bool = switch()
    symmetry: bool = switch(needs=("disjoint_blocks",))

    # Symmetry, a small witness and specifying sets are sought only if this much work leaves a depth undecided.
    first_allowance: int = 30_000_000
    # Specifying sets wait until the search has done so many times the work of their first step.
    specifying_delay: int = 1
    # The work between two looks at the clock.
    slice_work: int = 3_000_000
    # Below this depth a node is cheaper to search than its group is to find.
    symmetric_depth: int = 4
    # Below this depth a node is cheaper to search than to hand to a helper.
    split_off_depth: int = 3
    # A helper takes over queries that add up to about this much work, or more.
    batch_work: int = 50_000_000
    # A search that ends sooner never starts a helper.
    solo_seconds: float = 0.05
    # The least work spent on the tree's average. A step of that search achieves far less on labels.
    polish_work: int = 100_000_000
    label_polish_work: int = 1_000_000
    # Where cells are uncertain, the search ends with its bounds open once a plan has more queries than this.
    longest_plan: int = MAX_PLAN_QUERIES

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("first_allowance", "slice_work"):
            if getattr(self, name) == 0:
                raise ValueError(f"DepthParameters.{name} is 0; give a whole number, 1 or more")


@dataclass(kw_only=True, slots=True)
class DepthStatistics(Statistics):
    """What the master did in this sitting. The helpers' work is not counted."""

    work: int = 0
    nodes: int = 0
    queries_tried: int = 0
    cache_hits: int = 0
    partings: int = 0  # Nodes that were decided by the search for a query that parts all their rows.
    cores_reused: int = 0  # Those of similar sets that struck out a query.
    simd_scans: int = 0
    adversaries: int = 0  # Vectors of responses whose specifying sets were sought.
    specifying_work: int = 0  # What that took, beside `work`.
    jobs: int = 0  # How often it asked whether some rows fit in a budget.
    helper_jobs: int = 0  # How many answers of helpers it took in.
