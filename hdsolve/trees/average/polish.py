"""Improving a plan's average, without a proof."""

from contextlib import closing

from hdsolve._jit.kernels import Array
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from hdsolve.trees.average.data import new_data
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.prior_search import PriorSearch
from hdsolve.trees.costs import weights_of
from hdsolve.trees.task import Task


def polish(task: Task, plan: Array, budget: Budget, work: int = 10**8) -> Array:
    """A plan within the task's depth whose average is no larger; always the same, unless the budget ends.

    A cap on the depth keeps the worst case only at unit cost and with certain cells. Other plans stay as they are.
    """
    rules = task.problem.rules
    if not rules.unit_cost or not rules.certain_cells:
        return plan
    if len(plan) <= 1 or budget.spent():
        return plan
    parameters = AverageParameters()
    search = PriorSearch(task, Run(budget), parameters, new_data(task.problem, parameters), weights_of(task))
    search.offer(plan)
    with closing(search.improve(work)) as steps:
        for _ in steps:
            if budget.spent():
                break
    return plan if search.plan is None else search.plan
