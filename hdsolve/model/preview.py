"""The top left corner of a table, for a terminal and for a notebook."""

from html import escape
from typing import TYPE_CHECKING

from hdsolve.model.reprs import shortened

if TYPE_CHECKING:
    from hdsolve.model.table import Table

_SHOWN = 10


def preview_text(table: "Table") -> str:
    lines = [[cell if cell.isprintable() else ascii(cell) for cell in line] for line in _corner(table)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join([*("  ".join(map(str.rjust, line, widths)) for line in lines), table._size()])


def preview_html(table: "Table") -> str:
    head, *body = ([escape(cell) for cell in line] for line in _corner(table))
    lines = ["".join(f"<th>{cell}</th>" for cell in head)]
    lines += [f"<th>{name}</th>" + "".join(f"<td>{cell}</td>" for cell in cells) for name, *cells in body]
    rows = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table class="tex2jax_ignore mathjax_ignore"><caption>{table._size()}</caption>{rows}</table>'


def _corner(table: "Table") -> list[list[str]]:
    """The first cells, under their names."""
    rows, queries = table.shape
    more = ["…"] if queries > _SHOWN else []
    header = ["", *table.query_names[:_SHOWN], *more]
    if table.labels is not None:
        header.append("label")
    lines = [header]
    for row, name in enumerate(table.row_names[:_SHOWN]):
        shown = [table._spelling(code) for code in table.codes[row, :_SHOWN].tolist()]
        line = [name, *shown, *more]
        if table.labels is not None:
            line.append(table.labels[row])
        lines.append(line)
    if rows > _SHOWN:
        lines.append(["…"] * len(header))
    return [[shortened(cell, 24) for cell in line] for line in lines]
