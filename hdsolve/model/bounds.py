"""What every solver answers with: two proved bounds."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Bound:
    """An exact interval around an optimum.

    `status` is "optimal" when the sides meet, "bounded" at a limit, "heuristic" for greedy, or "infeasible"
    (both sides None). `certified` is false if a side rests on CP-SAT's word.
    """

    status: str
    lower: Fraction | None
    upper: Fraction | None
    certified: bool = True

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {
            "status": self.status,
            "lower": None if self.lower is None else str(self.lower),
            "upper": None if self.upper is None else str(self.upper),
            "certified": self.certified,
        }


def status_of(lower: Fraction | int, upper: Fraction | int) -> str:
    """The status of a search that has proved these bounds."""
    return "optimal" if lower == upper else "bounded"
