"""`hdsolve dims`: the haystack dimension beside the other dimensions."""

import argparse
from functools import partial

from hdsolve.cli import console, options
from hdsolve.cli.run_options import add_run_options, run_keywords
from hdsolve.cli.setting_options import add_setting, setting_keywords
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve dims intervals:8"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser)
    options.add_goal(parser)
    text = "for the maximin volume: a query within E of a row's maximum counts as one (default: 0)"
    parser.add_argument("--eps", metavar="E", help=text)
    add_setting(parser)
    add_run_options(parser, "time_limit", "workers", "certificate", time_limit=60)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.dims import dims

    table = load_table(args)
    solve = partial(dims, table, goal=args.goal, eps=args.eps, **setting_keywords(args), **run_keywords(args))
    return console.answer(args, solve)
