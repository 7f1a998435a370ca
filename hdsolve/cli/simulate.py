"""`hdsolve simulate`: the regret of bandit policies."""

import argparse
from functools import partial

from hdsolve.cli import console, options
from hdsolve.cli.run_options import add_run_options, run_keywords
from hdsolve.cli.table_options import add_table, load_table

EXAMPLE = "hdsolve simulate staircase-plus --truth f2 --policy crop --policy ids --plot regret.png"


def count(text: str) -> float:
    """A number such as 100000 or 1e5. The library says what is wrong with one that is not whole."""
    return float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table(parser)
    parser.add_argument(
        "--policy",
        action="append",
        metavar="NAME[:KEY=VALUE,…]",
        help="crop, greedy-mab, ids, ucb, ucb-s, thompson, ossb, oracle or ucb-then-oracle, as in crop:alpha=3; "
        "repeatable (default: crop, ucb, thompson and oracle)",
    )
    parser.add_argument(
        "--truth",
        metavar="ROW",
        help="the row that gives the rewards (default: the first); all, for every row and the worst of them; "
        "or the arms' means, as in --truth=-0.1,0.5,0.3",
    )
    options.add_rewards(parser, ("gaussian", "bernoulli"), "the rewards (default: gaussian)")
    parser.add_argument(
        "--allocations",
        metavar="FILE",
        help="a certificate from allocate, whose allocations the policies follow instead of solving their own",
    )
    parser.add_argument(
        "--horizon", type=count, default=100_000, metavar="N", help="rounds (default: 100000)"
    )
    parser.add_argument(
        "--runs", type=count, default=100, metavar="N", help="independent runs (default: 100)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="fixes the result (default: 0)")
    parser.add_argument(
        "--plot", type=options.OutputPath, metavar="FILE", help="draw the curves (.png, .svg or .pdf)"
    )
    parser.add_argument(
        "-o", "--output", type=options.OutputPath, metavar="FILE", help="write the curves (.csv or .json)"
    )
    add_run_options(parser, "time_limit", "workers", "scheduler")
    options.add_output(parser)


def run(args: argparse.Namespace) -> int:
    from hdsolve.api.simulate import simulate

    table = load_table(args)
    solve = partial(
        simulate,
        table,
        args.policy,
        truth=args.truth,
        noise=args.noise,
        sigma2=args.sigma2,
        horizon=args.horizon,
        runs=args.runs,
        seed=args.seed,
        ties=args.ties,
        allocations=args.allocations,
        plot=args.plot,
        output=args.output,
        **run_keywords(args),
    )
    return console.answer(args, solve)
