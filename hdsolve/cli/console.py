"""What commands print: results to standard output; notes, progress and errors to standard error."""

import argparse
import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from hdsolve.cli.streams import writing_output
from hdsolve.model.errors import OutputError
from hdsolve.views.text.terminal import printable

ANSWERED = 0
WRONG_PROOF = 1
BAD_INPUT = 2
OUR_FAULT = 70
INTERRUPTED = 130


class Printable(Protocol):
    def to_json(self) -> dict[str, Any]: ...


Result = TypeVar("Result", bound=Printable)


class _NotePrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr)


@contextmanager
def notes(quiet: bool) -> Iterator[None]:
    """Show what the library logs. `--quiet` keeps only the warnings."""
    logger = logging.getLogger("hdsolve")
    handler = _NotePrinter()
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

    terminal = Console(stderr=True)
    spinner = "dots" if terminal.encoding.startswith("utf") else "line"
    with terminal.status("Solving", spinner=spinner) as status:
        yield lambda line: status.update(Text(printable(line)))


def answer(
    args: argparse.Namespace,
    solve: Callable[..., Result],
    as_text: Callable[[Result], str] = str,
    as_json: Callable[[Result], dict[str, Any]] = lambda result: result.to_json(),
) -> int:
    """Print the result of `solve(progress=...)`, then each file that it could not write. Returns the exit code."""
    failures: tuple[str, ...] = ()
    try:
        with progress_line(args) as progress:
            result = solve(progress=progress)
    except OutputError as error:
        result = error.result
        failures = error.failures
    try:
        say(json.dumps(as_json(result)) if args.json else as_text(result))
    finally:
        for failure in failures:
            complain(failure)
    if failures:
        return BAD_INPUT
    if getattr(result, "interrupted", False):
        return INTERRUPTED
    return ANSWERED


def say(text: str) -> None:
    """Print to standard output. A reader that has left changes nothing."""
    with writing_output():
        print(text)


def complain(problem: object) -> None:
    print(f"hdsolve: {printable(problem)}", file=sys.stderr)
