"""The flags that say how to run a solve, and the keywords that they become. Both come from `RunOptions`."""

import argparse
from dataclasses import fields
from typing import Any

from hdsolve.cli.options import OutputPath
from hdsolve.runtime.options import RunFlag, RunOptions

RUN_FLAGS: dict[str, RunFlag] = {
    option.name: option.metadata["flag"] for option in fields(RunOptions) if "flag" in option.metadata
}


def add_run_options(parser: argparse.ArgumentParser, *names: str, **defaults: object) -> None:
    """Add the flags of the named options. `defaults` are this command's own, such as `time_limit=60`."""
    group = parser.add_argument_group("running")
    for name in names:
        flag = RUN_FLAGS[name]
        text = flag.help
        if name in defaults:
            text += f" (default: {defaults[name]})"
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=OutputPath if flag.metavar == "FILE" else flag.parse,
            default=defaults.get(name),
            metavar=flag.metavar,
            help=text,
        )


def run_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """The run options that this command has, as keywords for its function."""
    return {name: getattr(args, name) for name in RUN_FLAGS if name in args}
