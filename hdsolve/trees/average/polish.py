"""Improving a plan's average, without a proof."""

from contextlib import closing
from dataclasses import replace

from hdsolve._jit.kernels import Array
from hdsolve.model.evaluation import evaluate
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.run import Run
from hdsolve.trees.average.data import new_data
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.prior_search import PriorSearch
from hdsolve.trees.average.refine import priced_exactly
from hdsolve.trees.costs import weights_of
from hdsolve.trees.task import Task


def polish(task: Task, plan: Array, budget: Budget, work: int = 10**8) -> Array:
    """A plan whose average and worst cost are no larger; always the same, unless the budget ends.

    It keeps to the task's depth, as `plan` must. With uncertain cells the plan stays as it is.
    """
    problem = task.problem
    if not problem.rules.certain_cells or len(plan) <= 1 or budget.spent():
        return plan
    worst_cost = int(evaluate(problem, plan).worst_costs.max())
    if problem.rules.unit_cost:
        task = replace(task, max_depth=worst_cost)
    # The lookahead serves proofs. For so little work, forming the blocks of a tall table takes too long.
    parameters = AverageParameters().without("lookahead")
    search = PriorSearch(task, Run(budget), parameters, new_data(problem, parameters), weights_of(task))
    if not problem.rules.unit_cost:
        search.cost_cap = worst_cost
    search.offer(plan)
    with closing(_improve(search, work)) as steps:
        for _ in steps:
            if budget.spent():
                break
    if search.plan is None:
        return plan
    is_rounded = search.scale > 1
    if is_rounded and priced_exactly(search, search.plan).cost > priced_exactly(search, plan).cost:
        return plan
    return search.plan


def _improve(search: PriorSearch, work: int) -> Steps[None]:
    """A beam keeps to a depth, but not to a cost. So under costs subtrees go first, as each may be kept alone."""
    if not search.task.problem.rules.unit_cost:
        yield from search.improve_subtrees(work / 2)
    yield from search.improve(work - search.work)
