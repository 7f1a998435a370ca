"""What the claims of the average and the randomized search share."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import numpy as np

from hdsolve.runtime.proof import Proof
from hdsolve.trees.task import Solved, Task, game_fields


def without_search(task: Task) -> Solved | None:
    """The answer if no query is needed, or none is allowed."""
    if task.problem.is_done(np.arange(task.problem.rows)):
        return Solved(Fraction(0), Fraction(0), np.empty(0, np.int32))
    if task.max_depth == 0:
        return Solved(None, None, None)
    return None


def claim_fields(task: Task, solved: Solved) -> dict[str, object]:
    return {
        **game_fields(task.problem),
        "max_depth": task.max_depth,
        "first": task.first,
        "lower": solved.lower,
        "upper": solved.upper,
    }


@contextmanager
def average_claim(proof: Proof, task: Task, solved: Solved) -> Iterator[None]:
    """The steps written inside the block prove the lower bound."""
    with proof.claim("average", {**claim_fields(task, solved), "prior": task.weights}):
        if solved.plan is not None:
            proof.step("plan", solved.plan)
        yield
