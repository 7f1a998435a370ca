"""Exact values: text and Python objects as rationals, never through a float."""

import numbers
import re
import reprlib
from decimal import Decimal
from fractions import Fraction

from hdsolve.model.errors import InputError, option

Value = Fraction | str

# Python refuses to print a whole number of more than 4300 digits.
MAX_DIGITS = 3000
MAX_EXPONENT = 1000

_NUMBER = re.compile(
    r"[+-]?(?:(\d++)/(0*+[1-9]\d*+)|(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE]([+-]?\d++))?)", re.ASCII
)
_TOO_LARGE = 10**MAX_DIGITS


def is_number(text: str) -> bool:
    """Whether `text` spells a number, however long."""
    return _NUMBER.fullmatch(text) is not None


def parse_number(text: str) -> Fraction | None:
    """The number that `text` spells, or None if it spells none."""
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    numerator, denominator, exponent = match.groups()
    digits = max(len(numerator), len(denominator)) if denominator else len(text)
    if digits > MAX_DIGITS or (exponent and abs(int(exponent)) > MAX_EXPONENT):
        raise InputError(
            f"the number {brief(text)} is past the limit of {MAX_DIGITS} digits and exponents to "
            f"{MAX_EXPONENT}; shorten it, or use {option('text', True)} if it is a code"
        )
    return Fraction(int(text)) if text.isdigit() else Fraction(text)


def to_value(cell: object) -> Value:
    """A Python value as a rational or as text. A float means its shortest decimal spelling."""
    if isinstance(cell, str):
        text = str(cell.strip())
        number = parse_number(text)
        return text if number is None else number
    if isinstance(cell, numbers.Rational):
        exact = Fraction(int(cell.numerator), int(cell.denominator))
        if max(abs(exact.numerator), exact.denominator) >= _TOO_LARGE:
            raise InputError(f"a number is past the limit of {MAX_DIGITS} digits; round it")
        return exact
    if _is_numpy_bool(cell):
        return Fraction(bool(cell))
    if isinstance(cell, numbers.Real | Decimal) and (number := parse_number(str(cell))) is not None:
        return number
    raise InputError(f"{brief(cell)} is neither a finite number nor text")


def _is_numpy_bool(cell: object) -> bool:
    """Found without importing NumPy."""
    kind = getattr(getattr(cell, "dtype", None), "kind", None)
    return kind == "b" and not getattr(cell, "shape", ())


def to_number(what: str, given: object) -> Fraction:
    """A value that must be a number, as a rational. `what` names it in messages."""
    try:
        value = to_value(given)
    except InputError as error:
        raise InputError(f"{what}: {error}") from None
    if isinstance(value, str):
        raise InputError(f"{what} is {brief(given)}; give a number such as 2, 0.25 or 1/3")
    return value


def spell(value: Value) -> str:
    """A value as people write it: `7`, `0.25`, `1/3`, or its text. A decimal is always exact."""
    if isinstance(value, str) or value.denominator == 1:
        return str(value)
    places = next((places for places in range(1, 31) if 10**places % value.denominator == 0), None)
    if places is None or abs(value) >= 10**30:
        return str(value)
    whole, part = divmod(abs(value.numerator) * 10**places // value.denominator, 10**places)
    sign = "-" if value < 0 else ""
    return f"{sign}{whole}.{part:0{places}}"


def brief(given: object) -> str:
    """A user's value, quoted, and short enough for a message."""
    if isinstance(given, str):
        return repr(str(given) if len(given) <= 48 else given[:45] + "…")
    return reprlib.repr(given)
