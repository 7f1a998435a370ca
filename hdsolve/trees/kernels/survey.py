"""Replaying a plan at the speed of the search."""

from typing import NamedTuple

import numpy as np

from hdsolve.jit import Array, lean_kernel
from hdsolve.problem import FINISHED, Problem

START, SIZE, DEPTH, PARENT, END = range(5)


class Survey(NamedTuple):
    """Query i of a plan is asked of `rows[START : START + SIZE]`, by `nodes[i]`, after DEPTH others.

    Its subtree is `plan[i : END]`. `depths` holds the number of queries asked of each row.
    """

    rows: Array
    nodes: Array
    depths: Array


def survey(problem: Problem, plan: Array) -> Survey:
    found = Survey(
        np.arange(problem.rows), np.empty((len(plan), 5), np.int64), np.zeros(problem.rows, np.int64)
    )
    scratch = np.zeros((3, problem.rows + 2), np.int64)
    waiting = np.empty((problem.rows + 1, 4), np.int64)
    waiting[0] = 0, problem.rows, 0, -1
    labels = problem.labels if problem.goal == "identify" else problem.labels[:0]
    _replay(problem.codes, problem.responses, labels, plan.astype(np.int32), found, waiting, scratch)
    return found


@lean_kernel
def _replay(
    codes: Array, responses: Array, labels: Array, plan: Array, found: Survey, waiting: Array, scratch: Array
) -> None:
    rows, nodes, top = found.rows, found.nodes, 0
    ends, spare, answers = scratch[0], scratch[1], scratch[2]
    for node in range(len(plan)):
        for field in range(END):
            nodes[node, field] = waiting[top, field]
        query, start, size, nodes[node, END] = plan[node], nodes[node, START], nodes[node, SIZE], node + 1
        last, top = responses[query] if query < len(codes) else 1, top - 1
        for i in range(size):
            row = spare[i] = rows[start + i]
            answers[i] = (
                np.int64(codes[query, row]) if query < len(codes) else np.int64(row != query - len(codes))
            )
            ends[answers[i]] += 1
            found.depths[row] += 1
        for code in range(last):
            ends[code + 1] += ends[code]
        for i in range(size):
            ends[answers[i]] -= 1
            rows[start + ends[answers[i]]] = spare[i]
        stop = start + size
        for code in range(last, FINISHED, -1):
            first, ends[code] = start + ends[code], 0
            is_open = first < stop and not len(labels)
            for i in range(first, stop if len(labels) else first):
                is_open |= labels[rows[i]] != labels[rows[first]]
            if is_open:
                top += 1
                waiting[top, START], waiting[top, SIZE] = first, stop - first
                waiting[top, DEPTH], waiting[top, PARENT] = nodes[node, DEPTH] + 1, node
            stop = first
    for node in range(len(plan) - 1, 0, -1):
        nodes[nodes[node, PARENT], END] = max(nodes[nodes[node, PARENT], END], nodes[node, END])
