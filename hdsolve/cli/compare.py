"""hdsolve compare"""

import argparse
from functools import partial

from hdsolve.cli import console, options, tree_options
from hdsolve.cli.run_options import add_run_options, run_keywords
from hdsolve.cli.setting_options import add_setting, setting_keywords
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve compare mastermind:3,4 --plot depths.png"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser, label=True)
    options.add_goal(parser)
    tree_options.add_prior(parser)
    text = "a greedy rule to compare (repeatable; default: largest)"
    parser.add_argument("--rule", action="append", choices=tree_options.RULE_NAMES, help=text)
    text = "every tree, greedy's too, finds a maximum to within E from exact answers; HD is then HD⁻"
    parser.add_argument("--eps", metavar="E", help=text)
    text = "draw the rows by number of queries, or the costs, for greedy and the optimal trees (.png, .svg or .pdf)"
    parser.add_argument("--plot", type=options.OutputPath, metavar="FILE", help=text)
    tree_options.add_memory(parser)
    add_setting(parser)
    add_run_options(parser, "time_limit", "workers", "scheduler", "certificate", time_limit=60)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.compare import compare

    table = load_table(args)
    solve = partial(
        compare,
        table,
        goal=args.goal,
        prior=args.prior,
        prior_column=args.prior_column,
        rule=args.rule or "largest",
        eps=args.eps,
        memory=args.memory,
        plot=args.plot,
        **setting_keywords(args),
        **run_keywords(args),
    )
    return console.answer(args, solve)
