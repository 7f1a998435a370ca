"""The switch, tuning values and counters of the allocation solver."""

from dataclasses import dataclass

from hdsolve.lp.covering import GUIDED_FROM
from hdsolve.runtime.parameters import Parameters, Statistics, switch


@dataclass(frozen=True, kw_only=True)
class AllocationParameters(Parameters):
    float_guide: bool = switch()  # Floats guess each basis, so that few exact pivots are left.
    guided_from: int = GUIDED_FROM  # The least `pivoting_work` of a program that is guided.
    slice_seconds: float = 0.2  # How long a job solves rows before the progress is reported.
    # Generous estimates of what certifying and printing cost, which the solver leaves time for.
    seconds_per_optimum: float = 1e-4
    seconds_per_number: float = 6e-6
    seconds_per_long_work: float = 4e-7
    seconds_per_name: float = 2e-7
    spare_seconds: float = 0.3  # This much of that work may come after the time limit.


@dataclass(kw_only=True, slots=True)
class AllocationStatistics(Statistics):
    programs: int = 0
    exact_pivots: int = 0
