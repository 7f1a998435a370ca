"""The claim `hd`: what a refutation knows.

With U the upper bound, a refutation shows that there is no *solution*: a k ≥ 1 and a set S of more than U·k rows
such that every query has a block that *holds*, which means that at most k rows of S lie outside it. For HD*, k is 1
and S gives each row a weight from 0 to 1. All that a refutation knows is true of every solution that meets the
assumptions of the open scopes.

When costs differ, k is a size instead. S has at least k rows, and a block of query x holds if fewer than k·c(x)/U
of them lie outside it. A set whose ratio is above U is such a solution, with k = |S|. Some query or guess removes
one of its rows, so k is above U over `finishing_cost`. Costs and U are in the game's units.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.symmetries import ClaimState
from hdsolve.certificates.source.values import integer


def finishing_cost(game: StatedGame) -> int:
    """A cost at which any one row can be removed: a guess's, or else the dearest query's."""
    return game.costs[-1] if game.goal.has_guesses else max(game.costs)


class RefutationScope(NamedTuple):
    """An assumption that is being refuted, and what was known before it was made."""

    add_negation: Callable[[], None]
    least_k: int
    most_k: int
    forced_in: int
    forced_out: int
    assumed_count: int
    banned_count: int
    symmetry_count: int


class RefutationState(ClaimState):
    """The range of k, the assumed and the banned blocks, and the masks of the rows forced in and out of S."""

    def __init__(self, game: StatedGame, steps: StepReader, upper: Fraction, fractional: bool) -> None:
        super().__init__(game, steps)
        self.fractional = fractional
        self.upper_numerator = upper.numerator
        self.upper_denominator = upper.denominator
        if game.unit_cost:
            self.first_possible_k = 1
            self.last_possible_k = math.ceil(game.rows / upper) - 1  # Past it, the table has too few rows.
        else:
            self.first_possible_k = upper // finishing_cost(game) + 1
            self.last_possible_k = game.rows
        self.least_k = 1
        self.most_k = 1 if fractional else game.rows
        self.forced_in = 0
        self.forced_out = 0
        # Dictionaries keep their order, so a scope can take back what was added inside it.
        self.assumed: dict[int, int] = {}  # For a query, the mask of the block that is assumed to hold.
        self.banned: dict[
            tuple[int, int], None
        ] = {}  # A query, and the number of a block that does not hold.
        self.scopes: list[RefutationScope] = []
        self.complete = False

    def block_mask(self, query: Any, block: Any) -> int:
        """The rows of a block that the file names."""
        blocks = self.game.blocks(integer(query, self.game.table.queries))
        return blocks[integer(block, len(blocks))]

    def capacity(self, query: int, k: int) -> int:
        """When costs differ: the most rows of S outside a block of the query that holds, ⌈k·c(x)/U⌉ − 1."""
        return (k * self.game.costs[query] * self.upper_denominator - 1) // self.upper_numerator

    def ban(self, query: int, block: int) -> None:
        self.banned[query, block] = None

    def open_scope(self, add_negation: Callable[[], None]) -> None:
        """Remember what is known, just before an assumption is made."""
        scope = RefutationScope(
            add_negation=add_negation,
            least_k=self.least_k,
            most_k=self.most_k,
            forced_in=self.forced_in,
            forced_out=self.forced_out,
            assumed_count=len(self.assumed),
            banned_count=len(self.banned),
            symmetry_count=len(self.symmetries),
        )
        self.scopes.append(scope)

    def refute_scope(self) -> None:
        """No solution meets the innermost assumption: forget it and all that followed, and keep its negation."""
        if not self.scopes:
            self.complete = True
            return
        scope = self.scopes.pop()
        self.least_k = scope.least_k
        self.most_k = scope.most_k
        self.forced_in = scope.forced_in
        self.forced_out = scope.forced_out
        while len(self.assumed) > scope.assumed_count:
            self.assumed.popitem()
        while len(self.banned) > scope.banned_count:
            self.banned.popitem()
        del self.symmetries[scope.symmetry_count :]
        scope.add_negation()
