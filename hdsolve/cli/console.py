"""What commands print: results to standard output; notes, progress and errors to standard error."""

import argparse
import io
import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from hdsolve.views.text.terminal import printable

ANSWERED = 0
WRONG_PROOF = 1
BAD_INPUT = 2
OUR_FAULT = 70
INTERRUPTED = 130


class Result(Protocol):
    def to_json(self) -> dict[str, Any]: ...


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr)


@contextmanager
def notes(quiet: bool) -> Iterator[None]:
    """Show what the library logs. `--quiet` keeps only the warnings."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, handler = logging.getLogger("hdsolve"), _Notes()
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(logging.NOTSET)


@contextmanager
def progress_line(args: argparse.Namespace) -> Iterator[Callable[[str], None] | None]:
    """A function that rewrites one line of progress, if a terminal is there to show it."""
    if args.quiet or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Solving") as status:
        yield lambda line: status.update(Text(printable(line)))


def show(args: argparse.Namespace, result: Result) -> int:
    """Print a result as text or as JSON, and return the exit code that goes with it."""
    print(json.dumps(result.to_json()) if args.json else result)
    return INTERRUPTED if getattr(result, "interrupted", False) else ANSWERED


def complain(problem: object) -> None:
    print(f"hdsolve: {printable(problem)}", file=sys.stderr)
