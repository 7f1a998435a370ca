"""The searches for a table's combinatorial dimensions, ready to be given time."""

import numpy as np

from hdsolve.covering.anytime import Search, Standing
from hdsolve.dimensions.shattering import littlestone_dimension, most_levels, vc_dimension
from hdsolve.dimensions.teaching import extended_teaching_dimension, teaching_dimension
from hdsolve.model.coding import transposed
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.trees.greedy import greedy_strategy

BINARY_ONLY = ("vc", "xtd", "littlestone")


def is_binary(table: Table) -> bool:
    return set(table.values) <= {0, 1}


def open_searches(table: Table, budget: Budget, workers: int) -> dict[str, Search]:
    """A search for each dimension of `table`, in the order to run them. `budget` is for greedy's tree."""
    columns = transposed(table.codes)
    depths = np.full(table.shape[0], min(table.shape[0] - 1, table.shape[1]))
    if not budget.spent():
        plain = table if table.labels is None else Table._from_codes(table.codes, table.values)
        problem = Problem(plain, "identify")
        strategy = greedy_strategy(problem, budget)
        # A tree that was cut short is deep, and slow to walk.
        depths = row_depths(problem, strategy.plan) if strategy.greedy else depths.clip(max=strategy.depth)
    teaching = Standing(int(depths.max()), workers=workers)
    searches = {"teaching": Search(teaching, teaching_dimension(columns, depths, teaching))}
    if is_binary(table):
        vc, littlestone = Standing(most_levels(columns)), Standing(most_levels(columns))
        xtd = Standing(teaching.upper, workers=workers)
        searches["littlestone"] = Search(littlestone, littlestone_dimension(columns, littlestone))
        searches["vc"] = Search(vc, vc_dimension(columns, vc))
        searches["xtd"] = Search(xtd, extended_teaching_dimension(columns, xtd))
    return searches


def take_turn(searches: dict[str, Search], name: str, budget: Budget) -> None:
    """Run one search within `budget`, then pass its bounds on: VC ≤ Littlestone, and teaching ≤ XTD."""
    searches[name].resume(budget)
    if "vc" not in searches:
        return
    vc, littlestone, teaching, xtd = (
        searches[key].standing for key in ("vc", "littlestone", "teaching", "xtd")
    )
    vc.upper = min(vc.upper, littlestone.upper)
    teaching.upper = min(teaching.upper, xtd.upper)
    if teaching.lower > xtd.lower or teaching.responses is xtd.responses:
        xtd.lower, xtd.certified = teaching.lower, teaching.certified
        xtd.responses, xtd.queries = teaching.responses, teaching.queries
    if vc.lower > littlestone.lower:
        littlestone.lower = vc.lower
        littlestone.queries = [query for level, query in enumerate(vc.queries) for _ in range(1 << level)]
