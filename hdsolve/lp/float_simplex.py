"""A dense dual simplex in floats, which only guesses the optimal basis.

It prices by the dual steepest edge (Forrest and Goldfarb), with norms that each pivot works out afresh.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import inner_kernel, lean_kernel
from hdsolve.lp.polling import Array, mapped, poll, tiles
from hdsolve.lp.program import Basis, Program

_FEASIBLE = 1e-11
_PIVOT = 1e-9
_NUDGE = 1e-10
_PIVOTS_PER_VARIABLE = 30
_CELLS_PER_SLICE = 20_000_000
# Starting on a row or a column costs about as much as this many cells.
_LINE_CELLS = 16


class FloatDictionary(NamedTuple):
    """Basic variable i is `values[i]` plus `edges[j, i]` times nonbasic variable j, summed over j."""

    edges: Array
    values: Array
    costs: Array
    norms: Array
    basic: Array
    nonbasic: Array


def guess_basis(program: Program) -> Basis:
    """The basis at which floats find the program optimal, or at which they give up."""
    state = _dictionary(program)
    width = program.width
    limit = _PIVOTS_PER_VARIABLE * width
    cells_per_pivot = (width + _LINE_CELLS) * (program.height + _LINE_CELLS)
    step = min(limit, _CELLS_PER_SLICE // cells_per_pivot + 1)
    for _ in range(0, limit, step):
        poll(program.stop)
        if descend(state, step) < step:
            break
    tight = state.nonbasic[state.nonbasic >= width] - width
    raised = state.basic[state.basic < width]
    return Basis(tuple(tight.tolist()), tuple(raised.tolist()))


def _dictionary(program: Program) -> FloatDictionary:
    """The program at its floor, with rows and columns scaled to like sizes."""
    stop = program.stop
    work = program.work(1)
    matrix = np.empty_like(program.matrix, float)
    for rows, columns in tiles(matrix, work, stop):
        matrix[rows, columns] = program.matrix[rows, columns] / program.sizes[rows, None]
    bits = 64 + program.size_bits
    needs = mapped(lambda need, size: (need << bits) // size, (program.needs, program.sizes), work, stop)
    needs_and_floor = _up_to_one(np.concatenate([needs, program.floor << bits]), program)
    values = matrix @ needs_and_floor[program.height :] - needs_and_floor[: program.height]
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-100)
    poll(stop)
    matrix /= scales
    edges = np.ascontiguousarray(matrix.T)
    # Earlier variables cost a little more: that breaks ties, and mostly the way the exact method will.
    nudges = _NUDGE * np.linspace(1, 0, program.width) ** 2
    costs = (_up_to_one(program.costs, program) + nudges * _NUDGE) * (1 + nudges) / scales
    names = np.arange(program.width + program.height)
    return FloatDictionary(
        edges=edges,
        values=values,
        costs=costs,
        norms=1 + np.einsum("ji,ji->i", edges, edges),
        basic=names[program.width :],
        nonbasic=names[: program.width],
    )


def _up_to_one(integers: Array, program: Program) -> Array:
    """Python divides integers of any length into a float without overflow."""
    largest = np.abs(integers).max() or 1
    return mapped(lambda part: part / largest, (integers,), program.work(1), program.stop).astype(float)


@lean_kernel
def descend(state: FloatDictionary, limit: int) -> int:
    """Pivot at most `limit` times, and return how often."""
    for done in range(limit):
        row = _leaving(state)
        if row < 0:
            return done
        column = _entering(state, row)
        if column < 0:
            return done
        _pivot(state, row, column)
    return limit


@inner_kernel
def _leaving(state: FloatDictionary) -> int:
    best = -1
    steepest = 0.0
    for row in range(len(state.values)):
        value = state.values[row]
        if value < -_FEASIBLE and value * value > steepest * state.norms[row]:
            best = row
            steepest = value * value / state.norms[row]
    return best


@inner_kernel
def _entering(state: FloatDictionary, row: int) -> int:
    best = -1
    least = np.inf
    for column in range(len(state.costs)):
        rate = state.edges[column, row]
        if rate > _PIVOT and state.costs[column] < least * rate:
            best = column
            least = state.costs[column] / rate
    return best


@inner_kernel
def _pivot(state: FloatDictionary, row: int, column: int) -> None:
    values = state.values
    costs = state.costs
    norms = state.norms
    entering = state.edges[column]
    inverse = 1.0 / entering[row]
    step = -values[row] * inverse
    for i in range(len(values)):
        values[i] += step * entering[i]
        entering[i] *= inverse
        norms[i] = 1.0 + entering[i] * entering[i]
    values[row] = step
    entering[row] = inverse
    costs[column] *= inverse
    own_norm = 1.0 + inverse * inverse
    for j in range(len(costs)):
        if j != column:
            edge = state.edges[j]
            rate = edge[row]
            for i in range(len(values)):
                edge[i] -= rate * entering[i]
                norms[i] += edge[i] * edge[i]
            edge[row] = -rate * inverse
            own_norm += edge[row] * edge[row]
            costs[j] = max(costs[j] - rate * costs[column], 0.0)
    norms[row] = own_norm
    leaving = state.basic[row]
    state.basic[row] = state.nonbasic[column]
    state.nonbasic[column] = leaving
