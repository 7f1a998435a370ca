"""A table as a heat map, and a witness with the adversary's responses."""

import base64
import io
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import spell
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.model.table import Table
from hdsolve.views.text.folding import alternatives

MOST_CELLS = 8000
_MOST_LINES = 300
_MOST_PIXELS = 640
_WITNESS_ROWS = 40
_WITNESS_QUERIES = 24
_SHADES = 8
_INK = (31, 119, 200)
# On paper, in letters: the room beside the rows' names, the widest cell, and the tallest upright heading.
_PRINTED_WIDTH = 72
_PRINTED_CELL = 18
_PRINTED_HEADING = 20


class HeatCell(NamedTuple):
    text: str
    style: str


class HeatRow(NamedTuple):
    name: str
    marked: bool
    cells: list[HeatCell]
    label: str | None = None


class HeatGrid(NamedTuple):
    """Some rows by some queries. `removed` counts, for each query, the rows of a witness that it removes."""

    queries: list[str]
    rows: list[HeatRow]
    removed: list[int] | None = None
    costs: list[str] | None = None


class HeatPicture(NamedTuple):
    """A heat map too large for cells."""

    source: str
    sampled: bool


def fits_grid(table: Table) -> bool:
    return table.codes.size <= MOST_CELLS and max(table.shape) <= _MOST_LINES


def grid(problem: Problem, rows: Sequence[int], marked: Sequence[int]) -> HeatGrid:
    """Cells shaded column by column; or, where maxima are sought, all on one scale with the maxima ringed."""
    table = problem.table
    maxima = problem.rules.maxima_finish
    codes = table.codes[list(rows)]
    shades = _shades(codes, one_scale=maxima)
    names = row_names(table, rows)
    chosen = set(marked)
    lines = []
    for at, row in enumerate(rows):
        top = codes[at].max() if maxima else -1
        cells = [_shaded(table, code, shade, top) for code, shade in zip(codes[at], shades[at], strict=True)]
        label = None if table.labels is None else table.labels[row]
        lines.append(HeatRow(names[at], row in chosen, cells, label))
    return HeatGrid(list(table.query_names), lines, costs=_costs(problem, range(problem.queries)))


def printed_parts(grid: HeatGrid) -> list[range]:
    """The queries in runs that each fit across a sheet of paper, where nothing scrolls."""
    starts = [0]
    used = 0
    for query, name in enumerate(grid.queries):
        cell = min(max(len(row.cells[query].text) for row in grid.rows), _PRINTED_CELL)
        heading = 3 * math.ceil(len(name) / _PRINTED_HEADING)
        cost = len(grid.costs[query]) if grid.costs else 0
        width = max(cell, heading, cost) + 2
        if used and used + width > _PRINTED_WIDTH:
            starts.append(query)
            used = 0
        used += width
    return [range(start, stop) for start, stop in pairwise([*starts, len(grid.queries)])]


def _shaded(table: Table, code: int, shade: int, top: int) -> HeatCell:
    if code >= len(table.values):
        return HeatCell(table._spelling(code), "uncertain")
    return HeatCell(table._spelling(code), f"s{shade} top" if code == top else f"s{shade}")


def row_names(table: Table, rows: Sequence[int]) -> list[str]:
    """Each row with those that were merged into it."""
    aliases = table.aliases
    names = (table.row_names[row] for row in rows)
    return [alternatives([name, *aliases.get(name, ())]) for name in names]


def _costs(problem: Problem, queries: Iterable[int]) -> list[str] | None:
    if not problem.setting.is_priced:
        return None
    return [spell(int(problem.costs[query]) * problem.cost_unit) for query in queries]


def picture(table: Table, one_scale: bool) -> HeatPicture:
    """One pixel a cell, of evenly spaced cells if there are too many. Opacity suits both themes."""
    from matplotlib.image import imsave

    rows, queries = (np.linspace(0, size - 1, min(size, _MOST_PIXELS)).astype(int) for size in table.shape)
    shades = _shades(table.codes[np.ix_(rows, queries)], one_scale)
    pixels = np.empty((*shades.shape, 4), np.uint8)
    pixels[..., :3] = _INK
    pixels[..., 3] = 12 + shades * (240 // _SHADES)
    buffer = io.BytesIO()
    imsave(buffer, pixels, format="png", metadata={"Software": "hdsolve"})
    source = "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
    return HeatPicture(source, sampled=shades.shape != table.shape)


def marks(table: Table, marked: Sequence[int]) -> list[float]:
    """The heights of some rows in a picture, in percent."""
    return sorted({round(100 * (row + 0.5) / table.shape[0], 1) for row in marked})


def witness_grid(problem: Problem, witness: Sequence[int]) -> HeatGrid:
    """The witness under the queries that remove most of it, each answered so as to keep its largest block."""
    table = problem.table
    codes = problem.codes[:, list(witness)]
    kept = _largest_blocks(problem, np.array(witness), codes)
    removed = len(witness) - kept.sum(axis=1)
    queries = list(range(problem.queries))
    if len(queries) > _WITNESS_QUERIES:
        patterns: dict[bytes, int] = {}
        for query in np.argsort(-removed / problem.costs[: problem.queries], kind="stable").tolist():
            patterns.setdefault(kept[query].tobytes() + (codes[query] == FINISHED).tobytes(), query)
        queries = list(patterns.values())[:_WITNESS_QUERIES]
    lines = []
    rows = witness[:_WITNESS_ROWS]
    names = row_names(table, rows)
    for at, row in enumerate(rows):
        fates = [_fate(kept[query, at], codes[query, at]) for query in queries]
        texts = [table._spelling(table.codes[row, query]) for query in queries]
        lines.append(HeatRow(names[at], False, list(map(HeatCell, texts, fates))))
    query_names = [table.query_names[query] for query in queries]
    return HeatGrid(query_names, lines, removed[queries].tolist(), _costs(problem, queries))


def _fate(is_kept: bool, code: int) -> str:
    """The style of a cell of the witness."""
    if is_kept:
        return "kept"
    return "gone top" if code == FINISHED else "gone"


def _largest_blocks(problem: Problem, rows: Array, codes: Array) -> Array:
    """(queries, rows): whether each row is in the query's largest block. `codes` are those of these rows."""
    if problem.rules.certain_cells:
        return np.array([_largest_block(column) for column in codes])
    blocks = (max(problem.split(query, rows), key=len) for query in range(problem.queries))
    return np.array([np.isin(rows, block) for block in blocks])


def _largest_block(column: Array) -> Array:
    sizes = np.bincount(column, minlength=2)
    block: Array = column == 1 + sizes[1:].argmax()
    return block


def _shades(codes: Array, one_scale: bool) -> Array:
    """Each entry's rank among those shown, or among those of its column, scaled to the shades."""
    if not one_scale:
        return np.stack([_shades(column, one_scale=True) for column in codes.T], axis=1)
    present, ranks = np.unique(codes, return_inverse=True)
    shades: Array = ranks.reshape(codes.shape) * _SHADES // max(1, len(present) - 1)
    return shades
