"""The `hdsolve` command: it picks the command's module, and turns errors into exit codes."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module

from hdsolve import __version__
from hdsolve._jit.compiling import is_compiling
from hdsolve.cli import console, streams
from hdsolve.cli.options import refuse_overwrites
from hdsolve.model.errors import InputError, OutputError, options_as_flags

# Each module has EXAMPLE, add_arguments(parser) and run(args), and imports its solver inside run.
COMMANDS = {
    "hd": "the haystack dimension, its witness, and the bounds on queries that follow",
    "verify": "check a certificate and print what it proves",
    "export": "write the haystack MILP for other solvers",
    "make": "write a family's table, or list the families",
    "tree": "an optimal or a greedy query tree",
    "compare": "greedy against optimal, between the haystack bounds",
    "ask": "follow a tree at the terminal",
    "predict": "what a saved tree finds for each row of a file",
    "panel": "the cheapest fixed set of queries that tells the rows apart",
    "dims": "the haystack dimension beside the other dimensions",
    "allocate": "the exact allocations c, gamma, phi and psi of each row",
    "simulate": "the regret of bandit policies",
    "report": "all of it on one HTML page",
    "compile": "build every kernel now, so that no later command waits for one",
}


def build_parser(wanted: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, with the options of the `wanted` commands only, so that start-up stays short."""
    parser = argparse.ArgumentParser(
        prog="hdsolve",
        description="Exact, certified answers about a table of hypotheses by queries.",
        epilog="example:\n  hdsolve hd mastermind:3,4 --certificate hd.cert",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hdsolve {__version__}")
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
    """Run a command, and return its exit code."""
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except OutputError as error:
        for failure in error.failures:
            console.complain(failure)
        return console.BAD_INPUT
    except (InputError, streams.StandardOutputError) as error:
        console.complain(error)
        return console.BAD_INPUT
    except KeyboardInterrupt:
        return console.INTERRUPTED
    except OSError as error:
        console.complain(f"{error.filename or 'cannot read or write'}: {error.strerror or error}")
        return console.BAD_INPUT
    except MemoryError:
        console.complain("there is not enough memory for this table; try a smaller one")
        return console.BAD_INPUT
    except Exception as error:
        if os.environ.get("HDSOLVE_TRACEBACK"):
            raise
        console.complain(f"a fault of ours: {error!r}. HDSOLVE_TRACEBACK=1 shows where; please report it")
        return console.OUR_FAULT


def _run(arguments: Sequence[str]) -> int:
    parser = build_parser(arguments[:1])
    try:
        args = parser.parse_args(arguments)
    except SystemExit:
        with streams.writing_output():
            sys.stdout.flush()  # The help or the version.
        raise
    with options_as_flags(), console.notes(quiet=args.quiet), _usage_warning(args):
        refuse_overwrites(args)
        code: int = args.run(args)
    return code


def _usage_warning(args: argparse.Namespace) -> AbstractContextManager[None]:
    """Give the warning that parsing the options left, if it left one."""
    if "usage_warning" not in args:
        return nullcontext()
    from hdsolve.model.warnings import standing_warning

    return standing_warning(args.usage_warning)


def launch() -> int:
    """`main` as a process of its own, which owns its streams, its signals and its garbage collector."""
    streams.prepare()
    # SIGTERM then unwinds as Ctrl-C does, which deletes drafts. During a solve, `Budget` takes over both.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Collecting over the libraries' objects takes long and frees little, during the run and at its end.
    gc.set_threshold(100_000)
    try:
        code = main()
    finally:
        gc.freeze()
    if is_compiling():
        _exit_at_once(code)
    return code


def _exit_at_once(code: int) -> None:
    """Python would wait for the compiling thread, which can stay inside LLVM for many seconds."""
    with suppress(OSError):
        sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
