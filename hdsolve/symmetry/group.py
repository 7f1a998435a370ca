"""A group of symmetries, given by a few generators."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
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
        return cls(
            rows=np.empty((0, problem.rows), np.int32),
            queries=np.empty((0, problem.queries), np.int32),
            guess=problem.rules.has_guesses,
            base=np.empty(0, np.int32),
        )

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
        """The action on the queries and, if the rules have guesses, on the guesses after them."""
        if not self.guess:
            return self.queries
        return np.hstack((self.queries, self.rows + self.queries.shape[1]))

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
            return replace(self, words=tuple((2 * generator,) for generator in range(len(self))))
        letters = _letters(np.ascontiguousarray(action, np.int32))
        homeward = np.empty(action.shape[1], np.int32)
        queue = np.empty(action.shape[1], np.int32)
        orbit_size = span(letters, np.arange(len(self), dtype=np.int32), int(point), homeward, queue)
        # By the orbit–stabiliser theorem. It is rounded up, since `order` may be too small.
        expected_order = -(-self.order // orbit_size)
        if expected_order == 1 and len(self.base) <= MAX_LEVELS:
            return replace(self, rows=self.rows[:0], queries=self.queries[:0], order=1, words=())

        # Round trips from the point generate its stabiliser, by Schreier's lemma.
        chain = Chain(self.base, self.rows.shape[1], expected_order)
        chance = random.Random(int(point))
        words: list[tuple[int, ...]] = []
        misses = 0
        while misses < _PATIENCE and len(words) < MAX_GENERATORS and not chain.full:
            word = _round_trip(letters, homeward, point, chance)
            rows = _product(self._row_letters, word)
            if chain.holds(rows):
                misses += 1
            else:
                chain.add(rows)
                words.append(word)
                misses = 0
        queries = np.array([_product(self._query_letters, word) for word in words], np.int32)
        queries = queries.reshape(len(words), self.queries.shape[1])
        return replace(self, rows=chain.generators, queries=queries, order=chain.order, words=tuple(words))

    def product_words(self, numbers: Sequence[int]) -> list[list[int]]:
        """`words` for a proof in which the parent's generator i was declared as symmetry `numbers[i]`."""
        return [[2 * numbers[letter // 2] + letter % 2 for letter in word] for word in self.words]

    def elements(self, limit: int) -> tuple[Array, Array] | None:
        """All elements, on the rows and on the queries, the identity first; None past `limit` of them."""
        if self.order > limit:
            return None
        same_rows = np.arange(self.rows.shape[1], dtype=np.int32)
        same_queries = np.arange(self.queries.shape[1], dtype=np.int32)
        found: list[tuple[Array, Array]] = [(same_rows, same_queries)]
        # An element is known by its images of the base.
        seen = {self.base.tobytes()}
        for rows, queries in found:
            for generator, images in enumerate(self.rows[:, rows[self.base]]):
                if images.tobytes() not in seen:
                    seen.add(images.tobytes())
                    found.append((self.rows[generator].take(rows), self.queries[generator].take(queries)))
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
        point = letters[letter, point]
        steps -= 1
        if word and word[-1] == letter ^ 1:
            word.pop()
        else:
            word.append(letter)
    return tuple(word)
