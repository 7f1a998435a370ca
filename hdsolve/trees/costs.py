"""What a given plan costs."""

from fractions import Fraction

from hdsolve._jit.kernels import Array
from hdsolve.model.replay import row_depths
from hdsolve.trees.task import Task


def weights_of(task: Task) -> tuple[int, ...]:
    return task.weights or (1,) * task.problem.rows


def average_of(task: Task, depths: Array) -> Fraction:
    weights = weights_of(task)
    return Fraction(
        sum(weight * depth for weight, depth in zip(weights, depths.tolist(), strict=True)), sum(weights)
    )


def cost_of(task: Task, objective: str, plan: Array) -> Fraction:
    """A single tree's expectation on its worst row is its depth."""
    depths = row_depths(task.problem, plan)
    return average_of(task, depths) if objective == "average" else Fraction(int(depths.max()))
