"""The options that `tree`, `compare` and `ask` share, and the tree that they ask for."""

import argparse
import logging
from typing import TYPE_CHECKING, Any

from hdsolve.cli.options import InputPath
from hdsolve.cli.run_options import RUN_FLAGS
from hdsolve.cli.setting_options import SETTING_FLAGS, add_setting
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.runtime.budget import Progress

if TYPE_CHECKING:
    from hdsolve.api.tree_result import TreeResult
    from hdsolve.model.table import Table

RULE_NAMES = ("largest", "expected", "parts", "entropy")


class _FirstQuery(argparse.Action):
    """The last `--first` counts. Who gives several most likely means an opening, so that draws a warning."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        if args.first is not None:
            args.usage_warning = (
                f"--first is given more than once, and only the last, {brief(value)}, counts; "
                "to start after queries that were already asked, give each answer as --given QUERY=RESPONSE"
            )
        args.first = value


def add_prior(parser: argparse.ArgumentParser) -> None:
    text = "the rows' weights, matched by row name or else by order (default: uniform)"
    parser.add_argument("--prior", type=InputPath, metavar="FILE", help=text)
    parser.add_argument("--prior-column", metavar="COLUMN", help="the column of the prior file to use")


def add_memory(parser: argparse.ArgumentParser) -> None:
    text = "the cap on the search's cache, such as 500M (default: 2G); a bare number is megabytes"
    parser.add_argument("--memory", metavar="SIZE", help=text)


def add_strategy(parser: argparse.ArgumentParser, default_method: str) -> None:
    """The options that decide which tree is made."""
    text = f"search for the best tree, or build greedy's (default: {default_method})"
    parser.add_argument("--method", choices=("optimal", "greedy"), help=text)
    text = "build greedy's tree by this rule (default: largest, which keeps the largest block small)"
    parser.add_argument("--rule", choices=RULE_NAMES, help=text)
    parser.add_argument(
        "--objective",
        choices=("depth", "average", "randomized"),
        help="the worst case (default), the average, or a random strategy's expectation on its worst row",
    )
    add_prior(parser)
    parser.add_argument("--max-depth", type=int, metavar="D", help="ask no row more than D queries")
    parser.add_argument(
        "--first",
        action=_FirstQuery,
        metavar="QUERY",
        help="start with this query: a name, or a position from 1",
    )
    text = "find a maximum to within E from exact answers; for greedy, to within 2E from answers off by E"
    parser.add_argument("--eps", metavar="E", help=text)
    parser.add_argument(
        "--seed", type=int, metavar="N", help="draw a tree from the randomized strategy's mix"
    )
    add_memory(parser)
    add_setting(parser)


def solve(args: argparse.Namespace, table: "Table", progress: Progress | None, **extra: Any) -> "TreeResult":
    """The tree that the options ask for. `extra` holds the keywords that both methods take."""
    from hdsolve.api.tree import greedy_tree, optimal_tree

    keywords = _given(
        args, "goal", "objective", "prior", "prior_column", "first", "memory", *SETTING_FLAGS, *RUN_FLAGS
    )
    if is_greedy(args):
        refuse(args, "--method greedy" if args.method else "--rule", "max_depth", "seed", "rank")
        for unused in _given(args, "memory", "scheduler", "checkpoint"):
            logging.getLogger("hdsolve").info("Greedy does no search, so %s has no effect.", option(unused))
            del keywords[unused]
        return greedy_tree(table, eps=args.eps, **_given(args, "rule"), **keywords, **extra)
    refuse(args, "--method optimal", "rule")
    keywords |= _given(args, "max_depth", "seed", "rank", "eps")
    return optimal_tree(table, progress=progress, **keywords, **extra)


def is_greedy(args: argparse.Namespace) -> bool:
    """A rule asks for greedy by itself."""
    return args.method == "greedy" or (args.method is None and args.rule is not None)


def refuse(args: argparse.Namespace, reason: str, *names: str) -> None:
    """Refuse the first of the named options that was given."""
    for name in _given(args, *names):
        raise InputError(f"{option(name)} does not go with {reason}; leave one of them out")


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names if getattr(args, name, None) is not None}
