"""The switches, tuning values and counters of the randomized search."""

from dataclasses import dataclass

from hdsolve.runtime.parameters import Statistics, switch
from hdsolve.trees.average.parameters import AverageParameters


@dataclass(frozen=True, kw_only=True)
class RandomizedParameters(AverageParameters):
    """Those of the average search, which finds the columns, and a few more."""

    smoothing: bool = switch()

    exact_rounds: int = 24  # So many columns come from the exact master before smoothing, and again after it.
    most_unsmoothed_orbits: int = 12  # With so few, the exact master needs few rounds.
    smoothing_halvings: int = 3  # A smoothed prior starts from the LP's share of 1, halved so often.
    first_proof_work: int = 10**8
    proof_share: int = 4  # The lower bound gets one part of the work for so many that find columns.
    most_unmerged_orbits: int = (
        4096  # With more, the LP has one variable for orbits that all trees treat alike.
    )


@dataclass(kw_only=True, slots=True)
class RandomizedStatistics(Statistics):
    """How many priors were priced."""

    exact_rounds: int = 0
    smoothed_rounds: int = 0
