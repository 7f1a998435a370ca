"""A table as a heat map, and a witness with the adversary's responses."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import spell
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.model.table import Table

MOST_CELLS = 8000
_MOST_LINES = 300
_MOST_PIXELS = 640
_WITNESS_ROWS = 40
_WITNESS_QUERIES = 24
_SHADES = 8
_INK = (31, 119, 200)


class Cell(NamedTuple):
    text: str
    style: str


class GridRow(NamedTuple):
    name: str
    marked: bool
    cells: list[Cell]


class Grid(NamedTuple):
    """Some rows by some queries. `removed` counts, for each query, the rows of a witness that it removes."""

    queries: list[str]
    rows: list[GridRow]
    removed: list[int] | None = None


class Picture(NamedTuple):
    """A heat map too large for cells. `marks` are the heights of the marked rows, in percent."""

    source: str
    marks: list[float]
    sampled: bool


def fits_grid(table: Table) -> bool:
    return table.codes.size <= MOST_CELLS and max(table.shape) <= _MOST_LINES


def grid(
    table: Table,
    rows: Sequence[int],
    queries: Sequence[int],
    marked: Sequence[int] = (),
    maxima: bool = False,
) -> Grid:
    """Cells shaded column by column; or, with the rows' `maxima` ringed, all on one scale."""
    codes = table.codes[np.ix_(rows, queries)]
    shades, chosen = _shades(codes, one_scale=maxima), set(marked)
    lines = []
    for at, row in enumerate(rows):
        top = table.codes[row].max() if maxima else -1
        cells = [
            Cell(_text(table, code), f"s{shade}" + " top" * int(code == top))
            for code, shade in zip(codes[at], shades[at], strict=True)
        ]
        lines.append(GridRow(table.row_names[row], row in chosen, cells))
    return Grid([table.query_names[query] for query in queries], lines)


def picture(table: Table, marked: Sequence[int], one_scale: bool) -> Picture:
    """One pixel a cell, of evenly spaced cells if there are too many. Opacity suits both themes."""
    from matplotlib.image import imsave

    rows, queries = (np.linspace(0, size - 1, min(size, _MOST_PIXELS)).astype(int) for size in table.shape)
    shades = _shades(table.codes[np.ix_(rows, queries)], one_scale)
    pixels = np.empty((*shades.shape, 4), np.uint8)
    pixels[..., :3], pixels[..., 3] = _INK, 12 + shades * (240 // _SHADES)
    buffer = io.BytesIO()
    imsave(buffer, pixels, format="png", metadata={"Software": "hdsolve"})
    source = "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
    marks = sorted({round(100 * (row + 0.5) / table.shape[0], 1) for row in marked})
    return Picture(source, marks, shades.shape != table.shape)


def witness_grid(problem: Problem, witness: Sequence[int]) -> Grid:
    """The witness under the queries that remove most of it, each answered so as to keep its largest block."""
    table, codes = problem.table, problem.codes[:, list(witness)]
    kept = np.array([_largest_block(column) for column in codes])
    removed = len(witness) - kept.sum(axis=1)
    queries = list(range(problem.queries))
    if len(queries) > _WITNESS_QUERIES:
        patterns: dict[bytes, int] = {}
        for query in np.argsort(-removed, kind="stable").tolist():
            patterns.setdefault(kept[query].tobytes() + (codes[query] == FINISHED).tobytes(), query)
        queries = list(patterns.values())[:_WITNESS_QUERIES]
    lines = []
    for at, row in enumerate(witness[:_WITNESS_ROWS]):
        fates = [
            "kept" if kept[x, at] else "gone top" if codes[x, at] == FINISHED else "gone" for x in queries
        ]
        texts = [_text(table, table.codes[row, query]) for query in queries]
        lines.append(GridRow(table.row_names[row], False, list(map(Cell, texts, fates))))
    return Grid([table.query_names[query] for query in queries], lines, removed[queries].tolist())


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


def _text(table: Table, code: int) -> str:
    value = table.values[code]
    return table.legend.get(value) or spell(value)
