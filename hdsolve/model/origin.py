"""What is known of a table beyond its entries. The goal may come only with a solve, so this travels with it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from hdsolve.model.nouns import NO_NOUNS, Nouns


class CellDoubt(NamedTuple):
    """A warning that cells may mean something else. It lapses when its row or columns have left the table."""

    text: str
    columns: tuple[str, ...] = ()
    row: str | None = None
    under_max: bool = False
    topic: str | None = None  # Of the doubts on one topic, the first that stands speaks for all.


@dataclass(frozen=True, kw_only=True, eq=False)
class TableWarnings:
    """The doubts of one reading. Tables that derive from that reading share this very object."""

    always: tuple[str, ...] = ()  # These were logged as they were found.
    about_maxima: tuple[str, ...] = ()  # For the goal max.
    about_telling_apart: tuple[str, ...] = ()  # For the goals guess and identify.
    about_cells: tuple[CellDoubt, ...] | None = None  # None if they are yet to be found, from the table.


@dataclass(frozen=True, kw_only=True)
class TableOrigin:
    """A table's warnings, refusals and nouns, and how a prior for it is to be read."""

    warnings: TableWarnings = field(default_factory=TableWarnings)
    nouns: Nouns = NO_NOUNS
    first_text_place: str | None = None  # Where the file has its first entry that is no number.
    names_question: str | None = None  # Why guess and identify must refuse: the first column may be names.
    other_columns: tuple[str, ...] = ()  # The columns that are no queries, such as the label.
    other_rows: tuple[str, ...] = ()  # The rows that were taken out, such as that of the costs.
    cost_row: str | None = None  # The name of the row that the table's costs came from.
    path: str | None = None  # The file, with its links resolved.
    titles: tuple[str, ...] = ()  # The name of each column of that file, if these are the table's columns.
    is_literal: bool = False  # The cells mean what they say, as a family's do, so none draws a doubt.
    encoding: str | None = None
    decimal: str | None = None
