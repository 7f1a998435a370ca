"""hdsolve ask"""

import argparse
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from hdsolve.cli import console, options, tree_options
from hdsolve.cli.run_options import add_run_options
from hdsolve.cli.setting_options import setting_keywords
from hdsolve.cli.streams import writing_output
from hdsolve.cli.table_options import add_table, load_table
from hdsolve.model.errors import InputError
from hdsolve.views.text.terminal import printable

if TYPE_CHECKING:
    from hdsolve.api.ask import Walk

EXAMPLE = "hdsolve ask instances/faults.csv --goal guess"

_SEARCH_OPTIONS = ("objective", "prior", "prior_column", "max_depth", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser, label=True)
    options.add_goal(parser)
    parser.set_defaults(goal=None)
    text = "follow a tree saved by `hdsolve tree -o FILE.json`; it brings its own goal"
    parser.add_argument("--tree", type=options.InputPath, metavar="FILE", help=text)
    tree_options.add_strategy(parser, "greedy, unless an objective, a prior or a depth cap is given")
    add_run_options(parser, "time_limit", "workers")
    options.add_output(parser, json=False)


def run(args: argparse.Namespace) -> int:
    if "-" in (args.table, args.prior, args.costs):
        raise InputError(
            "ask reads its answers from standard input, so give the table, the prior and the costs as files"
        )
    if sys.stdin is None:
        raise InputError("standard input is closed, and ask reads its answers from it")
    from hdsolve.cli.conversation import converse, introduction

    walk = _start(args)
    if sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives input() line editing.
    if not args.quiet and not walk.done:
        print(introduction(walk), file=sys.stderr)
    with writing_output():
        converse(walk)
    return console.ANSWERED


def _start(args: argparse.Namespace) -> "Walk":
    from hdsolve.api.ask import ask
    from hdsolve.api.querytree import load_tree
    from hdsolve.model.goal_checks import table_warnings
    from hdsolve.model.warnings import warn

    keywords = {"first": args.first, "eps": args.eps, "rule": args.rule, **setting_keywords(args)}
    if args.tree is not None:
        tree_options.refuse(args, "--tree", "method", *_SEARCH_OPTIONS)
        tree = load_tree(args.tree)
        args.goal = args.goal or tree.goal
        table = load_table(args)
        walk = ask(table, tree, goal=args.goal, **keywords)
        for warning in tree.warnings:
            if warning not in table_warnings(table, args.goal):
                warn(f"When the tree was made: {warning}")
        return walk
    args.goal = args.goal or "max"
    searching = any(getattr(args, option) is not None for option in _SEARCH_OPTIONS)
    is_greedy = args.method == "greedy" or (args.method is None and not searching)
    rule_takes_prior = args.rule is not None and args.prior is not None
    if is_greedy and not rule_takes_prior:
        tree_options.refuse(args, "greedy", *_SEARCH_OPTIONS)
        return ask(load_table(args), goal=args.goal, **keywords)
    table = load_table(args)
    with console.progress_line(args) as progress:
        result = tree_options.solve(args, table, progress)
    if result.interrupted:
        raise KeyboardInterrupt
    if not args.quiet:
        print(printable(": ".join(result.summary()[0])), file=sys.stderr)
    return ask(table, result)
