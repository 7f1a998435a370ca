"""`hdsolve report`: everything about a class on one HTML page."""

import argparse
from functools import partial
from pathlib import Path

from hdsolve.cli import console, options, tree_options
from hdsolve.cli.run_options import add_run_options, run_keywords
from hdsolve.cli.setting_options import add_setting, setting_keywords
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve report staircase-plus -o staircase.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser, label=True)
    text = "the page to write (.html)"
    parser.add_argument("-o", "--output", type=options.OutputPath, required=True, metavar="FILE", help=text)
    parser.add_argument("--title", metavar="TEXT", help="the page's heading (default: the table's name)")
    options.add_goal(parser)
    tree_options.add_prior(parser)
    tree_options.add_memory(parser)
    add_setting(parser)
    text = "the rewards; Poisson ones are not simulated (default: gaussian)"
    options.add_rewards(parser, ("gaussian", "bernoulli", "poisson"), text)
    parser.add_argument(
        "--truth",
        metavar="ROW",
        help="the row to simulate (default: that of the largest c); or all, or the arms' means",
    )
    parser.add_argument(
        "--horizon", type=float, default=100_000, metavar="N", help="rounds (default: 100000)"
    )
    parser.add_argument("--runs", type=float, default=100, metavar="N", help="simulated runs (default: 100)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="fixes the simulation (default: 0)")
    add_run_options(parser, "time_limit", "workers", time_limit=60)
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.report import report

    table = load_table(args)
    solve = partial(
        report,
        table,
        args.output,
        title=args.title or _name(args.table),
        goal=args.goal,
        prior=args.prior,
        prior_column=args.prior_column,
        memory=args.memory,
        noise=args.noise,
        sigma2=args.sigma2,
        ties=args.ties,
        truth=args.truth,
        horizon=args.horizon,
        runs=args.runs,
        seed=args.seed,
        **setting_keywords(args),
        **run_keywords(args),
    )
    return console.answer(args, solve)


def _name(source: str) -> str | None:
    """A file's name without its folders, which a page that is passed around should not give away."""
    if source == "-":
        return None
    if Path(source).exists():
        return Path(source).name
    family, colon, parameters = source.partition(":")
    parts = [Path(part).name if Path(part).is_file() else part for part in parameters.split(",")]
    return family + colon + ",".join(parts)
