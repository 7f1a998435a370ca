"""Signs that a table means something other than it says. They draw warnings, and never change a reading.

The rules are ours. Each starts from the distinct cells, the names or a corner, so a large clean table is not
gone through again.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve.model.coding import Cell, Codes, bands
from hdsolve.model.errors import option
from hdsolve.model.exact import brief
from hdsolve.model.origin import CellDoubt

_UNKNOWN_WORDS = {
    *("?", "??", "???", "na", "n/a", "n.a.", "nan", "null", "missing", "unk", "unknown", "not known"),
    *("var", "variable", "varies", "either"),
}
# These also serve as plain codes, so they count only beside responses that are no such letters.
_UNKNOWN_LETTERS = {"u", "v"}
_LETTER_PAIRS = ({"y", "n"}, {"t", "f"}, {"p", "f"})
_SEPARATORS = ("/", ",", "|", ";", " or ")
_UNIT = r"s?(?: ?[(\[].*[)\]])?"
_RATE = re.compile(
    rf"(?:(?:failure|fault|prior)[ _-]?)?(?:rate|prior|prob|probability|likelihood|freq|frequency|count|fpmh){_UNIT}",
    re.IGNORECASE,
)
_COST = re.compile(rf"(?:(?:test|query)[ _-]?)?(?:cost|price){_UNIT}", re.IGNORECASE)
_EFFORT = re.compile(
    rf"(?:test[ _-]?)?(?:time|duration|second|minute|hour|dollar|euro){_UNIT}", re.IGNORECASE
)

_FEW_RESPONSES = 12
_MANY_WHOLE_NUMBERS = 20
_LEAST_MEASUREMENTS = 4
_SAMPLED_VALUES = 32
_MOST_OF_A_KIND = 2
_CORNER_ROWS = 2000
_CORNER_COLUMNS = 200


class WrittenTable(NamedTuple):
    """Cell (r, c) was written `spellings[codes[r, c]]`, and is read as `cells[codes[r, c]]`."""

    codes: Codes
    cells: Sequence[Cell]
    spellings: Sequence[str]
    rows: Sequence[str] | None
    columns: Sequence[str]
    place: Callable[[int, int], str]
    from_file: bool = True

    def holding(self, codes: Iterable[int]) -> list[int]:
        """The columns that hold any of these codes."""
        flagged = np.zeros(len(self.cells), bool)
        flagged[list(codes)] = True
        found = np.zeros(len(self.columns), bool)
        if flagged.any():
            for band in bands(self.codes):
                found |= flagged[self.codes[band]].any(axis=0)
        return list(np.flatnonzero(found).tolist())

    def present(self, column: int) -> list[int]:
        return list(np.unique(self.codes[:, column]).tolist())

    def shown(self, code: int, column: int) -> str:
        """The first such cell of a column, with its place."""
        row = int((self.codes[:, column] == code).argmax())
        return f"{self.place(row, column)}: {brief(self.spellings[code])} under {brief(self.columns[column])}"

    def numbers(self, codes: Codes) -> list[Fraction]:
        """The different numbers among these cells; none if one is text."""
        cells = [self.cells[code] for code in np.unique(codes).tolist()]
        if any(isinstance(cell, str) for cell in cells):
            return []
        return list({cell for cell in cells if isinstance(cell, Fraction)})


def find_doubts(table: WrittenTable, is_coarse: bool = False) -> tuple[CellDoubt, ...]:
    """`is_coarse` says that the user has chosen how fine the numbers are to be."""
    rates = _rate_columns(table)
    doubts = [*_unknown_marks(table), *_split_marks(table), *_lists(table), *rates, *_cost_rows(table)]
    if not is_coarse:
        doubts += _measurements(table, {name for doubt in rates for name in doubt.columns})
    return tuple(doubts)


def _unknown_marks(table: WrittenTable) -> list[CellDoubt]:
    marks = _UNKNOWN_WORDS | _UNKNOWN_LETTERS
    suspects = [
        code for code, cell in enumerate(table.cells) if isinstance(cell, str) and cell.casefold() in marks
    ]
    doubts = []
    for code in suspects:
        columns = table.holding([code])
        first = next((at for at in columns[:_CORNER_COLUMNS] if _marks_unknown(table, code, at)), None)
        if first is None:
            continue
        way_out = f"give {option('unknown', table.cells[code])}"
        if not table.from_file:
            way_out = f"put the set of those in its place, or read the table with {option('unknown')}"
        text = f"{table.shown(code, first)} counts as one more response; if it may be any response, {way_out}"
        doubts.append(CellDoubt(text, tuple(table.columns[at] for at in columns)))
        if len(doubts) == _MOST_OF_A_KIND:
            break
    return doubts


def _marks_unknown(table: WrittenTable, code: int, column: int) -> bool:
    others = [table.cells[other] for other in table.present(column) if other != code]
    words = {cell.casefold() for cell in others if isinstance(cell, str)}
    mark = str(table.cells[code]).casefold()
    if mark in _UNKNOWN_LETTERS:
        letters = {word for word in words if len(word) == 1 and word.isalpha()}
        is_plain_code = bool(letters) and letters not in _LETTER_PAIRS
        return 0 < len(others) <= 3 and not is_plain_code
    return bool(others) and (len(words) <= _FEW_RESPONSES or mark == "?")


def _split_marks(table: WrittenTable) -> list[CellDoubt]:
    """`N/A`, where `/` parts the responses of a cell."""
    for code, cell in enumerate(table.cells):
        if isinstance(cell, frozenset) and cell and table.spellings[code].casefold() == "n/a":
            columns = table.holding([code])
            text = (
                f"{table.shown(code, columns[0])} is read as a list of two responses; "
                f"if it may be any response, give {option('unknown', table.spellings[code])}"
            )
            return [CellDoubt(text, tuple(table.columns[at] for at in columns))]
    return []


def _lists(table: WrittenTable) -> list[CellDoubt]:
    """Cells such as `a/b`, where `a` and `b` also occur alone."""
    every = "\n".join(table.spellings)
    separators = [separator for separator in _SEPARATORS if separator in every]
    if not separators:
        return []
    alone = {
        text.removeprefix("+") for text, cell in zip(table.spellings, table.cells, strict=True) if cell != ""
    }
    doubts = []
    for separator in separators:
        suspects = {
            code
            for code, text in enumerate(table.spellings)
            if separator in text
            and not isinstance(table.cells[code], frozenset)
            and _lists_some_of(text, separator, alone)
        }
        columns = table.holding(suspects)
        for column in columns[:_CORNER_COLUMNS]:
            code = _listing_code(table, column, separator, suspects)
            if code is not None:
                names = tuple(table.columns[at] for at in columns)
                # Text is refused under max, and 1/2 is a likely number there; 0/1 is not.
                cell = table.cells[code]
                under_max = isinstance(cell, Fraction) and cell.denominator == 1
                doubts.append(
                    CellDoubt(_list_warning(table, code, column, separator), names, under_max=under_max)
                )
                break
    return doubts[:_MOST_OF_A_KIND]


def _lists_some_of(text: str, separator: str, alone: set[str]) -> bool:
    parts = {part.strip().removeprefix("+") for part in text.split(separator)}
    return len(parts) > 1 and parts <= alone


def _listing_code(table: WrittenTable, column: int, separator: str, suspects: set[int]) -> int | None:
    """A suspect of this column. Numbers such as 1/2 count only if all of them list numbers of this very column."""
    present = table.present(column)
    own = [code for code in present if code in suspects]
    for code in own:
        if isinstance(table.cells[code], str):
            return code
    texts = [table.spellings[code] for code in present]
    alone = {text.removeprefix("+") for text in texts}
    if all(_lists_some_of(text, separator, alone) for text in texts if separator in text):
        return own[0]
    return None


def _list_warning(table: WrittenTable, code: int, column: int, separator: str) -> str:
    reading = (
        "counts as a response of its own" if isinstance(table.cells[code], str) else "is read as one number"
    )
    way_out = f"give {option('either', separator)}"
    if not table.from_file:
        way_out = f"write it as a set, or read the table with {option('either', separator)}"
    return f"{table.shown(code, column)} {reading}; if it lists possible responses, {way_out}"


def _rate_columns(table: WrittenTable) -> list[CellDoubt]:
    doubts = []
    for column, name in enumerate(table.columns):
        is_cost = _COST.fullmatch(name) is not None
        if not is_cost and not _RATE.fullmatch(name):
            continue
        numbers = table.numbers(table.codes[:, column])
        if not numbers or min(numbers) < 0 or set(numbers) <= {0, 1} or _is_one_of_many(table.columns):
            continue
        meaning = f"if it weighs the rows, give the same file to {option('prior')}, with {option('prior_column', name)}"
        if not table.from_file:
            meaning = f"if it weighs the rows, take it out of the table and give it to {option('prior')}"
        elif is_cost:
            meaning = (
                f"if each line is a query, give {option('transpose', True)} and {option('cost_row', name)}"
            )
        text = f"column {brief(name)} is read as a query; {meaning}, or leave it out with {option('drop')}"
        doubts.append(CellDoubt(text, (name,), under_max=True))
    return doubts[:_MOST_OF_A_KIND]


def _is_one_of_many(names: Sequence[str]) -> bool:
    """Whether the names are words of one length, as in a word game, where `price` is a word like any other."""
    return len(names) > _FEW_RESPONSES and len(set(map(len, names))) == 1 and all(map(str.isalpha, names))


def _cost_rows(table: WrittenTable) -> list[CellDoubt]:
    names = table.rows or ()
    for row, name in enumerate(names):
        is_rate = _RATE.fullmatch(name) is not None
        if not (is_rate or _COST.fullmatch(name) or _EFFORT.fullmatch(name)):
            continue
        numbers = table.numbers(table.codes[row])
        if not numbers or min(numbers) < 0 or set(numbers) == {0, 1} or _is_one_of_many(names):
            continue
        meaning = f"if it holds the queries' costs, give {option('cost_row', name)}"
        if not table.from_file:
            meaning = (
                f"if it holds the queries' costs, take it out of the table and give it to {option('costs')}"
            )
        elif is_rate:
            meaning = f"if it weighs the columns, give {option('transpose', True)} and use it as the {option('prior')}"
        return [CellDoubt(f"row {brief(name)} is read as one more row; {meaning}", row=name, under_max=True)]
    return []


def _measurements(table: WrittenTable, explained: set[str]) -> list[CellDoubt]:
    doubts = []
    verb = "give" if table.from_file else "read the table with"
    for column, name in enumerate(table.columns[:_CORNER_COLUMNS]):
        if name not in explained and _is_measured(table, column):
            text = (
                f"column {brief(name)} seems to hold measurements: each value gets a branch, and a new value none; "
                f"to ask whether it is at most some value, {verb} {option('threshold', name)}, "
                f"or {option('thresholds', True)} for all such columns"
            )
            doubts.append(CellDoubt(text, (name,), topic="measurements"))
    return doubts


def _is_measured(table: WrittenTable, column: int) -> bool:
    rows, queries = table.codes.shape
    present = np.unique(table.codes[:_CORNER_ROWS, column])
    if len(present) < _LEAST_MEASUREMENTS:
        return False
    numbers = table.numbers(present[-_SAMPLED_VALUES:])
    if all(number.denominator == 1 for number in numbers):
        # The responses of a game are whole numbers too, but they repeat, and its queries are many.
        return len(numbers) > _MANY_WHOLE_NUMBERS and (2 * len(present) > rows or queries < _CORNER_COLUMNS)
    return len(numbers) > _FEW_RESPONSES or len(numbers) >= max(_LEAST_MEASUREMENTS, 0.9 * rows)
