"""A query that asks whether a measurement is at most some value."""

from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.exact import spell

AT_MOST = "yes"
ABOVE = "no"


class Threshold(NamedTuple):
    column: str  # The name of the measured column, which is no query itself.
    value: Fraction

    @property
    def query_name(self) -> str:
        return f"{self.column} ≤ {spell(self.value)}"

    def response_to(self, measurement: Fraction) -> str:
        return AT_MOST if measurement <= self.value else ABOVE
