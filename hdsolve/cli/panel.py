"""`hdsolve panel`: the cheapest fixed set of queries."""

import argparse
from functools import partial

from hdsolve.cli import console, options
from hdsolve.cli.run_options import add_run_options, run_keywords
from hdsolve.cli.setting_options import add_setting, setting_keywords
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve panel instances/faults.csv --certificate panel.cert"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser, label=True)
    # A panel has no other goal, but a command line that was written for `tree` may name this one.
    parser.add_argument("--goal", choices=("identify",), default="identify", help="a panel has no other goal")
    parser.add_argument(
        "--engine",
        choices=("search", "cpsat"),
        default="search",
        help="the certified search (default), or CP-SAT, whose lower bound is not certified",
    )
    add_setting(parser, guesses=False)
    add_run_options(parser, "time_limit", "workers", "certificate", "checkpoint")
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    table = load_table(args)
    from hdsolve.api.panel import panel

    solve = partial(panel, table, engine=args.engine, **setting_keywords(args), **run_keywords(args))
    return console.answer(args, solve)
