"""A dense dual simplex in floats, with steepest-edge pricing. It only guesses the optimal basis."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import inner_kernel, lean_kernel
from hdsolve.lp.program import Array, Basis, Program, Stop, poll

_FEASIBLE = 1e-11
_PIVOT = 1e-9
_NUDGE = 1e-10
_PIVOTS_PER_VARIABLE = 30
_CELLS_PER_SLICE = 50_000_000


class Dictionary(NamedTuple):
    """Basic variable i is `values[i]` plus `edges[j, i]` times nonbasic variable j, summed over j."""

    edges: Array
    values: Array
    costs: Array
    norms: Array
    basic: Array
    nonbasic: Array


def guess_basis(program: Program, stop: Stop | None) -> Basis:
    """The basis at which floats find the program optimal, or at which they give up."""
    state, width = _dictionary(program), program.width
    limit = _PIVOTS_PER_VARIABLE * width
    step = min(limit, _CELLS_PER_SLICE // state.edges.size + 1)
    for _ in range(0, limit, step):
        poll(stop)
        if _descend(state, step) < step:
            break
    tight, raised = state.nonbasic[state.nonbasic >= width], state.basic[state.basic < width]
    return Basis(tuple((tight - width).tolist()), tuple(raised.tolist()))


def _dictionary(program: Program) -> Dictionary:
    """The program at its floor, with rows and columns scaled to like sizes."""
    rows = (program.matrix / program.sizes[:, None]).astype(float, copy=False)
    bits = 64 + int(program.sizes.max()).bit_length()
    both = _up_to_one(np.concatenate([(program.needs << bits) // program.sizes, program.floor << bits]))
    values = rows @ both[program.height :] - both[: program.height]
    scales = np.maximum(np.abs(rows).max(axis=0), 1e-100)
    edges = np.ascontiguousarray((rows / scales).T)
    # Earlier variables cost a little more: that breaks ties, and mostly the way the exact method will.
    nudges = _NUDGE * np.linspace(1, 0, program.width) ** 2
    costs = (_up_to_one(program.costs) + nudges * _NUDGE) * (1 + nudges) / scales
    names = np.arange(program.width + program.height)
    norms = 1 + np.einsum("ji,ji->i", edges, edges)
    return Dictionary(edges, values, costs, norms, names[program.width :], names[: program.width])


def _up_to_one(integers: Array) -> Array:
    """Python divides integers of any length into a float without overflow."""
    scaled: Array = (integers / (np.abs(integers).max() or 1)).astype(float)
    return scaled


@lean_kernel
def _descend(state: Dictionary, limit: int) -> int:
    """Pivot at most `limit` times, and return how often."""
    for done in range(limit):
        row = _leaving(state)
        column = _entering(state, row) if row >= 0 else -1
        if column < 0:
            return done
        _pivot(state, row, column)
    return limit


@inner_kernel
def _leaving(state: Dictionary) -> int:
    best, steepest = -1, 0.0
    for row in range(len(state.values)):
        value = state.values[row]
        if value < -_FEASIBLE and value * value > steepest * state.norms[row]:
            best, steepest = row, value * value / state.norms[row]
    return best


@inner_kernel
def _entering(state: Dictionary, row: int) -> int:
    best, least = -1, np.inf
    for column in range(len(state.costs)):
        rate = state.edges[column, row]
        if rate > _PIVOT and state.costs[column] < least * rate:
            best, least = column, state.costs[column] / rate
    return best


@inner_kernel
def _pivot(state: Dictionary, row: int, column: int) -> None:
    edges, values, costs, norms, basic, nonbasic = state
    entering = edges[column]
    inverse = 1.0 / entering[row]
    step = -values[row] * inverse
    for i in range(len(values)):
        values[i] += step * entering[i]
        entering[i] *= inverse
        norms[i] = 1.0 + entering[i] * entering[i]
    values[row], entering[row] = step, inverse
    costs[column] *= inverse
    own_norm = 1.0 + inverse * inverse
    for j in range(len(costs)):
        if j != column:
            edge = edges[j]
            rate = edge[row]
            for i in range(len(values)):
                edge[i] -= rate * entering[i]
                norms[i] += edge[i] * edge[i]
            edge[row] = -rate * inverse
            own_norm += edge[row] * edge[row]
            costs[j] = max(costs[j] - rate * costs[column], 0.0)
    norms[row] = own_norm
    basic[row], nonbasic[column] = nonbasic[column], basic[row]
