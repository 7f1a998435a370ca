"""`hdsolve compile`: build every kernel now, so that no later command waits for one."""

import argparse
import logging

from hdsolve.cli import console, options
from hdsolve.cli.run_options import add_run_options

EXAMPLE = "hdsolve compile"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "also build the kernels for tables with more than 255 different values"
    parser.add_argument("--wide", action="store_true", help=text)
    add_run_options(parser, "workers")
    options.add_output(parser, json=False)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.compile import compile_kernels

    with console.progress_line(args) as progress:
        folder = compile_kernels(wide=args.wide, workers=args.workers, progress=progress)
    logging.getLogger("hdsolve").info("Every kernel is compiled, in %s.", folder)
    return console.ANSWERED
