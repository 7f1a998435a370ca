"""A group of symmetries, given by a few generators."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.symmetry.chain import HOME, MAX_LEVELS, Chain, multiply, orbits, span, spell

# Short words are far from uniform, so a stabiliser waits for this many that add nothing.
_PATIENCE = 12
MAX_GENERATORS = 16


@dataclass(frozen=True, eq=False)
class Group:
    """Generator g maps row f to `rows[g, f]` and query x to `queries[g, x]`. A trivial group is false.

    Only the identity fixes all the rows of `base`. `order` is a lower bound, exact unless the base is long or
    the search was cut short. A stabiliser's `words` spell its generators in those of its parent, from left to
    right: the letter 2i is the i-th generator, and 2i + 1 its inverse.

    `complete` is false if `find_symmetry` ran out of time, so that another search might find a larger group.
    """

    rows: Array
    queries: Array
    guess: bool
    base: Array
    order: int = 1
    words: tuple[tuple[int, ...], ...] = ()
    complete: bool = True

    @classmethod
    def trivial(cls, problem: Problem) -> "Group":
        rows, queries = np.empty((0, problem.rows), np.int32), np.empty((0, problem.queries), np.int32)
        return cls(rows, queries, problem.rules.has_guesses, np.empty(0, np.int32))

    def to_json(self) -> dict[str, Any]:
        """The group as checkpoints keep it. Proofs cite generators by number, so their order is kept too."""
        return {
            "rows": self.rows.tolist(),
            "queries": self.queries.tolist(),
            "base": self.base.tolist(),
            "order": self.order,
            "complete": self.complete,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any], problem: Problem) -> "Group":
        """The group that `to_json` gave. Kernels check no index, so all else raises ValueError."""
        rows = _checked_permutations(data["rows"], problem.rows)
        queries = _checked_permutations(data["queries"], problem.queries)
        base = np.array(data["base"], np.int32)
        if len(rows) != len(queries) or (base < 0).any() or (base >= problem.rows).any():
            raise ValueError("the group does not fit the table")
        return cls(
            rows=rows,
            queries=queries,
            guess=problem.rules.has_guesses,
            base=base,
            order=int(data["order"]),
            complete=bool(data["complete"]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def moves(self) -> Array:
        """The action on the queries and, under `guess`, on the guesses after them."""
        return np.hstack((self.queries, self.rows + self.queries.shape[1])) if self.guess else self.queries

    @cached_property
    def row_orbits(self) -> Array:
        """For each row, the least row of its orbit."""
        return orbits(self.rows)

    @cached_property
    def query_orbits(self) -> Array:
        """For each query or guess, the least of its orbit."""
        return orbits(self.moves)

    def fix_row(self, row: int) -> "Group":
        return self.stabiliser(self.rows, row)

    def fix_query(self, query: int) -> "Group":
        return self.stabiliser(self.moves, query)

    def stabiliser(self, action: Array, point: int) -> "Group":
        """What fixes a point (rarely, a subgroup of it). Generator g maps p to `action[g, p]`."""
        if (action[:, point] == point).all():
            words = tuple((2 * g,) for g in range(len(self)))
            return Group(self.rows, self.queries, self.guess, self.base, self.order, words)
        letters = _letters(np.ascontiguousarray(action, np.int32))
        homeward, queue = np.empty((2, action.shape[1]), np.int32)
        orbit = span(letters, np.arange(len(self), dtype=np.int32), int(point), homeward, queue)
        most = -(-self.order // orbit)
        if most == 1 and len(self.base) <= MAX_LEVELS:
            return Group(self.rows[:0], self.queries[:0], self.guess, self.base)
        chain, chance, misses = Chain(self.base, self.rows.shape[1], most), random.Random(int(point)), 0
        kept: list[tuple[int, ...]] = []
        while misses < _PATIENCE and len(kept) < MAX_GENERATORS and not chain.full:
            word = _round_trip(letters, homeward, point, chance)
            rows, misses = _product(self._row_letters, word), misses + 1
            if not chain.holds(rows):
                chain.add(rows)
                kept, misses = [*kept, word], 0
        queries = np.array([_product(self._query_letters, word) for word in kept], np.int32)
        queries = queries.reshape(len(kept), self.queries.shape[1])
        return Group(chain.generators, queries, self.guess, self.base, chain.order, tuple(kept))

    def product_words(self, numbers: Sequence[int]) -> list[list[int]]:
        """`words` for a proof in which the parent's generator i was declared as symmetry `numbers[i]`."""
        return [[2 * numbers[letter // 2] + letter % 2 for letter in word] for word in self.words]

    def elements(self, limit: int) -> tuple[Array, Array] | None:
        """All elements, on the rows and on the queries, the identity first; None past `limit` of them."""
        if self.order > limit:
            return None
        found = [tuple(np.arange(action.shape[1], dtype=np.int32) for action in (self.rows, self.queries))]
        seen = {self.base.tobytes()}
        for rows, queries in found:
            for g, images in enumerate(self.rows[:, rows[self.base]]):
                if images.tobytes() not in seen:
                    seen.add(images.tobytes())
                    found.append((self.rows[g].take(rows), self.queries[g].take(queries)))
            if len(found) > limit:
                return None
        return np.array([rows for rows, _ in found]), np.array([queries for _, queries in found])

    @cached_property
    def _row_letters(self) -> Array:
        return _letters(self.rows)

    @cached_property
    def _query_letters(self) -> Array:
        return _letters(self.queries)


def _checked_permutations(images: Sequence[Sequence[int]], points: int) -> Array:
    permutations = np.array(images, np.int32).reshape(len(images), points)
    if (np.sort(permutations, axis=1) != np.arange(points)).any():
        raise ValueError("a generator is not a permutation")
    return permutations


def _letters(action: Array) -> Array:
    letters = np.empty((2 * len(action), action.shape[1]), np.int32)
    spell(action, letters)
    return letters


def _product(letters: Array, word: Sequence[int]) -> Array:
    product = np.empty(letters.shape[1], np.int32)
    multiply(letters, np.array(word, np.int32), product)
    return product


def _round_trip(letters: Array, homeward: Array, point: int, chance: random.Random) -> tuple[int, ...]:
    """A random walk from a point and the shortest way back, with no letter next to its inverse."""
    word: list[int] = []
    steps = 1 + int(chance.random() * (len(letters) + 6))
    while steps > 0 or homeward[point] != HOME:
        letter = int(chance.random() * len(letters)) if steps > 0 else int(homeward[point])
        point, steps = letters[letter, point], steps - 1
        if word and word[-1] == letter ^ 1:
            word.pop()
        else:
            word.append(letter)
    return tuple(word)
