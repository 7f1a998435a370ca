"""hdsolve hd"""

import argparse
from functools import partial

from hdsolve.cli import console, options
from hdsolve.cli.run_options import RUN_FLAGS, add_run_options, run_keywords
from hdsolve.cli.setting_options import add_setting, setting_keywords
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve hd instances/faults.csv --goal guess --certificate faults.cert"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser)
    options.add_goal(parser)
    parser.add_argument(
        "--engine",
        choices=("search", "cpsat"),
        default="search",
        help="the certified search (default), or CP-SAT, whose upper bound is not certified",
    )
    parser.add_argument("--fractional", action="store_true", help="HD*, in which rows are weighted freely")
    parser.add_argument(
        "--start",
        action="append",
        metavar="ROW",
        help="a row of a witness to begin from, by name or position (repeatable)",
    )
    options.add_sides(parser)
    add_setting(parser)
    add_run_options(parser, *RUN_FLAGS)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    table = load_table(args)
    from hdsolve.api.hd import haystack_dimension

    solve = partial(
        haystack_dimension,
        table,
        args.goal,
        engine=args.engine,
        fractional=args.fractional,
        eps=args.eps,
        side=args.side,
        start=args.start,
        **setting_keywords(args),
        **run_keywords(args),
    )
    return console.answer(args, solve)
