"""The cheapest panel, in the table's own names."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve.model.bounds import Bound


@dataclass(frozen=True, kw_only=True)
class PanelData(Bound):
    """The fields of `hdsolve.PanelResult`, which describes them."""

    lower: Fraction
    upper: Fraction
    panel: tuple[str, ...]
    unparted: int
    unparted_pairs: tuple[tuple[str, str], ...] = field(repr=False)
    merged: tuple[tuple[str, ...], ...] = field(repr=False)
    given: tuple[tuple[str, str], ...]
    rows: int
    queries: int
    labels: int | None
    priced: bool
    nodes: int
    seconds: float
    interrupted: bool
    warnings: tuple[str, ...] = field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {
            **super().to_json(),
            "panel": list(self.panel),
            "unparted": self.unparted,
            "unparted_pairs": [list(pair) for pair in self.unparted_pairs],
            "merged": [list(names) for names in self.merged],
            "given": [list(answer) for answer in self.given],
            "rows": self.rows,
            "queries": self.queries,
            "labels": self.labels,
            "priced": self.priced,
            "nodes": self.nodes,
            "seconds": self.seconds,
            "warnings": list(self.warnings),
        }
