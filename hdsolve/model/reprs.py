"""The pieces of a result's repr, which is one short line however large the result is."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction

from hdsolve.model.exact import decimal

_LONG_NUMBER = 10**6
_LONG_NAME = 24
_NAMES_SHOWN = 3


def short_number(number: Fraction) -> str:
    """`17/5`, or `≈3.14159` for a fraction that is too long to take in."""
    return str(number) if _is_short(number) else f"≈{decimal(number)}"


def short_interval(lower: Fraction, upper: Fraction | None) -> str:
    """`3 to 7/2`, or `at least 3`. A long side is rounded outwards, so that it still holds."""
    low = str(lower) if _is_short(lower) else decimal(lower, ROUND_FLOOR)
    if upper is None:
        return f"at least {low}"
    high = str(upper) if _is_short(upper) else decimal(upper, ROUND_CEILING)
    return f"{low} to {high}"


def _is_short(number: Fraction) -> bool:
    return max(abs(number.numerator), number.denominator) < _LONG_NUMBER


def short_name(name: str) -> str:
    """A name in quotes, cut short if it is long."""
    return repr(shortened(name, _LONG_NAME))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def first_few(pieces: Sequence[str]) -> str:
    """`a, b, c, …`"""
    more = ["…"] if len(pieces) > _NAMES_SHOWN else []
    return ", ".join([*pieces[:_NAMES_SHOWN], *more])
