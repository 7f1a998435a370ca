"""`hdsolve dims`: the haystack dimension beside the other dimensions."""

import argparse

from hdsolve.cli import console, options
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve dims intervals:8"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser)
    options.add_goal(parser)
    options.add_time_limit(parser, 60)
    options.add_workers(parser)
    options.add_certificate(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.dims import dims

    table = load_table(args)
    with console.progress_line(args) as progress:
        result = dims(
            table,
            goal=args.goal,
            time_limit=args.time_limit,
            workers=args.workers,
            certificate=args.certificate,
            progress=progress,
        )
    return console.show(args, result)
