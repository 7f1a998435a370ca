"""hdsolve hd"""

import argparse

from hdsolve.cli import console, options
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
    options.add_sides(parser)
    options.add_time_limit(parser)
    options.add_certificate(parser)
    options.add_checkpoint(parser)
    options.add_workers(parser, cluster=True)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    table = load_table(args)
    from hdsolve.api.hd import haystack_dimension

    names = (
        "engine",
        "fractional",
        "eps",
        "side",
        "time_limit",
        "workers",
        "scheduler",
        "certificate",
        "checkpoint",
    )
    with console.progress_line(args) as progress:
        result = haystack_dimension(
            table, args.goal, progress=progress, **{name: getattr(args, name) for name in names}
        )
    return console.show(args, result)
