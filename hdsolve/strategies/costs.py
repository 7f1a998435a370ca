"""What a given plan costs."""

from fractions import Fraction

from hdsolve.jit import Array
from hdsolve.trees.kernels.survey import survey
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
    depths = survey(task.problem, plan).depths
    return average_of(task, depths) if objective == "average" else Fraction(int(depths.max()))
