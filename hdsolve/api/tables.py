"""Getting a table: from a file, from a family, or from Python values."""

from typing import Any

from hdsolve.errors import InputError, require_count
from hdsolve.exact import brief
from hdsolve.families import registry
from hdsolve.limits import MAX_CELLS
from hdsolve.table import Table


def family(spec: str, /, *, max_cells: int = MAX_CELLS, encoding: str | None = None, **parameters: object) -> Table:
    """A generated table, such as `family("mastermind:4,6")` or `family("mastermind", pegs=4, colours=6)`."""
    if not isinstance(spec, str):
        raise InputError(f"the family is {brief(spec)}; give text such as 'mastermind:4,6'")
    require_count("--max-cells", max_cells)
    return registry.build(spec, parameters, max_cells, encoding)


def as_table(table: Any, label: str | int | None = None) -> Table:
    """A public function's argument as a Table, with the column `label` as its labels."""
    made = table if isinstance(table, Table) else Table(table)
    return made if label is None else made._labelled(label)
