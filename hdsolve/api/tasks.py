"""From the options that `tree`, `compare`, `ask` and `report` share to a problem and a task."""

import math
import re
from fractions import Fraction
from typing import Any

from hdsolve.api.tables import as_table
from hdsolve.formats.costs import titled_costs
from hdsolve.formats.own_amounts import without_own_amounts
from hdsolve.formats.priors import prior_weights, require_prior_for_column
from hdsolve.model.errors import InputError, option, require_count
from hdsolve.model.exact import spell, to_number
from hdsolve.model.names import locate
from hdsolve.model.problem import Problem
from hdsolve.model.rules import rules_of
from hdsolve.model.setting import Setting
from hdsolve.model.table import Table
from hdsolve.trees.named.given import given_answers
from hdsolve.trees.task import DEFAULT_MEMORY, Task

_SIZE = re.compile(r"(?P<number>[0-9]{1,20}(?:\.[0-9]{1,20})?) ?(?P<unit>[kmgt](?:i?b)?|b)?")
_UNITS = {"b": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_MOST_MEMORY = 2**44


def make_setting(
    table: Table,
    *,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
) -> Setting:
    """The setting that users' options spell. Without `costs`, it has those that the table was read with."""
    exact_guess_cost = Fraction(1) if guess_cost is None else to_number(option("guess_cost"), guess_cost)
    if exact_guess_cost <= 0:
        raise InputError(f"{option('guess_cost')} is {spell(exact_guess_cost)}; give a number above 0")
    exact_costs, cost_title = titled_costs(table, costs, cost_column)
    return Setting(
        costs=exact_costs,
        cost_title=cost_title,
        guess_cost=exact_guess_cost,
        given=() if given is None else given_answers(table, given),
    )


def make_problem(
    table: Any,
    goal: str,
    label: str | int | None,
    eps: object = 0,
    *,
    side: str = "upper",
    prior: Any = None,
    prior_column: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    **setting_options: Any,
) -> Problem:
    """The problem of a table, or of the cover that an oracle gives for `eps`.

    On the upper `side`, answers may be off by `eps`. On the lower one they are exact, and an ε-maximum ends the
    search. `setting_options` are the other keywords of `make_setting`. The prior serves only to keep its own column
    from being a query; `make_task` reads it.
    """
    exact_eps = Fraction(0) if eps is None else to_number(option("eps"), eps)
    if callable(table):
        if exact_eps <= 0:
            raise InputError(f"{option('eps')} is {eps!r}, and a covering oracle needs one above 0")
        table = table(exact_eps)
    if label is not None and not rules_of(goal).stops_at_one_label:
        raise InputError(
            f"{option('label')} goes with {option('goal', 'identify')} only, and the goal is {goal}"
        )
    table = without_own_amounts(
        as_table(table, label), prior=prior, prior_column=prior_column, costs=costs, cost_column=cost_column
    )
    setting = make_setting(table, costs=costs, cost_column=cost_column, **setting_options)
    return Problem(table, goal, exact_eps, side if exact_eps else "lower", setting)


def make_task(
    problem: Problem,
    *,
    prior: Any = None,
    prior_column: str | int | None = None,
    max_depth: int | None = None,
    first: str | int | None = None,
    memory: str | float | None = None,
) -> Task:
    """The task that users' options spell."""
    require_prior_for_column(prior, prior_column)
    if max_depth is not None:
        require_count(option("max_depth"), max_depth, least=0)
    return Task(
        problem=problem,
        weights=_weights(problem, prior, prior_column),
        max_depth=None if max_depth is None else int(max_depth),
        first=None if first is None else locate(problem.table.query_names, first, "query"),
        memory=DEFAULT_MEMORY if memory is None else _bytes(memory),
    )


def _weights(problem: Problem, prior: Any, column: str | int | None) -> tuple[int, ...] | None:
    """The prior, which is over the whole table, after the given answers: Bayes' rule."""
    if prior is None:
        return problem.given_weights
    whole = prior_weights(problem.whole_table, prior, column)
    likelihoods = problem.given_weights or (1,) * problem.rows
    weights = [whole[row] * each for row, each in zip(problem.whole_rows.tolist(), likelihoods, strict=True)]
    divisor = math.gcd(*weights)
    if not divisor:
        raise InputError(
            f"every row that fits the answers of {option('given')} has weight 0 in the prior; "
            "correct an answer, or give one of those rows a positive weight"
        )
    return tuple(weight // divisor for weight in weights)


def _bytes(memory: object) -> int:
    size = _SIZE.fullmatch(str(memory).lower())
    if size is not None:
        unit = size["unit"] or "m"
        count = int(Fraction(size["number"]) * _UNITS[unit[0]])
        if 0 < count <= _MOST_MEMORY:
            return count
    raise InputError(
        f"{option('memory')} is {memory!r}; give a size up to 16T, such as 500M or 4G. A bare number is MB"
    )
