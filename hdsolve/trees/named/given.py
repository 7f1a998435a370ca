"""Answers that were seen before the search, as users write them."""

from collections.abc import Iterable, Iterator
from typing import Any

from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, to_number
from hdsolve.model.names import locate, some
from hdsolve.model.problem import Problem
from hdsolve.model.setting import GivenAnswer
from hdsolve.model.table import Table
from hdsolve.trees.named.typed import column_spellings, table_spelling

_ANSWERS_SHOWN = 15


def given_answers(table: Table, given: Any) -> tuple[GivenAnswer, ...]:
    """`given` is a mapping from queries to responses, or a list of pairs or of texts `QUERY=RESPONSE`.

    The name of a measured column, with a number, answers all of its thresholds.
    """
    entries: dict[int, int] = {}
    for name, response in _pairs(table, given):
        for query, typed in _asked(table, name, response):
            entry = _entry(table, query, typed)
            if entries.setdefault(query, entry) != entry:
                raise InputError(
                    f"{option('given')} has two answers to {brief(table.query_names[query])}, "
                    f"{brief(table._spelling(entries[query]))} and {brief(table._spelling(entry))}; keep one"
                )
    return tuple(GivenAnswer(query, entry) for query, entry in entries.items())


def named_answers(problem: Problem) -> tuple[tuple[str, str], ...]:
    """A problem's given answers, each as a query's name and a response that `given_answers` reads back."""
    table = problem.whole_table
    return tuple((table.query_names[query], table._spelling(entry)) for query, entry in problem.setting.given)


def _pairs(table: Table, given: Any) -> Iterator[tuple[Any, object]]:
    if hasattr(given, "items"):
        given = list(given.items())
    elif isinstance(given, str) or not isinstance(given, Iterable):
        given = [given]
    for answer in given:
        if isinstance(answer, str) and "=" in answer:
            yield _parted(table, answer)
        elif isinstance(answer, tuple | list) and len(answer) == 2:
            yield answer[0], answer[1]
        else:
            raise InputError(
                f"{option('given')} has {brief(answer)}; write QUERY=RESPONSE, as in {table.query_names[0][:40]}="
                f"{next(iter(column_spellings(table, 0)))[:40]}"
            )


def _parted(table: Table, answer: str) -> tuple[str, str]:
    """Names and responses may hold `=` themselves, so the longest name that the table knows wins."""
    known = {*table.query_names, *(threshold.column for threshold in table._thresholds.values())}
    marks = [at for at, character in enumerate(answer) if character == "="]
    for at in reversed(marks):
        written = answer[:at]
        for name in (written, written.strip(), written.strip().replace("<=", "≤")):
            if name in known:
                return name, answer[at + 1 :]
    name, _, response = answer.rpartition("=")
    return name.strip(), response


def _asked(table: Table, name: Any, response: object) -> Iterable[tuple[int, object]]:
    """The queries that one given answer is about, each with its response."""
    thresholds = {
        query: table._thresholds[query_name]
        for query, query_name in enumerate(table.query_names)
        if query_name in table._thresholds and table._thresholds[query_name].column == str(name)
    }
    if not thresholds:
        return [(locate(table.query_names, name, "query"), response)]
    measurement = to_number(f"the measurement of {brief(name)} in {option('given')}", response)
    return [(query, threshold.response_to(measurement)) for query, threshold in thresholds.items()]


def _entry(table: Table, query: int, response: object) -> int:
    entries = column_spellings(table, query)
    spelled = table_spelling(table, response, entries)
    if spelled is None or spelled not in entries:
        raise InputError(
            f"no row gives {brief(response)} at {brief(table.query_names[query])}; correct that answer of "
            f"{option('given')} to one of {some(list(entries), _ANSWERS_SHOWN)}"
        )
    return entries[spelled]
