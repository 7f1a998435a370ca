"""The tuning values of the randomized search."""

from dataclasses import dataclass

from hdsolve.trees.average.parameters import AverageParameters


@dataclass(frozen=True, kw_only=True)
class RandomizedParameters(AverageParameters):
    """Those of the average search, which finds the columns, and a few more."""

    first_proof_work: int = 10**8
    proof_share: int = 4  # The lower bound gets one part of the work for so many that find columns.
    most_unmerged_orbits: int = (
        4096  # With more, the LP has one variable for orbits that all trees treat alike.
    )
