"""What both engines answer with."""

from fractions import Fraction
from typing import NamedTuple

from hdsolve.haystack.parameters import HaystackStatistics
from hdsolve.haystack.witness import Witness


class HaystackAnswer(NamedTuple):
    """`witness.value` ≤ HD ≤ `upper`, in units of cost. `certified` is false if `upper` rests on CP-SAT's word."""

    witness: Witness
    upper: Fraction
    certified: bool
    statistics: HaystackStatistics

    @property
    def nodes(self) -> int:
        return self.statistics.nodes
