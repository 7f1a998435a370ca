"""The exact optimum under weights too large for a machine word.

The compiled search sees them rounded down. Its bounds, scaled up again, refute every query but those that all
but tie with the best, and only those are followed here, in Python's integers.
"""

from collections.abc import Generator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.runtime.proof import encode_step
from hdsolve.trees.average.engine import Answer, Job
from hdsolve.trees.average.pursuit import Pursuit


class Exact(NamedTuple):
    cost: int
    plan: Array


_Request = tuple[Array, int]
_Search = Generator[_Request, Exact, Exact]


class _StoppedError(Exception):
    pass


def refine(pursuit: Pursuit) -> Exact | None:
    """The least exact cost, once the pursuit has closed on a plan; None if the budget ends first."""
    first = pursuit.task.first
    known: dict[tuple[bytes, int], Exact] = {}
    rows = pursuit.order
    # Generators stand in for recursion, since a tree can be as deep as the table is long.
    stack = [(_least(pursuit, rows, pursuit.cap, first), (b"", 0))]
    reply: Exact | None = None
    with suppress(_StoppedError):
        while stack:
            try:
                rows, depth = stack[-1][0].send(reply)  # type: ignore[arg-type]
            except StopIteration as stop:
                reply = known[stack.pop()[1]] = stop.value
            else:
                key = rows.tobytes(), min(depth, len(rows))
                if (reply := known.get(key)) is None:
                    stack.append((_least(pursuit, rows, depth, None), key))
        return reply
    return None


def _ask(pursuit: Pursuit, job: Job) -> Answer:
    if (answer := pursuit.solve(job)) is None:
        raise _StoppedError
    return answer


def _least(pursuit: Pursuit, rows: Array, depth: int, first: int | None) -> _Search:
    """Take the queries in the order of their rounded costs, until those pass the best exact one."""
    problem, weight = pursuit.task.problem, sum(pursuit.weights[row] for row in rows)
    queries = _distinct_queries(pursuit, rows) if first is None else np.array([first])
    best: Exact | None = None
    while True:
        beta = pursuit.board.never if best is None else -(-best.cost // pursuit.scale)
        found = _ask(pursuit, Job(rows, depth, beta, queries=queries)).plan
        if found is None:
            break
        cost, pieces, queries = weight, [found[:1]], queries[queries != found[0]]
        for block in problem.split(int(found[0]), rows):
            if not problem.is_done(block):
                below = yield block, depth - 1
                cost, pieces = cost + below.cost, [*pieces, below.plan]
        if best is None or cost < best.cost:
            best = Exact(cost, np.concatenate(pieces))
    if best is None:
        raise _StoppedError
    if pursuit.run.proof is not None and first is None:
        pursuit.crew.journal.add(encode_step("exactly", best.cost, min(depth, len(rows)), rows, []))
    return best


def _distinct_queries(pursuit: Pursuit, rows: Array) -> Array:
    """One query for each way of answering the rows, unless it tells nothing."""
    problem = pursuit.task.problem
    patterns, queries = np.unique(problem.codes[:, rows], axis=0, return_index=True)
    queries = queries[(patterns != patterns[:, :1]).any(axis=1) | (patterns[:, 0] == 0)]
    return np.concatenate((queries, problem.queries + rows)) if problem.goal == "guess" else queries
