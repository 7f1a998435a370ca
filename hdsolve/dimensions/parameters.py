"""The tuning values and the counters of the searches for the dimensions."""

from dataclasses import dataclass

from hdsolve.runtime.parameters import Parameters, Statistics


@dataclass(frozen=True, kw_only=True)
class DimensionParameters(Parameters):
    # The memory for the sets of rows that the search for the Littlestone dimension has met.
    memo_bytes: int = 256 * 2**20
    # However little time is left, a turn is no shorter than this.
    least_turn_seconds: float = 0.05


@dataclass(kw_only=True, slots=True)
class DimensionStatistics(Statistics):
    turns: int = 0
    covers: int = 0  # How many vectors of responses were given a specifying set,
    searched_covers: int = 0  # and for how many of them greedy's was too large.
