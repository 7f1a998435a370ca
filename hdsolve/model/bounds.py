"""What every solver answers with: two proved bounds."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hdsolve.model.reprs import short_interval, short_number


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

    @property
    def value(self) -> Fraction | None:
        """The optimum if it is proved: the status is "optimal", and both sides are certified. Otherwise None."""
        return self.lower if self.status == "optimal" and self.certified else None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._verdict()}>"

    def _verdict(self) -> str:
        """`17/5, optimal` or `3 to 4, bounded`, for a repr."""
        status = self.status if self.certified else f"{self.status}, not certified"
        return status if self.lower is None else f"{self._sides()}, {status}"

    def _sides(self) -> str:
        if self.lower is None:
            return self.status
        if self.lower == self.upper:
            return short_number(self.lower)
        return short_interval(self.lower, self.upper)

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
