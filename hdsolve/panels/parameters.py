"""The switches and tuning values of the search for a panel."""

from dataclasses import dataclass

from hdsolve.covering.parameters import CoverParameters
from hdsolve.runtime.parameters import switch


@dataclass(frozen=True, kw_only=True)
class PanelParameters(CoverParameters):
    counting: bool = switch(needs=("certain_cells",))

    plain_work: int = 20_000_000  # The table's symmetries are sought only if so much work leaves a gap.
    most_work: int = 2**62  # The search then ends with its bounds.
