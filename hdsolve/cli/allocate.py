"""hdsolve allocate"""

import argparse

from hdsolve.cli import console, options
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
    options.add_time_limit(parser)
    options.add_workers(parser)
    options.add_certificate(parser)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.allocate import allocations

    table = load_table(args)
    with console.progress_line(args) as progress:
        result = allocations(
            table,
            args.sigma2,
            row=args.row,
            psi=args.psi,
            engine=args.engine,
            time_limit=args.time_limit,
            workers=args.workers,
            certificate=args.certificate,
            plot=args.plot,
            progress=progress,
        )
    return console.show(args, result)
