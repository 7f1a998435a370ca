"""hdsolve export"""

import argparse
import logging

from hdsolve.cli import console, options
from hdsolve.cli.setting_options import add_setting, setting_keywords
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve export mastermind:3,3 --above 2 -o above-two.mps"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser)
    text = "the program: .mps, .lp or .opb"
    parser.add_argument("-o", "--output", type=options.OutputPath, required=True, metavar="FILE", help=text)
    parser.add_argument("--k", type=int, metavar="K", help="maximise |S| with k(S) at most K")
    parser.add_argument("--above", metavar="U", help="a program that is feasible exactly when HD > U")
    text = "minimise -|S| instead of maximising |S|, as CBC and GLPK need of an MPS file"
    parser.add_argument("--minimise", "--minimize", action="store_true", help=text)
    options.add_goal(parser)
    options.add_sides(parser)
    add_setting(parser)
    options.add_output(parser, json=False)


def run(args: argparse.Namespace) -> int:
    table = load_table(args)
    from hdsolve.api.export import export

    export(
        table,
        args.output,
        k=args.k,
        above=args.above,
        goal=args.goal,
        eps=args.eps,
        side=args.side,
        **setting_keywords(args),
        minimise=args.minimise,
    )
    logging.getLogger("hdsolve").info("Wrote %s.", args.output)
    return console.ANSWERED
