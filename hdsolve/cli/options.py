"""Options that several commands share."""

import argparse
import os
from pathlib import Path

from hdsolve.model.errors import InputError


class InputPath(str):
    """The argparse type of a file that a command reads."""


class OutputPath(str):
    """The argparse type of a file that a command writes."""


def refuse_overwrites(args: argparse.Namespace) -> None:
    """No output may be an input, a word list of a family, or another output."""
    inputs = [value for value in vars(args).values() if isinstance(value, InputPath)]
    outputs = [value for value in vars(args).values() if isinstance(value, OutputPath)]
    taken: list[str] = [*inputs]
    for source in inputs:
        _, colon, parameters = source.partition(":")
        if colon:
            taken += parameters.split(",")
    for output in outputs:
        if any(_same_file(output, other) for other in taken):
            raise InputError(
                f"{output} is already an input or an output of this command; choose another name"
            )
        taken.append(output)


def _same_file(one: str, other: str) -> bool:
    try:
        return Path(one).samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def add_output(parser: argparse.ArgumentParser, *, json: bool = True) -> None:
    """`--json` and `--quiet`. Every command has the second."""
    if json:
        parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--quiet", action="store_true", help="print no notes and no progress")


def add_goal(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--goal",
        choices=("max", "guess", "identify"),
        default="max",
        help="the search ends when a maximum is queried (default), the row is named, or one row or label is left",
    )


def add_sides(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--eps", metavar="E", help="the ε of HD⁻ and HD⁺, such as 0.1 or 1/8")
    parser.add_argument("--side", choices=("lower", "upper"), help="with --eps: HD⁻ or HD⁺")


def add_rewards(parser: argparse.ArgumentParser, noises: tuple[str, ...], about_noise: str) -> None:
    """The options that make a table a bandit."""
    parser.add_argument("--noise", choices=noises, default="gaussian", help=about_noise)
    parser.add_argument("--sigma2", metavar="V", help="the variance of Gaussian noise (default: 1)")
    text = "take the first of a row's tied best arms to be its best, so that phi, psi and CROP are defined"
    parser.add_argument("--ties", choices=("first",), help=text)
