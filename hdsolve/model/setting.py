"""What a question adds to a table and a goal: the costs of the queries, and the answers already seen."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, spell
from hdsolve.model.limits import MAX_COST_UNITS
from hdsolve.model.rules import Rules
from hdsolve.model.table import Table


class GivenAnswer(NamedTuple):
    query: int
    entry: int  # The response, as an index into the values of the whole table.


@dataclass(frozen=True, kw_only=True)
class Setting:
    """`costs` has one for each query, all above 0, or is None for costs of 1. No query is given twice."""

    costs: tuple[Fraction, ...] | None = None
    guess_cost: Fraction = Fraction(1)
    given: tuple[GivenAnswer, ...] = ()
    # What the costs were headed with, such as "minutes". It is only shown, and no file stores it.
    cost_title: str | None = field(default=None, compare=False)

    @property
    def is_priced(self) -> bool:
        """Whether answers are costs, and not numbers of queries."""
        return self.costs is not None or self.guess_cost != 1


PLAIN = Setting()


def whole_costs(setting: Setting, queries: int, guesses: int) -> tuple[Array, Fraction]:
    """The costs of the queries and then of the guesses, as coprime whole numbers, and their unit."""
    if not setting.is_priced:
        return np.ones(queries + guesses, np.int64), Fraction(1)
    costs = list(setting.costs or [Fraction(1)] * queries)
    if guesses:
        costs.append(setting.guess_cost)
    unit = costs[0]
    dearest = max(costs)
    for cost in set(costs):
        numerator = math.gcd(unit.numerator, cost.numerator)
        unit = Fraction(numerator, math.lcm(unit.denominator, cost.denominator))
        if dearest > unit * MAX_COST_UNITS:
            raise InputError(
                f"the cost {brief(spell(dearest))} is past the limit of {MAX_COST_UNITS:.0e} times the largest "
                "number that divides all the costs; round them to fewer digits"
            )
    whole = [int(cost / unit) for cost in costs]
    return np.array(whole[:queries] + whole[-1:] * guesses, np.int64), unit


def rows_allowing(table: Table, rows: Array, query: int, entry: int) -> Array:
    """Those of some rows whose cell allows a response."""
    cells = table.codes[rows, query]
    codes = [code for code in np.unique(cells).tolist() if entry in table._responses_of(code)]
    kept: Array = rows[np.isin(cells, codes)]
    return kept


def rows_fitting(table: Table, given: tuple[GivenAnswer, ...]) -> Array:
    """The rows that allow every given answer."""
    rows = np.arange(table.shape[0])
    for count, (query, entry) in enumerate(given):
        rows = rows_allowing(table, rows, query, entry)
        if not len(rows):
            earlier = " after the answers before it" if count else ""
            raise InputError(
                f"no row gives {brief(table._spelling(entry))} at {brief(table.query_names[query])}{earlier}; "
                f"correct that answer of {option('given')}, or leave it out"
            )
    return rows


def rows_left(table: Table, rules: Rules, given: tuple[GivenAnswer, ...]) -> Array:
    """The rows that allow every given answer, and that none of those queries has finished."""
    rows = rows_fitting(table, given)
    if rules.maxima_finish:
        rows = rows[table.codes[rows].max(axis=1) > max(entry for _, entry in given)]
        if not len(rows):
            raise InputError(
                f"the answers of {option('given')} include a maximum of every row that fits them, so there is "
                "nothing left to ask; leave out the last one"
            )
    return rows


def given_weights(table: Table, rows: Array, given: tuple[GivenAnswer, ...]) -> tuple[int, ...] | None:
    """How likely the given answers are for each of these rows, in whole numbers; None if all alike."""
    ways = [
        math.prod(len(table._responses_of(table.codes[row, query])) for query, _ in given)
        for row in rows.tolist()
    ]
    if len(set(ways)) == 1:
        return None
    common = math.lcm(*ways)
    return tuple(common // each for each in ways)
