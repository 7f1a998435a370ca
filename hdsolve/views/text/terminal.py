"""Users' text and exact numbers, as they are shown in a terminal."""

import re
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction

from hdsolve.model.bounds import Bound
from hdsolve.model.exact import decimal as decimal

_READABLE = 10**9
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """Text on one line, with its escape codes and other controls spelled out instead of obeyed."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of cells as columns of text that is safe to print."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def with_decimal(number: Fraction) -> str:
    """`7`, or `5/2 (2.5)`."""
    return str(number) if number.denominator == 1 else f"{number} ({decimal(number)})"


def outward(lower: Fraction, upper: Fraction) -> tuple[str, str]:
    """Two bounds as decimals that still hold."""
    return decimal(lower, ROUND_FLOOR), decimal(upper, ROUND_CEILING)


def interval(bound: Bound) -> str:
    """A bound's value, or both of its sides."""
    if bound.lower is None:
        return "infeasible"
    if bound.upper is None:
        return f"at least {with_decimal(bound.lower)}"
    if bound.lower == bound.upper:
        return with_decimal(bound.lower)
    if max(bound.lower.denominator, bound.upper.denominator) > _READABLE:
        return "between {} and {}".format(*outward(bound.lower, bound.upper))
    return f"between {with_decimal(bound.lower)} and {with_decimal(bound.upper)}"
