"""What the tree solvers are asked, and what they answer."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem

DEFAULT_MEMORY = 2 * 2**30


@dataclass(frozen=True)
class Task:
    """A problem, and the terms on which a tree for it is sought."""

    problem: Problem
    weights: tuple[int, ...] | None = None  # The prior as whole numbers, one a row; None is uniform.
    max_depth: int | None = None
    first: int | None = None  # The query that every tree must start with.
    memory: int = DEFAULT_MEMORY  # The cap on the cache, in bytes.


def game_fields(problem: Problem) -> dict[str, object]:
    """The fields by which a claim names a game with exact answers. ε is left out if it is 0."""
    if problem.eps:
        return {"goal": problem.goal, "eps": problem.eps}
    return {"goal": problem.goal}


class SolvedFirst(NamedTuple):
    """Bounds on the trees that start with a query, which are as in `Solved`."""

    query: int
    images: int  # How many other queries a symmetry exchanges it with.
    lower: Fraction | None
    upper: Fraction | None
    plan: Array | None


class Ranking(NamedTuple):
    """The best first queries. `other_lower` bounds the rest, and is None if no tree starts with one of them."""

    leaders: tuple[SolvedFirst, ...]
    other_count: int
    other_lower: Fraction | None


@dataclass(frozen=True)
class Solved:
    """Proved bounds on an objective, and a plan that meets `upper`.

    Both bounds are None if no tree fits the depth cap. `upper` alone is None if time ran out before one was found.
    The randomized game adds a mix of (probability, plan) and the hardest prior. Each plan of the mix is played
    under a uniformly random element of the group whose generators are `shuffles`, as (rows, queries) permutations.
    """

    lower: Fraction | None
    upper: Fraction | None
    plan: Array | None
    mix: tuple[tuple[Fraction, Array], ...] = ()
    shuffles: tuple[tuple[Array, Array], ...] = ()
    hardest_prior: tuple[Fraction, ...] = ()
    ranking: Ranking | None = None
