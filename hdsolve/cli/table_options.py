"""The TABLE argument, and the options that say how to read it."""

import argparse
from dataclasses import fields
from typing import TYPE_CHECKING

from hdsolve.cli.options import InputPath
from hdsolve.model.errors import InputError
from hdsolve.model.limits import MAX_CELLS

if TYPE_CHECKING:
    from hdsolve.model.table import Table


def add_table(parser: argparse.ArgumentParser, label: bool = False, option: bool = False) -> None:
    """Add TABLE, or `--table TABLE` if `option` is set. `label` adds `--label`."""
    text = "a file (CSV, .xlsx, .npy, .json, .arff), - for standard input, or a family such as mastermind:4,6"
    parser.add_argument("--table" if option else "table", type=InputPath, metavar="TABLE", help=text)
    group = parser.add_argument_group(
        "reading the table", "A COLUMN is a name, or a position from 1 such as @3."
    )
    add_dialect(group)
    add = group.add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first line names the queries")
    naming = group.add_mutually_exclusive_group()
    naming.add_argument("--names", metavar="COLUMN", help="the column that names the rows")
    naming.add_argument("--no-names", dest="names", action="store_const", const=False, help="no column does")
    add("--transpose", action="store_true", help="the file has one line for each query")
    add("--drop", action="append", metavar="COLUMN", help="leave a column out (repeatable)")
    if label:
        add("--label", metavar="COLUMN", help="with --goal identify: find this column's value, not the row")
    add("--text", action="store_true", help="compare cells as written, so that 1.0 is not 1")
    add("--blank", metavar="VALUE", help="what an empty cell means")
    text = "such a cell may be any response of its column; '' is the empty cell (repeatable)"
    add("--unknown", action="append", metavar="TEXT", help=text)
    add("--either", metavar="SEP", help="what parts the possible responses of a cell such as red/white")
    text = "ask 'at most t?' of a measured column, and not its value (repeatable)"
    add("--threshold", action="append", metavar="COLUMN", help=text)
    add(
        "--thresholds",
        action="store_true",
        help="do so for every column with more than two different numbers",
    )
    add("--cost-row", metavar="NAME", help="the row that holds each query's cost")
    add("--round", type=int, metavar="DIGITS", help="round numbers to this many decimals")
    add("--levels", type=int, metavar="N", help="put numbers at the midpoints of N equal bins")
    add_max_cells(group)


def add_dialect(parser: "argparse._ActionsContainer") -> None:
    """The options that say how to get at a file's cells."""
    add = parser.add_argument
    add(
        "--delimiter",
        metavar="CHAR",
        help="what parts the cells (default: comma, semicolon, tab or space, as found)",
    )
    add("--encoding", metavar="NAME", help="of text files, such as cp1252 (default: UTF-8 or UTF-16)")
    add("--decimal", choices=("point", "comma"), help="the decimal mark, where 1,234 reads two ways")
    add("--sheet", metavar="SHEET", help="the sheet of a workbook (default: the first)")


def add_max_cells(parser: "argparse._ActionsContainer") -> None:
    text = f"the largest table to accept (default: {MAX_CELLS})"
    parser.add_argument("--max-cells", type=int, default=MAX_CELLS, metavar="N", help=text)


def load_table(args: argparse.Namespace) -> "Table":
    """Read the table, say in one line how, and check it against the goal."""
    from hdsolve.api.tables import accept_reading, read_source
    from hdsolve.formats.options import ReadOptions
    from hdsolve.formats.own_amounts import without_own_amounts

    spec = str(args.table)
    goal = getattr(args, "goal", None)
    options = ReadOptions(
        **{each.name: vars(args)[each.name] for each in fields(ReadOptions) if each.name in args}
    )
    if options.label is not None and goal not in (None, "identify"):
        raise InputError(f"--label goes with --goal identify only, and the goal is {goal}")
    if options.text and goal == "max":
        raise InputError("--text makes every cell text, and the goal max needs numbers; add --goal guess")
    reading = read_source(spec, options)
    amounts = {name: getattr(args, name, None) for name in ("prior", "prior_column", "costs", "cost_column")}
    reading = reading._replace(table=without_own_amounts(reading.table, **amounts))
    return accept_reading(reading, spec, goal)
