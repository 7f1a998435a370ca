"""hdsolve compare"""

import argparse

from hdsolve.cli import console, options, tree_options
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve compare mastermind:3,4 --plot depths.png"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser, label=True)
    options.add_goal(parser)
    tree_options.add_prior(parser)
    text = "draw the rows by number of queries, for greedy and the optimal trees (.png, .svg or .pdf)"
    parser.add_argument("--plot", type=options.OutputPath, metavar="FILE", help=text)
    options.add_time_limit(parser, 60)
    tree_options.add_memory(parser)
    options.add_workers(parser, cluster=True)
    options.add_certificate(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.compare import compare

    table = load_table(args)
    names = (
        "goal",
        "prior",
        "prior_column",
        "memory",
        "plot",
        "time_limit",
        "workers",
        "scheduler",
        "certificate",
    )
    with console.progress_line(args) as progress:
        result = compare(table, progress=progress, **{name: getattr(args, name) for name in names})
    return console.show(args, result)
