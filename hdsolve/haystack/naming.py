"""The set of rows that a user names."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.problem import Problem


def named_rows(problem: Problem, wanted: Any, what: str) -> Array:
    """The problem's rows, ascending, for some names or positions. A row that is named twice counts once."""
    if isinstance(wanted, str | int | np.integer):
        wanted = [wanted]
    if not isinstance(wanted, Iterable) or isinstance(wanted, bytes):
        raise InputError(f"{what} is {brief(wanted)}; give a list of rows, by name or by position from 1")
    table = problem.whole_table
    # Looking each name up in turn would be quadratic in the size of a large set.
    by_name = dict(zip(table.source_names, table.source_rows.tolist(), strict=True))
    row_of = {whole_row: row for row, whole_row in enumerate(problem.whole_rows.tolist())}
    rows = set()
    for name in map(str, wanted):
        is_plain_name = name in by_name and not name.startswith("@")
        whole_row = by_name[name] if is_plain_name else table._row_index(name)
        if whole_row not in row_of:
            raise InputError(
                f"the answers of {option('given')} rule out the row {brief(name)}; leave it out of {what}"
            )
        rows.add(row_of[whole_row])
    if not rows:
        raise InputError(f"{what} is empty; give at least one row")
    return np.array(sorted(rows), np.int64)
