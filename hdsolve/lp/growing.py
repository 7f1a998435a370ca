"""A covering program in floats that gains one constraint after another. It only guides.

The dual simplex goes on from the last basis, so a new constraint takes a few pivots. The dictionary holds only the
constraints that were tight or violated lately, so a pivot takes no longer as their number grows.
"""

from collections.abc import Iterator

import numpy as np

from hdsolve.lp.float_simplex import FloatDictionary, descend
from hdsolve.lp.polling import Array

_VIOLATED = 1e-10
_DRIFTED = 1e-9
_NUDGE = 1e-10
_PIVOTS_PER_VARIABLE = 30
_CELLS_PER_SLICE = 5_000_000
_FIRST_HEIGHT = 64


class GrowingProgram:
    """The least sum of x ≥ 0 with `matrix`·x ≥ 1. Each constraint has a positive entry, and none is far above 1.

    Attributes:
        point: the optimum that `solve` found last.
        duals: its positive prices, by the numbers of their constraints.
    """

    def __init__(self, width: int) -> None:
        self.point: Array = np.zeros(width)
        self.duals: dict[int, float] = {}
        self._width = width
        self._height = 0
        self._lines = np.empty((_FIRST_HEIGHT, width))
        self._state = self._empty_dictionary()

    @property
    def matrix(self) -> Array:
        return self._lines[: self._height]

    def add(self, constraint: Array) -> None:
        if self._height == len(self._lines):
            self._lines = np.concatenate([self._lines, np.empty_like(self._lines)])
        self._lines[self._height] = constraint
        self._height += 1

    def left_sides(self, point: Array) -> Array:
        """`matrix`·point. The operator @ would start threads of its own."""
        sides: Array = np.einsum("ij,j->i", self.matrix, point)
        return sides

    def solve(self) -> Iterator[None]:
        """Find the optimum in slices, or give up on it after many pivots."""
        sides = self.left_sides(self.point)
        if (np.abs(sides[list(self.duals)] - 1) > _DRIFTED).any():
            # Rounding errors have added up, so start afresh.
            self._state = self._empty_dictionary()
            sides[:] = 0
        pivots_left = _PIVOTS_PER_VARIABLE * (self._width + self._height)
        while pivots_left > 0 and self._bring_in_violated(sides):
            step = _CELLS_PER_SLICE // self._state.edges.size + 1
            pivots = step
            while pivots == step and pivots_left > 0:
                pivots = descend(self._state, min(step, pivots_left))
                pivots_left -= pivots
                yield
            self._read_solution()
            sides = self.left_sides(self.point)
        self._keep_basic(self._state.basic < self._width)

    def _empty_dictionary(self) -> FloatDictionary:
        """Variables are named from 0, and then come the constraints' slacks. The nudges break ties."""
        return FloatDictionary(
            edges=np.empty((self._width, 0)),
            values=np.empty(0),
            costs=1 + _NUDGE * np.linspace(1, 0, self._width) ** 2,
            norms=np.empty(0),
            basic=np.empty(0, np.int64),
            nonbasic=np.arange(self._width),
        )

    def _bring_in_violated(self, sides: Array) -> bool:
        """Give the most violated of the other constraints a line in the dictionary, if there are any."""
        state = self._state
        names = np.concatenate([state.basic, state.nonbasic])
        is_violated = sides < 1 - _VIOLATED
        is_violated[names[names >= self._width] - self._width] = False
        violated = np.flatnonzero(is_violated)
        if not len(violated):
            return False
        violated = violated[np.argsort(sides[violated], kind="stable")[: self._width]]
        # A slack is its constraint's entries times the variables, less 1. Slacks have no entries.
        entries = np.zeros((len(violated), self._width + 1))
        entries[:, :-1] = self.matrix[violated]
        on_basic = entries[:, np.minimum(state.basic, self._width)]
        on_nonbasic = entries[:, np.minimum(state.nonbasic, self._width)]
        edges = on_nonbasic.T + np.einsum("ji,ki->jk", state.edges, on_basic)
        self._state = state._replace(
            edges=np.ascontiguousarray(np.hstack([state.edges, edges])),
            values=np.append(state.values, np.einsum("ki,i->k", on_basic, state.values) - 1),
            norms=np.append(state.norms, 1 + (edges**2).sum(axis=0)),
            basic=np.append(state.basic, self._width + violated),
        )
        return True

    def _keep_basic(self, is_kept: Array) -> None:
        state = self._state
        self._state = state._replace(
            edges=np.ascontiguousarray(state.edges[:, is_kept]),
            values=state.values[is_kept],
            norms=state.norms[is_kept],
            basic=state.basic[is_kept],
        )

    def _read_solution(self) -> None:
        state = self._state
        is_variable = state.basic < self._width
        self.point = np.zeros(self._width)
        self.point[state.basic[is_variable]] = np.maximum(state.values[is_variable], 0)
        is_priced = (state.nonbasic >= self._width) & (state.costs > 0)
        constraints = state.nonbasic[is_priced] - self._width
        self.duals = dict(zip(constraints.tolist(), state.costs[is_priced].tolist(), strict=True))
