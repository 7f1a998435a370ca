"""What a given plan costs."""

from fractions import Fraction
from operator import mul

from hdsolve._jit.kernels import Array
from hdsolve.model.replay import row_depths
from hdsolve.trees.task import Task


def weights_of(task: Task) -> tuple[int, ...]:
    return task.weights or (1,) * task.problem.rows


def average_of(task: Task, depths: Array) -> Fraction:
    """The mean of each row's depth under the task's prior, whose weights may be of any size."""
    if task.weights is None:
        return Fraction(int(depths.sum()), len(depths))
    return Fraction(sum(map(mul, task.weights, depths.tolist())), sum(task.weights))


def cost_of(task: Task, objective: str, plan: Array) -> Fraction:
    """A single tree's expectation on its worst row is its depth."""
    depths = row_depths(task.problem, plan)
    if objective == "average":
        return average_of(task, depths)
    return Fraction(int(depths.max()))
