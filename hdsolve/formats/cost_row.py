"""The row of a table that holds the queries' costs."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from hdsolve.formats.amount_kinds import COSTS, read_numbers
from hdsolve.formats.grid import CellGrid
from hdsolve.formats.layout import GridLayout
from hdsolve.formats.options import ReadOptions
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, is_number
from hdsolve.model.names import locate


def take_cost_row(
    below: CellGrid, layout: GridLayout, options: ReadOptions
) -> tuple[CellGrid, str, list[Fraction]]:
    """The rows under the header without that of the costs; its name; and the cost of each query.

    Where the rows have no names, that of the costs has its name in a column that is no query, such as the label.
    """
    others = sorted(set(range(len(layout.titles))) - set(layout.queries))
    wanted = str(options.cost_row)
    holding = [at for at in others if wanted in below.texts(below.codes[:, at])]
    naming = holding[0] if holding and layout.names is None else layout.names
    if naming is None:
        if wanted in below.spellings and not is_number(wanted):
            raise InputError(
                f"the rows of {below.name} have no names, so none is called {brief(wanted)}; "
                f"give the column that holds them to {option('names')}"
            )
        names = [f"f{row}" for row in range(1, len(below.codes) + 1)]
    else:
        names = below.texts(below.codes[:, naming])
    row = locate(names, wanted, "row")
    if names.count(names[row]) > 1 and names[row] == wanted:
        raise InputError(
            f"{below.name} has several rows called {brief(wanted)}; rename all but that of the costs"
        )
    if len(names) == 1:
        raise InputError(f"{below.name} has no row but that of the costs; add rows")
    line = replace(below, codes=below.codes[row : row + 1], lines=below.lines[row : row + 1])
    costs = read_numbers(COSTS, line.part(0, layout.queries), options.decimal)
    rest = replace(below, codes=np.delete(below.codes, row, 0), lines=np.delete(below.lines, row))
    return rest, names[row], costs
