"""The errors that hdsolve raises on purpose, and how their messages spell an option."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


class InputError(ValueError):
    """Bad usage or input. The message names the value, its place and the way out."""


class OutputError(InputError):
    """The solve ended well, and its answer is `result`, but the files in `failures` could not be written."""

    def __init__(self, failures: Sequence[str], result: Any) -> None:
        super().__init__(failures, result)
        self.failures = tuple(failures)
        self.result = result

    def __str__(self) -> str:
        return ". ".join(self.failures)


def option(keyword: str, value: object = None) -> str:
    """An option as this user writes it: `max_depth` or `goal='guess'` in Python, `--max-depth` or `--goal guess`."""
    if not _ON_COMMAND_LINE.get():
        return keyword if value is None else f"{keyword}={value!r}"
    flag = keyword.replace("_", "-")
    if value is None or value is True:
        return f"--{flag}"
    if value is False:
        return f"--no-{flag}"
    return f"--{flag} {shlex.quote(str(value))}"


@contextmanager
def options_as_flags() -> Iterator[None]:
    """Within the block, messages are for a user of the command line."""
    token = _ON_COMMAND_LINE.set(True)
    try:
        yield
    finally:
        _ON_COMMAND_LINE.reset(token)


def require_choice(what: str, value: object, choices: tuple[str, ...]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in choices:
        raise InputError(f"{what} is {value!r:.60}; choose one of {', '.join(choices)}")


def require_count(what: str, value: object, least: int = 1) -> None:
    """Refuse a value that is not a whole number of at least `least`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise InputError(f"{what} is {value!r:.60}; give a whole number of at least {least}")
