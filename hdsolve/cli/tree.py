"""hdsolve tree"""

import argparse
from functools import partial

from hdsolve.cli import console, options, tree_options
from hdsolve.cli.run_options import RUN_FLAGS, add_run_options
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve tree instances/faults.csv --goal guess --objective average -o faults.svg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser, label=True)
    options.add_goal(parser)
    tree_options.add_strategy(parser, "optimal")
    text = "also list the N best first queries, each with its proved value"
    parser.add_argument("--rank", type=int, metavar="N", help=text)
    text = (
        "save the tree: .md is a numbered key, .html a key to click through, .svg a picture, .tex one for a "
        "paper, .dot is for Graphviz, .txt is the whole outline, and .json loads back"
    )
    parser.add_argument("-o", "--output", type=options.OutputPath, metavar="FILE", help=text)
    text = "show N levels of the tree (default: as many as stay readable)"
    parser.add_argument("--unfold", type=int, metavar="N", help=text)
    add_run_options(parser, *RUN_FLAGS)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    table = load_table(args)
    solve = partial(tree_options.solve, args, table, output=args.output, unfold=args.unfold)
    if args.unfold is None:
        return console.answer(args, solve)
    return console.answer(args, solve, lambda result: result._text(args.unfold))
