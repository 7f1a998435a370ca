"""Improving a plan's average, without a proof."""

from hdsolve._jit.kernels import Array
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from hdsolve.trees.average.board import new_board
from hdsolve.trees.average.pursuit import Pursuit
from hdsolve.trees.task import Task


def polish(task: Task, plan: Array, budget: Budget, work: int = 10**8) -> Array:
    """A plan within the task's depth whose average is no larger; always the same, unless the budget ends."""
    if len(plan) <= 1 or budget.spent():
        return plan
    weights = task.weights or (1,) * task.problem.rows
    pursuit = Pursuit(task, Run(budget), new_board(task.problem, frozenset()), weights)
    pursuit.offer(plan)
    pursuit.improve(work)
    return plan if pursuit.plan is None else pursuit.plan
