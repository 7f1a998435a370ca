"""Getting a table: from a file, from a family, or from Python values."""

import logging
import os
from collections.abc import Iterable
from typing import Any

from hdsolve.families import registry
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.reading import read_file
from hdsolve.formats.reshaping import TableReading, reshaped
from hdsolve.model.errors import InputError, option, require_choice, require_count
from hdsolve.model.exact import brief
from hdsolve.model.goal_checks import check_goal
from hdsolve.model.limits import MAX_CELLS
from hdsolve.model.names import counted, listing
from hdsolve.model.table import Table
from hdsolve.runtime.files import PathLike


def read_table(
    path: PathLike,
    *,
    goal: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    names: str | int | bool | None = None,
    transpose: bool = False,
    drop: Iterable[str | int] | str | int = (),
    label: str | int | None = None,
    text: bool = False,
    blank: object = None,
    unknown: Iterable[object] | str | float = (),
    either: str | None = None,
    threshold: Iterable[str | int] | str | int = (),
    thresholds: bool = False,
    cost_row: str | int | None = None,
    round: int | None = None,
    levels: int | None = None,
    max_cells: int = MAX_CELLS,
) -> Table:
    """The table in delimited text, a workbook, an array or our JSON; `-` is standard input.

    As on the command line, `path` may also name a family, such as `"mastermind:4,6"`. A file of that name wins.

    Each keyword is the command line's option of that name; `header=False` is `--no-header` and `names=False`
    is `--no-names`. The checks that depend on the goal are made now if `goal` is given, and else when the
    table is solved.
    """
    if goal is not None:
        require_choice("the goal", goal, ("max", "guess", "identify"))
    options = ReadOptions(
        delimiter=delimiter,
        encoding=encoding,
        decimal=decimal,
        sheet=sheet,
        header=header,
        names=names,
        transpose=transpose,
        drop=drop,
        label=label,
        text=text,
        blank=blank,
        unknown=unknown,
        either=either,
        threshold=threshold,
        thresholds=thresholds,
        cost_row=cost_row,
        round=round,
        levels=levels,
        max_cells=max_cells,
    )
    return accept_reading(read_source(path, options), path, goal)


def read_family(source: PathLike, options: ReadOptions) -> TableReading | None:
    """The family that a name means. None if it names no family, or if a file has that name."""
    if not isinstance(source, str) or registry.lookup(source) is None:
        return None
    if os.path.exists(source) and not os.path.isdir(source):  # noqa: PTH110, PTH112
        return None
    generated = registry.build(source, {}, options.max_cells, options.encoding)
    return reshaped(generated, options, "a family")


def read_source(source: PathLike, options: ReadOptions) -> TableReading:
    """The table that a name means: the file if there is one, and else the family. A `Path` is always a file."""
    if (family := read_family(source, options)) is not None:
        return family
    if not isinstance(source, str):
        return read_file(source, options)
    exists = source == "-" or os.path.exists(os.path.expanduser(source))  # noqa: PTH110, PTH111
    if exists or any(mark in source.partition(":")[0] for mark in "./\\"):
        return read_file(source, options)
    raise InputError(f"{source[:200]!r} is neither a file nor a family; {registry.suggestion(source)}")


def accept_reading(reading: TableReading, source: object, goal: str | None) -> Table:
    """The table, after the line that says how it was read, and the goal's checks if the goal is known."""
    logging.getLogger("hdsolve").info("%s", _describe(reading, source, goal))
    if goal is not None:
        check_goal(reading.table, goal)
    return reading.table


def _describe(reading: TableReading, source: object, goal: str | None) -> str:
    table = reading.table
    name = "standard input" if source == "-" else source
    purpose = f" for the goal {goal}" if goal else ""
    merges = [f"{other} into {row}" for row, others in table.aliases.items() for other in others]
    merging = "no rows merged"
    if merges:
        merging = f"{counted(len(merges), 'equal row')} merged ({listing(merges, 2)})"
    return f"Read {name}{purpose}: {table._size()}; {', '.join(reading.facts)}; {merging}."


def family(
    spec: str, /, *, max_cells: int = MAX_CELLS, encoding: str | None = None, **parameters: object
) -> Table | Any:
    """A generated table, such as `family("mastermind:4,6")` or `family("mastermind", pegs=4, colours=6)`.

    The CROP paper's families take SymPy expressions for their rational parameters. The result is then a SymPy
    matrix, with `row_names` and `query_names`, for `allocation_formulas`.
    """
    if not isinstance(spec, str):
        raise InputError(f"the family is {brief(spec)}; give text such as 'mastermind:4,6'")
    require_count(option("max_cells"), max_cells)
    return registry.build(spec, parameters, max_cells, encoding)


def as_table(table: Any, label: str | int | None = None) -> Table:
    """A public function's argument as a Table, with the column `label` as its labels."""
    if isinstance(table, str | os.PathLike):
        return read_table(table, label=label)
    made = table if isinstance(table, Table) else Table(table)
    return made if label is None else made._labelled(label)
