"""What the claims of the average and the randomized search share."""

from fractions import Fraction

import numpy as np

from hdsolve.trees.task import Solved, Task


def without_search(task: Task) -> Solved | None:
    """The answer if no query is needed, or none is allowed."""
    if task.problem.is_done(np.arange(task.problem.rows)):
        return Solved(Fraction(0), Fraction(0), np.empty(0, np.int32))
    if task.max_depth == 0:
        return Solved(None, None, None)
    return None


def claim_fields(task: Task, solved: Solved) -> dict[str, object]:
    return {
        "goal": task.problem.goal,
        "max_depth": task.max_depth,
        "first": task.first,
        "lower": solved.lower,
        "upper": solved.upper,
    }
