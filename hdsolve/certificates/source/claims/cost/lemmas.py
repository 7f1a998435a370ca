"""The claims `average` and `randomized`: lemmas, and the bounds that they give."""

from collections.abc import Callable, Iterable
from functools import cache
from operator import mul
from typing import Any, NamedTuple

from hdsolve.certificates.source.claims.cost.counting import IdealTree
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import FINISHED, StatedGame, split
from hdsolve.certificates.source.plans import replay, starts_with
from hdsolve.certificates.source.shapes import shape_of, widest_shape
from hdsolve.certificates.source.steps import Step, StepReader
from hdsolve.certificates.source.symmetries import ClaimState
from hdsolve.certificates.source.values import Fields, array, integer, integer_or_null, integers

# Whether a lemma follows from what a book says of smaller sets.
LemmaCheck = Callable[["CostClaimState", "LemmaBook", "CostLemma"], bool]


class CostLemma(NamedTuple):
    """The rows cost at least `value` within `depth`. That is yet to be shown, by `follows` from `cited`."""

    step_name: str
    value: int
    depth: int
    rows: tuple[int, ...]
    cited: list[int]
    follows: LemmaCheck


class LemmaBook:
    """The lemmas for the weights ⌊w / scale⌋, by set of rows and depth.

    A lemma rests only on lemmas about smaller sets. So induction on the size proves them all, in whatever order
    they are checked. A book may also use one for `rounded` weights: w ≥ s·⌊w / s⌋, so s times its bounds hold here.
    """

    def __init__(
        self, game: StatedGame, weights: list[int], scale: int, rounded: "LemmaBook | None" = None
    ) -> None:
        self.game = game
        self.scale = scale
        self.rounded = rounded
        self.weights = [weight // scale for weight in weights]
        # No tree without a useless query costs so much, so a bound that reaches this shows that there is no tree.
        self.infinity = sum(self.weights) * (game.rows + 1) + 1
        self.lemmas: dict[tuple[tuple[int, ...], int], CostLemma] = {}

    def add(self, step: Step, citable: int, follows: LemmaCheck) -> None:
        """Keep [name, value, depth, rows, cited] if it is the strongest so far. It cites numbers below `citable`."""
        name, value, depth, rows, cited = array(step, 5)
        rows = tuple(sorted(integers(rows, self.game.rows)))
        fits = len(set(rows)) == len(rows) and 1 <= integer(depth) <= len(rows)
        well_formed(fits, "a lemma has a bad depth or repeats a row")
        cited = integers(cited, citable)
        known = self.lemmas.get((rows, depth))
        known_value = 0 if known is None else known.value
        if integer(value) > known_value:
            self.lemmas[rows, depth] = CostLemma(name, value, depth, rows, cited, follows)

    def heaviest_first(self, rows: Iterable[int]) -> list[int]:
        return sorted(rows, key=self.weights.__getitem__, reverse=True)

    def bound(self, rows: list[int], depth: int, ideal: IdealTree) -> int:
        """A lower bound on the cost of a set within a depth: the best of counting and of the lemmas on it."""
        if self.game.goal.stops_at_one_label:
            if self.game.done(rows):
                return 0
            # Only the heaviest row of each label has a rank and takes room. The others count one query each.
            ranked = self._heaviest_of_each_label(rows)
            cost = sum(map(self.weights.__getitem__, rows)) - sum(ranked)
        else:
            ranked = sorted(map(self.weights.__getitem__, rows), reverse=True)
            cost = 0
        if depth < len(ideal.room) and len(ranked) > ideal.room[depth]:
            return self.infinity
        cost += sum(map(mul, ranked, ideal.levels))

        # No tree needs more queries than rows, so the depth len(rows) stands for no cap.
        key = tuple(sorted(rows))
        for cap in (min(depth, len(rows)), len(rows)):
            lemma = self.lemmas.get((key, cap))
            if lemma is not None:
                cost = max(cost, lemma.value)
        if self.rounded is not None:
            cost = max(cost, self.rounded.scale * self.rounded.bound(rows, depth, ideal))
        return cost

    def _heaviest_of_each_label(self, rows: list[int]) -> list[int]:
        """Their weights, descending."""
        lightest_first = reversed(self.heaviest_first(rows))
        last_of_label = {self.game.labels[row]: self.weights[row] for row in lightest_first}
        return sorted(last_of_label.values(), reverse=True)

    def price(self, rows: list[int], responses: Iterable[int], depth: int, ideal: IdealTree) -> int:
        """A lower bound for the trees whose first query gets these responses: all rows pay for it, then each block."""
        weight = sum(map(self.weights.__getitem__, rows))
        blocks = split(rows, responses).values()
        return weight + sum(self.bound(block, depth - 1, ideal) for block in blocks)


class CostClaimState(ClaimState):
    """The trees that a claim is about, the prior that weighs their rows, and the lemmas so far."""

    def __init__(self, game: StatedGame, steps: StepReader, fields: Fields, prior: Any) -> None:
        super().__init__(game, steps)
        game.require_plain()
        max_depth = integer_or_null(fields["max_depth"])
        self.cap = game.rows + 1 if max_depth is None else max_depth
        self.first = integer_or_null(fields["first"], game.queries)
        self.weights = [1] * game.rows if prior is None else integers(prior, length=game.rows)
        well_formed(any(self.weights), "the prior has no weight")
        self.rounded = LemmaBook(game, self.weights, scale=1)
        self.exact_steps: list[Step] = []

        columns = [game.stored_responses(query) for query in range(game.table.queries)]
        self.responses_by_row = [game.pack(row) for row in zip(*columns, strict=True)]
        self.shape = widest_shape(map(shape_of, columns))

        self.finishing_queries = cache(self._finishing_queries)
        self.keeps_prior = cache(self._keeps_prior)
        self.removal = cache(game.removal)

    def _finishing_queries(self, row: int) -> list[int]:
        return [query for query, response in enumerate(self.responses_by_row[row]) if response == FINISHED]

    def _keeps_prior(self, symmetry_number: int) -> bool:
        images = self.symmetries[symmetry_number].rows
        return [self.weights[image] for image in images] == self.weights

    def play(self, plan: Any) -> list[int]:
        """How many queries a plan asks of each row. It must be one of the trees that the claim is about."""
        depths = replay(self.game, plan)
        if self.cap <= self.game.rows:  # Under a larger cap, dropping its useless queries makes any plan fit.
            require(max(depths) <= self.cap, "a plan is deeper than the cap")
        require(starts_with(plan, self.first), "a plan does not start with the first query")
        return depths
