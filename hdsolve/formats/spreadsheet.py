"""Keeping text from being run as a formula when a spreadsheet opens our CSV."""

import re

from hdsolve.model.exact import is_number

_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would compute it."""
    if not _FORMULA.match(cell):
        return cell
    is_signed_decimal = is_number(cell) and "/" not in cell
    return cell if is_signed_decimal else f"'{cell}"


def as_written(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
