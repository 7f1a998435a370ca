"""hdsolve allocate"""

import argparse
from functools import partial

from hdsolve.cli import console, options
from hdsolve.cli.run_options import add_run_options, run_keywords
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve allocate staircase-plus --row f2 --certificate allocations.cert"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser)
    parser.add_argument("--sigma2", default="1", metavar="V", help="the variance of the noise (default: 1)")
    parser.add_argument("--row", metavar="ROW", help="only this row, by name or position")
    parser.add_argument(
        "--psi",
        choices=("paper", "other-best"),
        default="paper",
        help="the rivals of psi: those of the paper (default), or only those with another best arm",
    )
    parser.add_argument(
        "--engine",
        choices=("simplex", "sympy"),
        default="simplex",
        help="the exact simplex (default), or SymPy for small classes",
    )
    parser.add_argument(
        "--plot", type=options.OutputPath, metavar="FILE", help="draw the allocations (.png, .svg or .pdf)"
    )
    add_run_options(parser, "time_limit", "workers", "certificate")
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.allocate import run_allocations

    table = load_table(args)
    solve = partial(
        run_allocations,
        table,
        args.sigma2,
        row=args.row,
        psi=args.psi,
        engine=args.engine,
        plot=args.plot,
        printed="json" if args.json else "text",
        **run_keywords(args),
    )
    return console.answer(args, solve)
