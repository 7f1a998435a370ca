"""What a given plan costs."""

from fractions import Fraction
from operator import mul

from hdsolve._jit.kernels import Array
from hdsolve.model.evaluation import PlanCosts, evaluate
from hdsolve.trees.task import Task


def weights_of(task: Task) -> tuple[int, ...]:
    return task.weights or (1,) * task.problem.rows


def average_of(task: Task, by_row: Array) -> Fraction:
    """The mean of a value of each row under the task's prior, whose weights may be of any size."""
    values = by_row.tolist()
    if task.weights is None:
        return Fraction(sum(values), len(values))
    return Fraction(sum(map(mul, task.weights, values)), sum(task.weights))


def cost_of(task: Task, objective: str, plan: Array) -> Fraction:
    """The cost as users count it, not in units. One tree's randomized cost is its worst row's mean."""
    return objective_value(task, objective, evaluate(task.problem, plan))


def objective_value(task: Task, objective: str, costs: PlanCosts) -> Fraction:
    """`cost_of` a plan that has been evaluated already."""
    if objective == "average":
        units = average_of(task, costs.mean_costs)
    elif objective == "randomized":
        units = Fraction(max(costs.mean_costs.tolist()))
    else:
        units = Fraction(int(costs.worst_costs.max()))
    return units * task.problem.cost_unit
