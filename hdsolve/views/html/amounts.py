"""The costs and the prior, as lists with bars."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from hdsolve.formats.costs import query_columns
from hdsolve.model.problem import Problem
from hdsolve.views.html.heatmap import row_names
from hdsolve.views.html.numbers import decimal, percent, share

_MOST_BARS = 300


class AmountBar(NamedTuple):
    name: str
    text: str
    length: str


class AmountList(NamedTuple):
    """The first bars, of `total` in all."""

    bars: list[AmountBar]
    total: int


def cost_list(problem: Problem) -> AmountList | None:
    """The cheapest first. The thresholds of one column share its cost, so it is listed once."""
    setting = problem.setting
    if setting.costs is None:
        return None
    by_column = dict(zip(query_columns(problem.table), setting.costs, strict=True))
    costs = sorted(by_column.items(), key=lambda named: named[1])
    dearest = costs[-1][1]
    bars = [AmountBar(name, decimal(cost), percent(cost, dearest)) for name, cost in costs[:_MOST_BARS]]
    return AmountList(bars, len(costs))


def prior_list(problem: Problem, weights: Sequence[int]) -> AmountList:
    """The likeliest first."""
    rows = sorted(range(problem.rows), key=weights.__getitem__, reverse=True)[:_MOST_BARS]
    total = sum(weights)
    bars = [
        AmountBar(name, share(Fraction(weights[row], total)), percent(weights[row], weights[rows[0]]))
        for row, name in zip(rows, row_names(problem.table, rows), strict=True)
    ]
    return AmountList(bars, problem.rows)
