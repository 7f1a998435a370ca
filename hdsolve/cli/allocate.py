"""hdsolve allocate"""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from hdsolve.cli import console, options
from hdsolve.cli.run_options import add_run_options, run_keywords
from hdsolve.cli.table_options import add_table, load_table

if TYPE_CHECKING:
    from hdsolve.bandits.allocation.solver import Printed

EXAMPLE = "hdsolve allocate staircase-plus --row f2 --certificate allocations.cert"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser)
    text = "the rewards (default: gaussian); under the others, c and T* are proved intervals"
    options.add_rewards(parser, ("gaussian", "bernoulli", "poisson"), text)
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
    parser.add_argument("--full", action="store_true", help="print all about every row, not a short table")
    text = "with --json: leave out the lists of rivals, which name every row for every row"
    parser.add_argument("--no-rivals", action="store_true", help=text)
    add_run_options(parser, "time_limit", "workers", "certificate")
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.allocate import run_allocations
    from hdsolve.views.text.allocations import class_text

    table = load_table(args)
    printed: Printed = "text"
    if args.json:
        printed = "json" if args.no_rivals else "json with rivals"
    solve = partial(
        run_allocations,
        table,
        args.sigma2,
        noise=args.noise,
        ties=args.ties,
        row=args.row,
        psi=args.psi,
        engine=args.engine,
        plot=args.plot,
        printed=printed,
        **run_keywords(args),
    )
    return console.answer(
        args,
        solve,
        partial(class_text, full=args.full),
        lambda result: result.to_json(rivals=not args.no_rivals),
    )
