"""What ARFF and JSON records share: the file itself says which cells are the header."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from hdsolve.formats.grid import CellGrid, Record, collect
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.model.errors import InputError, option


class HeadedGrid(NamedTuple):
    """A grid whose first row is its titles, and the user's options with what the format itself settles."""

    grid: CellGrid
    options: ReadOptions


def headed_grid(
    name: str, titles: list[str], rows: Iterable[Record], options: ReadOptions, notes: ReaderNotes
) -> HeadedGrid:
    if options.transpose:
        # The titles then name the rows, and the header is to be found as in any other table.
        if options.names is None:
            options = replace(options, names=True)
    elif options.header is False:
        raise InputError(f"{name} names its columns itself; leave out {option('header', False)}")
    else:
        options = replace(options, header=True)
    grid = collect(name, chain([(0, titles)], rows), options, notes, may_have_title=False)
    if len(grid.codes) == 1:
        raise InputError(f"{name} has no rows; a table needs at least one row and one query")
    return HeadedGrid(grid, options)
