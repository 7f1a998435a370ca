"""The stated limits on formulas, which docs/formulas.md lists. Polynomials grow fast, and SymPy cannot be paused."""

from typing import NoReturn

from sympy.polys.rings import PolyElement

from hdsolve.model.errors import InputError

MAX_SYMBOLS = 6
MAX_ARMS = 64
MAX_RIVALS = 500
MAX_DIFFERENT_ENTRIES = 2000
# Of an entry, and of the table over its common denominator.
MAX_ENTRY_DEGREE = 8
MAX_ENTRY_DIGITS = 100
# Of any polynomial on the way to a formula.
MAX_DEGREE = 64
MAX_TERMS = 200
# Of all the conditions around a point, each of which is factored.
MAX_CONDITION_TERMS = 4000
# Multiplications of one term by another, in one call.
MAX_WORK = 20_000_000


def refuse(what: str) -> NoReturn:
    raise InputError(f"{what}; replace some symbols by numbers, or take a smaller class or range")


def degree(polynomial: PolyElement) -> int:
    """The total degree."""
    return max(map(sum, polynomial), default=0)


def within_limits(polynomial: PolyElement) -> PolyElement:
    if len(polynomial) > MAX_TERMS:
        refuse(f"the formula needs a polynomial past the limit of {MAX_TERMS} terms")
    if degree(polynomial) > MAX_DEGREE:
        refuse(f"the formula needs a polynomial past the limit of degree {MAX_DEGREE}")
    return polynomial


class WorkMeter:
    """Counts work rather than time, so that a call is answered or refused alike on every machine."""

    def __init__(self) -> None:
        self.spent = 0

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > MAX_WORK:
            refuse(f"the formula is past the limit of {MAX_WORK:,} steps of work")
