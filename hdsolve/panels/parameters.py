"""The switches and tuning values of the search for a panel."""

from dataclasses import dataclass

from hdsolve.covering.parameters import CoverParameters
from hdsolve.runtime.parameters import switch


@dataclass(frozen=True, kw_only=True)
class PanelParameters(CoverParameters):
    counting: bool = switch(needs=("certain_cells",))

    # The table's symmetries are sought only if so much work leaves a gap. Tables that take cuts seldom have any.
    plain_work: int = 25_000_000
    plain_work_with_cuts: int = 1_000_000_000
    most_work: int = 2**62  # The search then ends with its bounds.
