"""What a table's origin means under a goal: a refusal, or warnings."""

import logging
from weakref import WeakKeyDictionary

from hdsolve.model.errors import InputError, option
from hdsolve.model.origin import TableWarnings
from hdsolve.model.table import Table

# One command poses many problems on its table, and the user is told once.
_logged: WeakKeyDictionary[TableWarnings, set[str]] = WeakKeyDictionary()


def table_warnings(table: Table, goal: str | None) -> tuple[str, ...]:
    """All the warnings of a table under a goal; with no goal, those that hold under any."""
    warnings = table._origin.warnings
    if goal is None:
        return warnings.always
    if goal == "max":
        return warnings.always + warnings.about_maxima
    return warnings.always + warnings.about_telling_apart


def check_goal(table: Table, goal: str) -> None:
    """Refuse a table that does not fit the goal, and log those of its warnings that are new."""
    origin = table._origin
    if goal == "max":
        table._require_numbers("the goal max", f"use {option('goal', 'guess')} for a table of text, ")
    elif origin.names_question is not None:
        raise InputError(origin.names_question)
    logged = _logged.setdefault(origin.warnings, set(origin.warnings.always))
    for warning in table_warnings(table, goal):
        if warning not in logged:
            logged.add(warning)
            logging.getLogger("hdsolve").warning("%s", warning)
