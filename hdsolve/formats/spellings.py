"""Numbers as people spell them: decimal commas, grouped digits, percentages, a typeset minus."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import Value, brief, is_number, parse_number


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d*+"
    return re.compile(
        rf"([-+−–]?)(?=[{mark}]?\d)({whole})(?:[{mark}](\d++))?([eE][-+]?\d++)? ?(%?)", re.ASCII
    )


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_MISSING = re.compile(r"[-+]?nan|#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)|#{4,}", re.IGNORECASE)


def spells_missing(text: str) -> bool:
    return _MISSING.fullmatch(text) is not None


def spells_number(text: str) -> bool:
    """Whether `text` is a number with either decimal mark."""
    return is_number(text) or any(pattern.fullmatch(text) for pattern in _PATTERNS.values())


def _read(text: str, mark: str) -> Fraction | None:
    """The number that `text` spells if `mark` is the decimal mark."""
    if (mark == "point" or "." not in text) and (plain := parse_number(text)) is not None:
        return plain
    if (match := _PATTERNS[mark].fullmatch(text)) is None:
        return None
    sign, whole, part, exponent, percent = match.groups("")
    number = parse_number(f"{re.sub('[^0-9]', '', whole)}.{part}{exponent}")
    if number is None:
        return None
    if sign not in ("", "+"):
        number = -number
    return number / 100 if percent else number


class SpelledValues(NamedTuple):
    values: dict[int, Value]
    decimal_commas: bool


def read_values(
    spellings: Mapping[int, str], decimal: str | None, semicolons: bool, place: Callable[[int], str]
) -> SpelledValues:
    """The value of each spelling, by its code. `place` says where a code first stands.

    `1,234` and `1.234` each have two readings. The other numbers of the file decide, or else `decimal` must.
    """
    values: dict[int, Value] = {}
    marks: set[str] = set()
    undecided: dict[int, dict[str, Fraction]] = {}
    for code, text in spellings.items():
        try:
            readings = _readings(text, decimal)
        except InputError as error:
            raise InputError(f"{place(code)}: {error}") from None
        if len(readings) == 2:
            undecided[code] = readings
        else:
            values[code] = next(iter(readings.values()), text)
            if _has_mark(text):
                marks.update(readings)
    for code, readings in undecided.items():
        dotted = "." in spellings[code]
        possible = marks
        if not marks and dotted and not semicolons:
            possible = {"point"}
        if len(possible) != 1 or (dotted and "comma" in possible and not semicolons):
            raise InputError(
                f"{place(code)}: {brief(spellings[code])} reads as "
                f"{float(min(readings.values(), key=abs)):g} or as a thousand times that; "
                f"name the decimal mark with {option('decimal', 'point')} or {option('decimal', 'comma')}"
            )
        values[code] = readings[min(possible)]
    return SpelledValues(values, "comma" in marks)


def _has_mark(text: str) -> bool:
    return "," in text or "." in text


def _readings(text: str, decimal: str | None) -> dict[str, Fraction]:
    """The number that `text` spells under each decimal mark that it may have."""
    if decimal:
        marks = [decimal]
    elif _has_mark(text):
        marks = ["point", "comma"]
    else:
        marks = ["point"]
    readings = {mark: number for mark in marks if (number := _read(text, mark)) is not None}
    if not readings and spells_missing(text):
        raise InputError(
            f"{brief(text)} is a missing or failed value; put a number in its place, "
            f"give {option('unknown', text)} if it may be any response, "
            f"leave the column out with {option('drop')}, or use {option('text', True)} to make it one more response"
        )
    return readings
