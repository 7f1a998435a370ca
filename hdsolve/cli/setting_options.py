"""The options that give queries their costs, and that start a search from answers already seen."""

import argparse
from typing import Any

from hdsolve.cli.options import InputPath

SETTING_FLAGS = ("costs", "cost_column", "guess_cost", "given")


def add_setting(parser: argparse.ArgumentParser, guesses: bool = True) -> None:
    add = parser.add_argument_group("costs and known answers").add_argument
    text = "each query's cost, matched by query name or else by order (default: 1 each)"
    add("--costs", type=InputPath, metavar="FILE", help=text)
    add("--cost-column", metavar="COLUMN", help="the column of the costs file to use")
    if guesses:
        add("--guess-cost", metavar="C", help="with --goal guess: what a guess costs (default: 1)")
    text = "start from this answer, which costs nothing (repeatable)"
    add("--given", action="append", metavar="QUERY=RESPONSE", help=text)


def setting_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """The flags of `add_setting` that were used, as keywords of a solving function."""
    return {name: getattr(args, name) for name in SETTING_FLAGS if getattr(args, name, None) is not None}
