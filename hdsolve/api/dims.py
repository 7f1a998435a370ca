"""The haystack dimension beside the other dimensions, within one time limit."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve.api.dims_result import Dimensions
from hdsolve.api.hd import HaystackResult, solve_hd
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.covering.anytime import Standing
from hdsolve.dimensions.result import TITLES, Dimension
from hdsolve.dimensions.searches import BINARY_ONLY, open_searches, take_turn
from hdsolve.model.bounds import status_of
from hdsolve.model.errors import InputError
from hdsolve.model.exact import spell
from hdsolve.model.frozen import FrozenMapping
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget, Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions

_NO_HD = "defined for the goals max and guess only"
_NOT_BINARY = "defined for 0/1 tables only"
_LEAST_TURN_SECONDS = 0.05


def dims(
    table: Any,
    *,
    goal: str = "max",
    time_limit: float | None = 60,
    workers: int | None = None,
    certificate: PathLike | None = None,
    progress: Progress | None = None,
) -> Dimensions:
    """HD, HD* and the VC, Littlestone, teaching and extended teaching dimensions of a table.

    They share `time_limit`; each is exact or has both bounds. The goal matters to HD and HD* alone, and the
    certificate proves those two.
    """
    table = as_table(table)
    problem = Problem(table, goal)
    if goal == "identify" and certificate is not None:
        raise InputError(f"the certificate would prove HD and HD*, which are {_NO_HD}; leave it out")
    with open_run(
        table, RunOptions(time_limit=time_limit, workers=workers, certificate=certificate, progress=progress)
    ) as run:
        return run.finish(solve_dims(problem, run))


def solve_dims(
    problem: Problem, run: Run, hd: HaystackResult | None = None, depth: Fraction | None = None
) -> Dimensions:
    """The dimensions within `run`'s budget. `hd` is HD's result and `depth` some tree's, if they are known.

    Each open part gets an equal share of the time that is left. HD and HD* cannot be paused, so they go
    after the others' first turns, and what they leave goes back to the searches that are still open.
    """
    budget, table = run.budget.part(), problem.table
    searches = open_searches(table, _share(budget, len(TITLES)), run.workers.cores)
    haystack = {} if hd is None else {"hd": hd}
    unsolved = [key for key in ("hd", "hd_star") if key not in haystack and problem.goal != "identify"]
    for done, key in enumerate(searches):
        budget.report(f"{TITLES[key]} dimension")
        take_turn(searches, key, _share(budget, len(searches) - done + len(unsolved)))
    for done, key in enumerate(unsolved):
        # The open searches have had one turn, so together they count as one more part.
        parts = len(unsolved) - done + any(not search.finished for search in searches.values())
        haystack[key] = solve_hd(problem, replace(run, budget=_share(budget, parts)), fractional=key != "hd")
    while not budget.spent() and (waiting := [key for key in searches if not searches[key].finished]):
        for done, key in enumerate(waiting):
            standing = searches[key].standing
            budget.report(f"{TITLES[key]} dimension: between {standing.lower} and {standing.upper}")
            take_turn(searches, key, _share(budget, len(waiting) - done))
    found = _haystack_pair(depth, haystack["hd"], haystack["hd_star"]) if haystack else {}
    found |= {key: _named(table, search.standing) for key, search in searches.items()}
    left_out = {key: _NOT_BINARY if key in BINARY_ONLY else _NO_HD for key in TITLES if key not in found}
    return Dimensions(
        goal=problem.goal,
        rows=problem.rows,
        queries=problem.queries,
        dimensions=FrozenMapping({key: found[key] for key in TITLES if key in found}),
        left_out=FrozenMapping(left_out),
        seconds=budget.seconds,
        interrupted=budget.interrupted,
    )


def _share(budget: Budget, parts: int) -> Budget:
    return budget.part(max(budget.remaining / parts, _LEAST_TURN_SECONDS))


def _haystack_pair(depth: Fraction | None, hd: HaystackResult, star: HaystackResult) -> dict[str, Dimension]:
    """HD ≤ HD* ≤ depth, so each may lend the next a bound."""
    upper, hardest = min(star.upper, depth or star.upper), max(hd, star, key=lambda each: each.lower)
    weights = hardest.weights or (1,) * len(hardest.witness)
    return {"hd": _between(hd, min(hd.upper, upper), None), "hd_star": _between(hardest, upper, weights)}


def _between(witnessed: HaystackResult, upper: Fraction, weights: tuple[int, ...] | None) -> Dimension:
    lower, witness = witnessed.lower, witnessed.witness
    return Dimension(
        status=status_of(lower, upper), lower=lower, upper=upper, witness=witness, weights=weights
    )


def _named(table: Table, standing: Standing) -> Dimension:
    row = responses = None
    if standing.responses is not None:
        responses = tuple(spell(table.values[code]) for code in standing.responses)
        matches = np.flatnonzero((table.codes == standing.responses).all(axis=1))
        row = table.row_names[matches[0]] if len(matches) else None
    return Dimension(
        status=status_of(standing.lower, standing.upper),
        lower=Fraction(standing.lower),
        upper=Fraction(standing.upper),
        certified=standing.certified,
        witness=tuple(table.query_names[query] for query in standing.queries),
        row=row,
        responses=responses,
    )
