"""What a haystack witness says of the worst case, under every goal."""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.blocks import largest_blocks
from hdsolve.haystack.witness import find_witness
from hdsolve.model.origin import TableOrigin
from hdsolve.model.problem import Problem
from hdsolve.model.setting import Setting
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget


def has_witnesses(problem: Problem) -> bool:
    """Under `identify`, rows with uncertain cells may share a leaf however many they are."""
    return problem.rules.certain_cells or problem.rules.has_guesses


def one_row_a_label(problem: Problem) -> Array:
    return np.unique(problem.labels, return_index=True)[1]


def witness_rows(problem: Problem, budget: Budget) -> Array:
    """A good witness, whose rows have distinct labels."""
    if not problem.rules.stops_at_one_label:
        return find_witness(problem, budget).rows
    # A haystack needs rows that can be finished. Guesses do that, and at this price no tree gains by them.
    rows = one_row_a_label(problem)
    costs = problem.setting.costs
    setting = Setting() if costs is None else Setting(costs=costs, guess_cost=max(costs))
    # The user has been warned about the whole table, and would not know this one's names.
    origin = TableOrigin(is_literal=True)
    table = Table._from_codes(problem.table.codes[rows], problem.table.values, origin=origin)
    witness: Array = rows[find_witness(Problem(table, "guess", setting=setting), budget).rows]
    return witness


def witness_need(problem: Problem, rows: Array) -> int:
    """The least that a tree for a witness costs, in units and without the last guess.

    An adversary answers with the largest blocks of the witness. All its rows must go, or all but one unless
    maxima finish, and no query removes more of them for its cost than the best.
    """
    to_remove = len(rows) if problem.rules.maxima_finish else len(rows) - 1
    if to_remove <= 0:
        return 0
    removed = len(rows) - largest_blocks(problem, rows.astype(np.int64)).sizes
    offers = set(zip(removed.tolist(), problem.costs[: problem.queries].tolist(), strict=True))
    if problem.rules.has_guesses:
        offers.add((1, int(problem.costs[-1])))
    return int(min((to_remove * cost + count - 1) // count for count, cost in offers if count > 0))
