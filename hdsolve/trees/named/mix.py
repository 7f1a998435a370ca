"""A randomized strategy: a mix of trees, each played under a random symmetry of the table."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate
from math import lcm
from types import MappingProxyType
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.plan import walk
from hdsolve.model.problem import Problem
from hdsolve.trees.named.nodes import Nodes
from hdsolve.trees.named.responses import Responses, grow
from hdsolve.trees.task import Solved

_STIRS_PER_GENERATOR = 40
_LEAST_STIRS = 200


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
    _responses: Responses = field(repr=False, compare=False)
    _plans: tuple[Array, ...] = field(repr=False, compare=False)
    _shuffles: tuple[tuple[Array, Array], ...] = field(repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """Plans and symmetries count rows and queries from 0, as certificates do."""
        trees = zip(self.probabilities, self.first_queries, self._plans, strict=True)
        return {
            "mix": [
                {"probability": str(p), "first": first, "plan": plan.tolist()} for p, first, plan in trees
            ],
            "symmetries": [{"rows": f.tolist(), "queries": x.tolist()} for f, x in self._shuffles],
            "hardest_prior": {name: str(weight) for name, weight in self.hardest_prior.items()},
        }


def mix_of(problem: Problem, solved: Solved) -> Mix:
    responses = Responses(problem)
    probabilities, plans = zip(*sorted(solved.mix, key=lambda pair: -pair[0]), strict=True)
    firsts = tuple(responses.name(int(plan[0])) if len(plan) else None for plan in plans)
    weights = zip(problem.table.row_names, solved.hardest_prior, strict=False)
    prior = MappingProxyType({name: weight for name, weight in weights if weight})
    return Mix(probabilities, firsts, len(solved.shuffles), prior, responses, plans, solved.shuffles)


def likeliest(mix: Mix) -> Array:
    return mix._plans[0]


def draw(mix: Mix, seed: int | None) -> tuple[Nodes, Array]:
    """A tree drawn from the mix and shuffled, and its plan."""
    rng, problem = random.Random(seed), mix._responses.problem
    scale = lcm(*(p.denominator for p in mix.probabilities))
    ticket = Fraction(rng.randrange(scale), scale)
    plan = next(
        plan for plan, to in zip(mix._plans, accumulate(mix.probabilities), strict=True) if ticket < to
    )
    moves = _random_symmetry(problem, mix._shuffles, rng)
    rows = moves[problem.queries :] - problem.queries
    # The sets of one level are disjoint, so the level and the least row tell them apart.
    asked = {(visit.depth, rows[visit.rows].min()): int(moves[visit.query]) for visit in walk(problem, plan)}
    shuffled = []

    def choose(members: Array, depth: int) -> int:
        shuffled.append(asked[depth, members.min()])
        return shuffled[-1]

    return grow(mix._responses, choose), np.array(shuffled, np.int32)


def _random_symmetry(
    problem: Problem, generators: tuple[tuple[Array, Array], ...], rng: random.Random
) -> Array:
    """A permutation of the queries followed by the rows, by product replacement with an accumulator.

    Its distribution tends to the uniform one on the group. The identities in the pool break any parity.
    """
    element = np.arange(problem.queries + problem.rows)
    pool = [np.concatenate((queries, rows + problem.queries)) for rows, queries in generators] + [element] * 8
    for _ in range(_LEAST_STIRS + _STIRS_PER_GENERATOR * len(generators) if generators else 0):
        one, other = rng.sample(range(len(pool)), 2)
        pool[one] = pool[one][pool[other]]
        element = element[rng.choice(pool)] if rng.getrandbits(1) else element
    return element
