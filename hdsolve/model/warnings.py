"""Warnings, which are both logged and kept for the result of the call that gave them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

from hdsolve.model.goal_checks import table_warnings
from hdsolve.model.table import Table

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_COLLECTED: ContextVar[list[str] | None] = ContextVar("collected_warnings", default=None)
_STANDING: ContextVar[tuple[str, ...]] = ContextVar("standing_warnings", default=())


def warn(text: str) -> None:
    """Log a warning and keep it. Within one call that `collects_warnings`, a repeated one is dropped."""
    collected = _COLLECTED.get()
    if collected is not None:
        if text in collected:
            return
        collected.append(text)
    logging.getLogger("hdsolve").warning("%s", text)


@contextmanager
def standing_warning(text: str) -> Iterator[None]:
    """Log a warning now, and keep it for the result of every call within the block."""
    warn(text)
    token = _STANDING.set((*_STANDING.get(), text))
    try:
        yield
    finally:
        _STANDING.reset(token)


def collects_warnings(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a public function whose result has `warnings`, which it gets from `result_warnings`."""

    @wraps(function)
    def collecting(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        token = _COLLECTED.set(list(_STANDING.get()))
        try:
            return function(*arguments, **keywords)
        finally:
            _COLLECTED.reset(token)

    return collecting


def result_warnings(table: Table, goal: str | None) -> tuple[str, ...]:
    """The table's own warnings, and then those that the current call has given so far."""
    return tuple(dict.fromkeys([*table_warnings(table, goal), *(_COLLECTED.get() or ())]))
