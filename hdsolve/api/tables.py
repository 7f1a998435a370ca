"""Getting a table: from a file, from a family, or from Python values."""

import logging
from collections.abc import Iterable
from typing import Any

from hdsolve.families import registry
from hdsolve.formats.options import Options
from hdsolve.formats.reading import read_file
from hdsolve.model.errors import InputError, require_choice, require_count
from hdsolve.model.exact import brief
from hdsolve.model.limits import MAX_CELLS
from hdsolve.model.names import listing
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
    round: int | None = None,
    levels: int | None = None,
    max_cells: int = MAX_CELLS,
) -> Table:
    """The table in delimited text, a workbook, an array or our JSON; `-` is standard input.

    Each keyword is the command line's option of that name; `header=False` is `--no-header` and `names=False`
    is `--no-names`. The checks that depend on the goal are made now if `goal` is given, and else when the
    table is solved.
    """
    if goal is not None:
        require_choice("the goal", goal, ("max", "guess", "identify"))
    options = Options(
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
        round=round,
        levels=levels,
        max_cells=max_cells,
    )
    table = read_file(path, options)
    logging.getLogger("hdsolve").info("%s", describe(table, path, goal))
    if goal is not None:
        table._check_goal(goal)
    return table


def describe(table: Table, source: object, goal: str | None) -> str:
    """The one line that says how a table was read."""
    merged = [f"{other} into {name}" for name, others in table.aliases.items() for other in others]
    merging = f"{len(merged)} equal row{'s' * (len(merged) > 1)} merged ({listing(merged, 2)})"
    return (
        f"Read {'standard input' if source == '-' else source}{f' for the goal {goal}' if goal else ''}: "
        f"{table._size()}; {', '.join(table._origin.facts)}; {merging if merged else 'no rows merged'}."
    )


def family(
    spec: str, /, *, max_cells: int = MAX_CELLS, encoding: str | None = None, **parameters: object
) -> Table:
    """A generated table, such as `family("mastermind:4,6")` or `family("mastermind", pegs=4, colours=6)`."""
    if not isinstance(spec, str):
        raise InputError(f"the family is {brief(spec)}; give text such as 'mastermind:4,6'")
    require_count("--max-cells", max_cells)
    return registry.build(spec, parameters, max_cells, encoding)


def as_table(table: Any, label: str | int | None = None) -> Table:
    """A public function's argument as a Table, with the column `label` as its labels."""
    made = table if isinstance(table, Table) else Table(table)
    return made if label is None else made._labelled(label)
