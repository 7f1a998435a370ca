"""What the average and randomized solvers share: their start, their saved state and their claims' fields."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.plan import walk
from hdsolve.model.replay import row_depths
from hdsolve.runtime.run import Run
from hdsolve.symmetry import Group, find_symmetry
from hdsolve.trees.average.board import list_symmetries, new_board
from hdsolve.trees.average.kernels.layout import Board
from hdsolve.trees.task import Solved, Task

_SYMMETRY_SHARE = 0.25


def without_search(task: Task) -> Solved | None:
    """The answer if no query is needed, or none is allowed."""
    if task.problem.is_done(np.arange(task.problem.rows)):
        return Solved(Fraction(0), Fraction(0), np.empty(0, np.int32))
    return Solved(None, None, None) if task.max_depth == 0 else None


def find_group(task: Task, run: Run, colours: Sequence[Hashable] | None) -> Group:
    if "symmetry" in run.off:
        return Group.trivial(task.problem)
    budget = run.budget.part(run.budget.remaining * _SYMMETRY_SHARE)
    return find_symmetry(
        task.problem, budget, colours=colours, fixed=() if task.first is None else (task.first,)
    )


def group_state(group: Group) -> list[Any]:
    """Lemmas cite symmetries by number, so a resumed run must have the very same generators."""
    return [group.rows.tolist(), group.queries.tolist(), group.base.tolist(), group.order]


def restored_group(task: Task, state: list[Any]) -> Group:
    rows, queries, base = (np.array(each, np.int32) for each in state[:3])
    rows, queries = rows.reshape(-1, task.problem.rows), queries.reshape(-1, task.problem.queries)
    return Group(rows, queries, task.problem.goal == "guess", base, int(state[3]))


def restored_plan(task: Task, queries: list[int]) -> Array:
    """A saved plan, replayed with every index checked before a kernel sees it."""
    plan = np.array(queries, np.int32)
    if plan.min() < 0 or sum(1 for _ in walk(task.problem, plan)) != len(plan):
        raise ValueError("the plan does not fit the table")
    return plan


def symmetric_board(task: Task, run: Run, group: Group) -> tuple[Board, bytes]:
    """A board that knows the group, and the steps that declare its symmetries."""
    symmetries = list_symmetries(group, task.first, run.proof is not None)
    board = new_board(task.problem, run.off)
    return board._replace(row_images=symmetries.rows, query_images=symmetries.queries), symmetries.steps


def exact_cost(task: Task, weights: Sequence[int], plan: Array) -> int:
    depths = row_depths(task.problem, plan).tolist()
    return sum(weight * depth for weight, depth in zip(weights, depths, strict=True))


def claim_fields(task: Task, solved: Solved) -> dict[str, object]:
    options = {"goal": task.problem.goal, "max_depth": task.max_depth, "first": task.first}
    return {**options, "lower": solved.lower, "upper": solved.upper}


def progress_line(objective: str, lower: Fraction, upper: Fraction | None) -> str:
    return f"{float(lower):.4f} ≤ {objective}" + ("" if upper is None else f" ≤ {float(upper):.4f}")
