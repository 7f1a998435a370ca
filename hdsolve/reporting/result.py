"""A report: its page, and the results on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hdsolve.bandits.allocation.result import AllocationResult
from hdsolve.bandits.simulation.result import SimulationResult
from hdsolve.dimensions.result import DimensionBounds
from hdsolve.trees.compare.result import ComparisonData


@dataclass(frozen=True, kw_only=True)
class ReportData:
    """The fields of `hdsolve.Report`, which describes them."""

    html: str = field(repr=False)
    output: Path | None
    beside: tuple[Path, ...]
    goal: str
    rows: int
    queries: int
    comparison: ComparisonData | None = field(repr=False)
    dimensions: DimensionBounds | None = field(repr=False)
    allocations: AllocationResult[Any] | None = field(repr=False)
    regret: SimulationResult | None = field(repr=False)
    cut_short: tuple[str, ...]
    left_out: Mapping[str, str]
    warnings: tuple[str, ...] = field(default=(), repr=False)
    seconds: float
    interrupted: bool
    _summary: tuple[tuple[str, str], ...] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints. Each part is as its own command prints it."""
        return {
            "rows": self.rows,
            "queries": self.queries,
            "goal": self.goal,
            "seconds": self.seconds,
            "output": None if self.output is None else str(self.output),
            "beside": [str(path) for path in self.beside],
            "cut_short": list(self.cut_short),
            "left_out": dict(self.left_out),
            "warnings": list(self.warnings),
            "comparison": None if self.comparison is None else self.comparison.to_json(),
            "dimensions": None if self.dimensions is None else self.dimensions.to_json(),
            "allocations": None if self.allocations is None else self.allocations.to_json(),
            "regret": None if self.regret is None else self.regret.to_json(),
        }
