"""Exact values: text and Python objects as rationals, never through a float."""

import math
import numbers
import re
import reprlib
from decimal import ROUND_HALF_EVEN, Context, Decimal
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


class VerbatimText(str):
    """Text that stays as it is, though it may spell a number. A table that was read as text exports these."""

    __slots__ = ()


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
    """A Python value as a rational or as text. A float means its shortest decimal spelling.

    A tuple is one response, and becomes the text that Python prints for it, such as `(1, 2)`.
    """
    if isinstance(cell, VerbatimText):
        return str(cell)
    if isinstance(cell, tuple):
        return _tuple_text(cell)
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


def _tuple_text(parts: tuple[object, ...]) -> str:
    """Equal numbers are spelled alike. Text is quoted, so that no two tuples of other values share a spelling."""
    spelled = []
    for part in parts:
        value = to_value(part)
        is_text = isinstance(value, str) and not isinstance(part, tuple)
        spelled.append(repr(value) if is_text else spell(value))
    return f"({spelled[0]},)" if len(spelled) == 1 else f"({', '.join(spelled)})"


def verbatim(value: Value) -> Value:
    """The value in a form that `to_value` reads back unchanged."""
    if isinstance(value, str) and (is_number(value) or value != value.strip()):
        return VerbatimText(value)
    return value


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


def as_double(value: Value) -> float | None:
    """The double whose shortest spelling is this value, if there is one."""
    if isinstance(value, str) or abs(value) > 10**300:
        return None
    return float(value) if to_value(float(value)) == value else None


def nearest_double(number: Fraction) -> float:
    """`float(number)`, which is infinite past the largest double."""
    try:
        return number.numerator / number.denominator
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def decimal(number: Fraction, rounding: str = ROUND_HALF_EVEN, digits: int = 6) -> str:
    """A rational to some digits, however large or small."""
    return f"{Context(digits, rounding).divide(Decimal(number.numerator), Decimal(number.denominator)):g}"


def brief(given: object) -> str:
    """A user's value, quoted, and short enough for a message."""
    if isinstance(given, str):
        return repr(str(given) if len(given) <= 48 else given[:45] + "…")
    return reprlib.repr(given)
