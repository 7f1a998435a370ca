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
    taken = [
        *inputs,
        *(part for value in inputs if ":" in value for part in value.split(":", 1)[1].split(",")),
    ]
    for output in (value for value in vars(args).values() if isinstance(value, OutputPath)):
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


def add_time_limit(parser: argparse.ArgumentParser, default: float | None = None) -> None:
    text = f"stop with the bounds reached (default: {default or 'no limit'})"
    parser.add_argument("--time-limit", type=float, default=default, metavar="SECONDS", help=text)


def add_certificate(parser: argparse.ArgumentParser) -> None:
    text = "write a proof for `hdsolve verify`, gzipped if the name ends in .gz"
    parser.add_argument("--certificate", type=OutputPath, metavar="FILE", help=text)


def add_workers(parser: argparse.ArgumentParser, *, cluster: bool = False) -> None:
    parser.add_argument("--workers", type=int, metavar="N", help="how many cores to use (default: all)")
    if cluster:
        parser.add_argument("--scheduler", metavar="ADDRESS", help="spread the work over this Dask cluster")


def add_checkpoint(parser: argparse.ArgumentParser) -> None:
    text = "save progress here, and resume from it if it exists"
    parser.add_argument("--checkpoint", type=OutputPath, metavar="FILE", help=text)


def add_sides(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--eps", metavar="E", help="the ε of HD⁻ and HD⁺, such as 0.1 or 1/8")
    parser.add_argument("--side", choices=("lower", "upper"), help="with --eps: HD⁻ or HD⁺")
