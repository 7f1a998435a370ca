"""Exact values: text and Python objects as rationals, never through a float."""

import numbers
import re
from decimal import Decimal
from fractions import Fraction

from hdsolve.errors import InputError

Value = Fraction | str

MAX_DIGITS = 1000
MAX_EXPONENT = 1000

_NUMBER = re.compile(r"[+-]?(?:\d+/0*[1-9]\d*|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]([+-]?\d+))?)", re.ASCII)


def parse_number(text: str) -> Fraction | None:
    """The number that `text` spells, or None if it spells none."""
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    if len(text) > MAX_DIGITS or abs(int(match[1] or 0)) > MAX_EXPONENT:
        raise InputError(
            f"the number {text[:24]!r} is past the limit of {MAX_DIGITS} digits and exponents to {MAX_EXPONENT}"
        )
    return Fraction(text)


def to_value(cell: object) -> Value:
    """A Python value as a rational or as text. A float means its shortest decimal spelling."""
    if isinstance(cell, str):
        number = parse_number(cell.strip())
        return cell.strip() if number is None else number
    if isinstance(cell, numbers.Rational):
        return Fraction(int(cell.numerator), int(cell.denominator))
    if isinstance(cell, numbers.Real | Decimal) and (number := parse_number(str(cell))) is not None:
        return number
    raise InputError(f"{cell!r} is neither a finite number nor text")


def to_number(option: str, given: object) -> Fraction:
    """An option's value as a rational."""
    value = to_value(given)
    if isinstance(value, str):
        raise InputError(f"{option} is {given!r}; give a number such as 2, 0.25 or 1/3")
    return value
