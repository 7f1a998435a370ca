"""What Theorems 10 to 12 of Amin, Kearns and Syed say about the regret on the worst row of a class.

Only Theorem 11 gives a number. Even without noise, a policy that does not know the truth has, on some row, found
no maximum in t rounds with a chance of at least 1 − t/HD, and each miss costs Δ or more. Noise cannot help, since
a policy could add it itself. The other two theorems give orders, so only their terms are kept.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hdsolve.bandits.differences import least_difference, least_gap
from hdsolve.bandits.model import BanditModel
from hdsolve.model.reprs import short_interval, short_number


@dataclass(frozen=True, kw_only=True)
class WorstRegretBounds:
    """The terms of the theorems.

    Attributes:
        hd, hd_upper: proved ends of HD, equal unless its search was cut short.
        gap: Δ, the least positive gap of any row; None if every row is constant.
        eps_min: the least difference between two values of a column; None for one row.
        b: the bound on rewards that Theorem 10 assumes; None if they are unbounded.
    """

    rows: int
    hd: Fraction
    hd_upper: Fraction
    gap: Fraction | None
    eps_min: Fraction | None
    b: int | None

    def __repr__(self) -> str:
        hd = short_number(self.hd) if self.hd == self.hd_upper else short_interval(self.hd, self.hd_upper)
        return f"<WorstRegretBounds: HD {hd}, least gap {'none' if self.gap is None else short_number(self.gap)}>"

    def lower(self, rounds: int) -> Fraction:
        """Theorem 11: Δ·Σ max(0, 1 − t/HD) over t = 1, …, rounds. It grows with HD, so a lower end will do."""
        terms = min(rounds, math.floor(self.hd))
        return (self.gap or 0) * (terms - Fraction(terms * (terms + 1), 2) / self.hd)

    @property
    def why_no_theorem_10(self) -> str | None:
        """Why Theorem 10 does not apply to the class, or None if it does."""
        if self.b is None:
            return "it assumes bounded rewards, and Gaussian ones are not"
        if self.rows == 1 or self.hd * math.log(self.rows) <= 1:
            return "its factor ln HD + ln ln |F| is not positive"
        return None

    def to_json(self, horizon: int) -> dict[str, Any]:
        """The fields that `--json` prints, with Theorem 11's bound at this horizon."""
        return {
            "hd": str(self.hd),
            "hd_upper": str(self.hd_upper),
            "gap": None if self.gap is None else str(self.gap),
            "eps_min": None if self.eps_min is None else str(self.eps_min),
            "b": self.b,
            "theorem_10_applies": self.why_no_theorem_10 is None,
            "theorem_11": str(self.lower(horizon)),
        }


def worst_regret_bounds(model: BanditModel, hd: Fraction, hd_upper: Fraction) -> WorstRegretBounds:
    return WorstRegretBounds(
        rows=model.rows,
        hd=hd,
        hd_upper=hd_upper,
        gap=least_gap(model),
        eps_min=least_difference(model),
        b=1 if model.bernoulli else None,
    )
