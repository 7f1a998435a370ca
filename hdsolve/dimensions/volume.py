"""The maximin volume (Hanneke and Wang): the best chance, on the worst row, that one random query is an ε-maximum.

It is 1 over the least Σ x(q) such that the ε-maxima of every row weigh 1 or more: a fractional cover. The dual is
a fractional packing of rows. Scaled to sum to 1, any cover is a distribution on queries that proves a lower bound,
and any packing is a prior on rows that proves an upper bound.
"""

from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.dimensions.classical import counts_queries
from hdsolve.dimensions.result import MaximinVolume
from hdsolve.lp import StoppedError, solve_covering
from hdsolve.lp.program import over_one_denominator
from hdsolve.model.bounds import status_of
from hdsolve.model.frozen import FrozenMapping
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.model.warnings import warn
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import Proof
from hdsolve.trees.task import game_fields

# The simplex keeps a few dense copies of the program in floats.
_MOST_CELLS = 25_000_000

# Positive weights, by query or by row.
SparseWeights = dict[int, Fraction]


def why_no_volume(problem: Problem) -> str | None:
    """Why a problem has no maximin volume, if it has none."""
    if not problem.rules.maxima_finish:
        # Under `guess` only a row's own guess finishes it, so every table of n rows would have 1/n.
        return "defined for the goal max only"
    if not counts_queries(problem):
        return "a chance, and so not defined under costs"
    return None


class VolumeSearch:
    """A cover and a packing, which start from counting. `solve` makes both optimal.

    A query that is some row's only ε-maximum is *forced*: it weighs 1 in an optimal cover, and that row 1 in an
    optimal packing. The rows that no forced query finishes are a program of their own. Games have none.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._is_too_large = False
        finishes = problem.codes == FINISHED
        queries = _distinct_lines(finishes)
        finishes = finishes[queries]
        lone_rows = np.flatnonzero(np.count_nonzero(finishes, axis=0) == 1)
        forced, firsts = np.unique(finishes[:, lone_rows].argmax(axis=0), return_index=True)
        self._forced_queries = dict.fromkeys(queries[forced].tolist(), Fraction(1))
        self._forced_rows = dict.fromkeys(lone_rows[firsts].tolist(), Fraction(1))

        self._rows = np.flatnonzero(~finishes[forced].any(axis=0))
        finishes = finishes[:, self._rows]
        is_useful = finishes.any(axis=1)
        self._queries = queries[is_useful]
        self._finishes = finishes[is_useful]
        self._cover = dict(self._forced_queries)
        self._packing = dict(self._forced_rows)
        if len(self._rows):
            self._cover |= self._counted_cover()
            most_finished = int(np.count_nonzero(self._finishes, axis=1).max())
            self._packing |= dict.fromkeys(self._rows.tolist(), Fraction(1, most_finished))
        self._set_bounds()

    def _counted_cover(self) -> SparseWeights:
        """The better of two: all queries alike, or for each row the ε-maximum that finishes the most rows."""
        fewest_maxima = int(np.count_nonzero(self._finishes, axis=0).min())
        widest_first = np.argsort(-np.count_nonzero(self._finishes, axis=1), kind="stable")
        chosen = np.unique(widest_first[self._finishes[widest_first].argmax(axis=0)])
        if len(chosen) * fewest_maxima <= len(self._queries):
            return dict.fromkeys(self._queries[chosen].tolist(), Fraction(1))
        return dict.fromkeys(self._queries.tolist(), Fraction(1, fewest_maxima))

    def _set_bounds(self) -> None:
        self.lower = 1 / _total(self._cover)
        self.upper = 1 / _total(self._packing)

    @property
    def is_open(self) -> bool:
        """Whether `solve` can still tighten the bounds."""
        return self.lower < self.upper and not self._is_too_large

    def solve(self, budget: Budget) -> None:
        """Close the bounds, unless the budget ends first or the program is too large."""
        if not self.is_open or budget.spent():
            return
        rows = _distinct_lines(self._finishes.T)
        if len(rows) * len(self._queries) > _MOST_CELLS:
            self._is_too_large = True
            warn(
                f"The maximin volume is only bounded: its program has {len(rows):,} rows by "
                f"{len(self._queries):,} queries, past the limit of {_MOST_CELLS:,} cells. More time will not help."
            )
            return
        matrix = self._finishes.T[rows].astype(np.int64)
        try:
            optimum = solve_covering([1] * len(self._queries), matrix, [1] * len(rows), stop=budget.spent)
        except StoppedError:
            return
        self._cover = self._forced_queries | _positive(self._queries, optimum.primal)
        self._packing = self._forced_rows | _positive(self._rows[rows], optimum.duals)
        self._set_bounds()

    def result(self) -> MaximinVolume:
        table = self._problem.table
        distribution = _chances(self._cover, table.query_names)
        return MaximinVolume(
            status=status_of(self.lower, self.upper),
            lower=self.lower,
            upper=self.upper,
            witness=tuple(distribution),
            eps=self._problem.eps,
            distribution=distribution,
            hardest_prior=_chances(self._packing, table.row_names),
        )

    def write_claim(self, proof: Proof) -> None:
        fields = {**game_fields(self._problem), "lower": self.lower, "upper": self.upper}
        with proof.claim("volume", fields):
            proof.step("distribution", _whole_weights(self._cover, self._problem.queries))
            proof.step("prior", _whole_weights(self._packing, self._problem.rows))


def _distinct_lines(matrix: Array) -> Array:
    """The first of each kind of line of a Boolean matrix, ascending."""
    packed = np.ascontiguousarray(np.packbits(matrix, axis=1))
    return np.sort(np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)[1])


def _positive(places: Array, weights: tuple[Fraction, ...]) -> SparseWeights:
    return {place: weight for place, weight in zip(places.tolist(), weights, strict=True) if weight}


def _total(weights: SparseWeights) -> Fraction:
    """Integers add far faster than fractions do."""
    numerators, denominator = over_one_denominator(list(weights.values()))
    return Fraction(int(numerators.sum()), denominator)


def _chances(weights: SparseWeights, names: tuple[str, ...]) -> FrozenMapping[str, Fraction]:
    total = _total(weights)
    return FrozenMapping((names[place], weights[place] / total) for place in sorted(weights))


def _whole_weights(weights: SparseWeights, length: int) -> Array:
    numerators, _ = over_one_denominator([weights.get(place, 0) for place in range(length)])
    return numerators
