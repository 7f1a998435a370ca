"""A randomized strategy: a mix of trees, each played under a random symmetry of the table."""

import random
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate
from math import lcm
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.frozen import FrozenMapping
from hdsolve.model.names import counted
from hdsolve.model.problem import Problem
from hdsolve.model.records import records_frame
from hdsolve.model.replay import replay
from hdsolve.trees.named.preorder import path_sums, sibling_offsets
from hdsolve.trees.named.responses import Responses
from hdsolve.trees.task import Solved

_STEPS_PER_GENERATOR = 40
_LEAST_STEPS = 200
_IDENTITIES = 8


@dataclass(frozen=True)
class Mix:
    """Trees with their probabilities, likeliest first, and the prior that is hardest for every strategy.

    `first_queries` names each tree's first query. `symmetries` counts the generators of the group that
    shuffles a tree before it is played. `hardest_prior` leaves out the rows of weight 0.
    """

    probabilities: tuple[Fraction, ...]
    first_queries: tuple[str | None, ...]
    symmetries: int
    hardest_prior: Mapping[str, Fraction] = field(hash=False)
    _problem: Problem = field(repr=False, compare=False)
    _plans: tuple[Array, ...] = field(repr=False, compare=False)
    _shuffles: tuple[tuple[Array, Array], ...] = field(repr=False, compare=False)

    def __repr__(self) -> str:
        trees = counted(len(self.probabilities), "tree")
        return f"<Mix of {trees}, with a hardest prior on {counted(len(self.hardest_prior), 'row')}>"

    def to_pandas(self, *, exact: bool = True) -> Any:
        """A data frame with a line for each tree: its `probability`, and its `first` query.

        The probabilities are `Fraction`s, or floats with `exact=False`.
        """
        records = zip(self.probabilities, self.first_queries, strict=True)
        return records_frame(records, ("probability", "first"), exact=exact)

    def to_json(self) -> dict[str, Any]:
        """Plans and symmetries count rows and queries from 0, as certificates do."""
        trees = zip(self.probabilities, self.first_queries, self._plans, strict=True)
        return {
            "mix": [
                {"probability": str(probability), "first": first, "plan": plan.tolist()}
                for probability, first, plan in trees
            ],
            "symmetries": [
                {"rows": rows.tolist(), "queries": queries.tolist()} for rows, queries in self._shuffles
            ],
            "hardest_prior": {name: str(weight) for name, weight in self.hardest_prior.items()},
        }


def mix_of(problem: Problem, solved: Solved) -> Mix:
    responses = Responses(problem)
    probabilities, plans = zip(*sorted(solved.mix, key=lambda pair: -pair[0]), strict=True)
    weights = zip(problem.table.row_names, solved.hardest_prior, strict=False)
    return Mix(
        probabilities=probabilities,
        first_queries=tuple(responses.name(int(plan[0])) if len(plan) else None for plan in plans),
        symmetries=len(solved.shuffles),
        hardest_prior=FrozenMapping((name, weight) for name, weight in weights if weight),
        _problem=problem,
        _plans=plans,
        _shuffles=solved.shuffles,
    )


def likeliest_plan(mix: Mix) -> Array:
    return mix._plans[0]


def draw_plan(mix: Mix, seed: int | None) -> Array:
    """The plan of a tree that is drawn from the mix and shuffled."""
    rng = random.Random(seed)
    denominator = lcm(*(probability.denominator for probability in mix.probabilities))
    ticket = Fraction(rng.randrange(denominator), denominator)
    plan = mix._plans[bisect_right(list(accumulate(mix.probabilities)), ticket)]
    if not mix._shuffles or len(plan) == 0:
        return plan
    return _shuffled(mix._problem, plan, _random_symmetry(mix._problem, mix._shuffles, rng))


def _shuffled(problem: Problem, plan: Array, symmetry: Array) -> Array:
    """The image of a plan. A symmetry may permute responses, so each query's blocks are put in order again."""
    replayed = replay(problem, plan)
    nodes = replayed.nodes
    queries = symmetry[plan]
    row_images = symmetry[problem.queries :] - problem.queries

    # These leave out the root. Any one row of a block tells its code, and a guess leaves only one block.
    parents = nodes["parent"][1:]
    asked = queries[parents]
    rows = row_images[replayed.rows[nodes["start"][1:]]]
    is_column = asked < problem.queries
    codes = np.zeros(len(parents), np.int64)
    codes[is_column] = problem.codes[asked[is_column], rows[is_column]]
    sizes = (nodes["subtree_end"] - np.arange(len(plan)))[1:]

    shuffled = np.empty(len(plan), np.int32)
    shuffled[path_sums(sibling_offsets(parents, codes, sizes), nodes["subtree_end"])] = queries
    return shuffled


def _random_symmetry(
    problem: Problem, generators: tuple[tuple[Array, Array], ...], rng: random.Random
) -> Array:
    """A permutation of the queries followed by the rows.

    This is product replacement (Celler, Leedham-Green, Murray, Niemeyer and O'Brien) with an accumulator. Its
    distribution tends to the uniform one on the group. The identities in the pool break any parity.
    """
    element = np.arange(problem.queries + problem.rows)
    pool = [np.concatenate((queries, rows + problem.queries)) for rows, queries in generators]
    pool += [element] * _IDENTITIES
    for _ in range(_LEAST_STEPS + _STEPS_PER_GENERATOR * len(generators)):
        one, other = rng.sample(range(len(pool)), 2)
        pool[one] = pool[one][pool[other]]
        if rng.getrandbits(1):
            element = element[rng.choice(pool)]
    return element
