"""Weights and costs: what each is called, which numbers it may be, and reading those from cells."""

from fractions import Fraction
from typing import NamedTuple

from hdsolve.formats.grid import BLANK, CellGrid
from hdsolve.formats.spellings import read_values, spells_missing
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.warnings import warn


class AmountKind(NamedTuple):
    """The words for one kind of amount, and its range."""

    whole: str
    amount: str
    owner: str
    column_keyword: str
    may_be_zero: bool

    @property
    def range(self) -> str:
        return "a number that is 0 or more" if self.may_be_zero else "a number above 0"

    def allows(self, number: Fraction) -> bool:
        return number >= 0 if self.may_be_zero else number > 0


WEIGHTS = AmountKind(
    whole="the prior", amount="weight", owner="row", column_keyword="prior_column", may_be_zero=True
)
COSTS = AmountKind(
    whole="the costs", amount="cost", owner="query", column_keyword="cost_column", may_be_zero=False
)


def read_numbers(kind: AmountKind, cells: CellGrid, decimal: str | None) -> list[Fraction]:
    codes = cells.codes.ravel().tolist()
    spellings = {code: cells.spellings[code] for code in codes}
    for code, text in spellings.items():
        if spells_missing(text):  # A table's own ways out, such as an unknown cell, are none here.
            raise InputError(f"{cells.place_of(code)} holds {brief(text)}; a {kind.amount} is {kind.range}")
    values = read_values(spellings, decimal, cells.delimiter == ";", cells.place_of).values
    numbers = []
    for code in codes:
        number = values[code]
        if isinstance(number, str) or not kind.allows(number):
            held = "is empty" if cells.kinds[code] == BLANK else f"holds {brief(spellings[code])}"
            way_out = ""
            if cells.kinds[code] == BLANK and kind == COSTS:
                way_out = f": fill it in, or leave the query out with {option('drop')}"
            elif number == 0:
                way_out = f": give a free query a small one, or ask it first and use {option('given')}"
            raise InputError(f"{cells.place_of(code)} {held}; a {kind.amount} is {kind.range}{way_out}")
        numbers.append(number)
    if len({text.endswith("%") for code, text in spellings.items() if values[code]}) > 1:
        warn(f"{cells.name} mixes percentages with plain numbers; 50% is read as 0.5")
    return numbers
