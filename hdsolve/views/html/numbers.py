"""Exact numbers as a page shows them: decimals first, and rounded only in a way that keeps them true."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

from hdsolve.model.exact import spell

_LONGEST_FRACTION = 13
_LONGEST_DECIMAL = 7


def approximate(value: Fraction | float, rounding: str = ROUND_HALF_EVEN, digits: int = 4) -> str:
    """A few digits, however large or small the value."""
    top, bottom = Fraction(value).as_integer_ratio()
    rounded = Context(prec=digits, rounding=rounding).divide(Decimal(top), Decimal(bottom))
    return f"{rounded:f}" if abs(rounded.adjusted()) < 7 else f"{rounded:.3e}"


def number(value: Fraction | int, digits: int = _LONGEST_FRACTION) -> str:
    """The exact value, unless it is too long to read."""
    return str(value) if _fits(value, digits) else f"≈ {approximate(value)}"


def decimal(value: Fraction | int) -> str:
    """`51.5` or `≈ 1.333`."""
    return _exact_decimal(value) or f"≈ {approximate(value)}"


def fraction_after(value: Fraction | int) -> str:
    """`(4/3)`, to follow the decimals of a value that is not whole."""
    if value.denominator == 1 or not _fits(value, _LONGEST_FRACTION):
        return ""
    return f"({value})"


def outward(value: Fraction | int, side: str) -> str:
    """One side of an interval, rounded outwards if it is long, so that the interval stays true."""
    return _exact_decimal(value) or approximate(value, ROUND_FLOOR if side == "lower" else ROUND_CEILING)


def percent(value: Fraction | int, whole: Fraction | int) -> str:
    """A length for a style."""
    return f"{float(100 * Fraction(value, whole)):.2f}%"


def share(value: Fraction, rounding: str = ROUND_HALF_EVEN) -> str:
    """`3.33%`, for a reader."""
    return f"{approximate(100 * value, rounding, digits=3)}%"


def _exact_decimal(value: Fraction | int) -> str | None:
    if value.denominator == 1 and _fits(value, _LONGEST_FRACTION):
        return str(value)
    if not _fits(value, 2 * _LONGEST_FRACTION):
        return None
    spelled = spell(Fraction(value))
    return spelled if "/" not in spelled and len(spelled) <= _LONGEST_DECIMAL else None


def _fits(value: Fraction | int, digits: int) -> bool:
    """Whether a value is short. Its size is tried first: Python refuses to spell thousands of digits."""
    return max(abs(value.numerator), value.denominator) < 10**digits and len(str(value)) <= digits
