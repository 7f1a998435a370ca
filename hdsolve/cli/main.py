"""The `hdsolve` command: it picks the command's module, and turns errors into exit codes."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from hdsolve.cli import console
from hdsolve.cli.options import refuse_overwrites
from hdsolve.model.errors import InputError, options_as_flags

# Each module has EXAMPLE, add_arguments(parser) and run(args), and imports its solver inside run.
COMMANDS = {
    "hd": "the haystack dimension, its witness, and the bounds on queries that follow",
    "verify": "check a certificate and print what it proves",
    "export": "write the haystack MILP for other solvers",
    "make": "write a family's table, or list the families",
    "tree": "an optimal or a greedy query tree",
    "compare": "greedy against optimal, between the haystack bounds",
    "ask": "follow a tree at the terminal",
    "dims": "the haystack dimension beside the other dimensions",
    "allocate": "the exact allocations c, gamma, phi and psi of each row",
    "simulate": "the regret of bandit policies",
    "report": "all of it on one HTML page",
}


def build_parser(wanted: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the options of the `wanted` commands only, so that start-up stays short."""
    parser = argparse.ArgumentParser(
        prog="hdsolve",
        description="Exact, certified answers about a table of hypotheses by queries.",
        epilog="example:\n  hdsolve hd mastermind:3,4 --certificate hd.cert",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, job in COMMANDS.items():
        command = commands.add_parser(
            name, help=job, description=job, formatter_class=parser.formatter_class, allow_abbrev=False
        )
        if name in wanted:
            module = import_module(f"hdsolve.cli.{name}")
            command.epilog = f"example:\n  {module.EXAMPLE}"
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    args = build_parser(arguments[:1]).parse_args(arguments)
    try:
        with options_as_flags(), console.notes(quiet=args.quiet):
            refuse_overwrites(args)
            code: int = args.run(args)
        sys.stdout.flush()
    except InputError as error:
        console.complain(error)
        return console.BAD_INPUT
    except KeyboardInterrupt:
        return console.INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return console.ANSWERED
    except OSError as error:
        console.complain(f"{error.filename or 'cannot read or write'}: {error.strerror or error}")
        if error.filename is None:
            _drop_output()
        return console.BAD_INPUT
    except MemoryError:
        console.complain("there is not enough memory for this table; try a smaller one")
        return console.BAD_INPUT
    except Exception as error:
        if os.environ.get("HDSOLVE_TRACEBACK"):
            raise
        console.complain(f"a fault of ours: {error!r}. HDSOLVE_TRACEBACK=1 shows where; please report it")
        return console.OUR_FAULT
    return code


def launch() -> int:
    """`main` as a process of its own, which skips the long garbage collections over its libraries' objects."""
    gc.set_threshold(100_000)
    try:
        return main()
    finally:
        gc.freeze()


def _drop_output() -> None:
    """Python flushes standard output once more as it exits, which would fail again."""
    if sys.stdout is sys.__stdout__ and sys.stdout is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
