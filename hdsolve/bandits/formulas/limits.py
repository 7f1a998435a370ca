"""The stated limits on formulas, which docs/formulas.md lists. Polynomials grow fast, and SymPy cannot be paused."""

from typing import NoReturn

from sympy.polys.rings import PolyElement

from hdsolve.model.errors import InputError

MAX_SYMBOLS = 6
MAX_RIVALS = 500
# Of an entry, and of the table over its common denominator.
MAX_ENTRY_DEGREE = 8
MAX_ENTRY_DIGITS = 100
# Of any polynomial on the way to a formula.
MAX_DEGREE = 64
MAX_TERMS = 200
# Of all the conditions around a point, each of which is factored.
MAX_CONDITION_TERMS = 4000
MAX_BREAKPOINTS = 200


def refuse(what: str) -> NoReturn:
    raise InputError(f"{what}; put numbers for some symbols with the matrix's subs, or take a smaller class")


def degree(polynomial: PolyElement) -> int:
    """The total degree."""
    return max(map(sum, polynomial), default=0)


def within_limits(polynomial: PolyElement) -> PolyElement:
    if len(polynomial) > MAX_TERMS:
        refuse(f"the formula needs a polynomial past the limit of {MAX_TERMS} terms")
    if degree(polynomial) > MAX_DEGREE:
        refuse(f"the formula needs a polynomial past the limit of degree {MAX_DEGREE}")
    return polynomial
