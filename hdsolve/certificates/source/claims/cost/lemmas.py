"""The claims `average` and `randomized`: lemmas, and the bounds that they give."""

from collections.abc import Callable, Container, Iterable, Sequence
from fractions import Fraction
from functools import cache, cached_property
from operator import mul
from typing import Any, NamedTuple

from hdsolve.certificates.source.claims.cost.counting import IdealTree, cost_of_queries
from hdsolve.certificates.source.claims.cost.lookahead import LabelledMasks
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import StatedGame, split
from hdsolve.certificates.source.plans import play, starts_with
from hdsolve.certificates.source.sets import mask_of
from hdsolve.certificates.source.shapes import FINISHED, Shape, huffman_queries, shape_of, widest_shape
from hdsolve.certificates.source.steps import Step, StepReader
from hdsolve.certificates.source.symmetries import ClaimState
from hdsolve.certificates.source.values import Fields, array, integer, integer_or_null, integers

# One block and no finished row. A tree needs no such query.
LEAVES_SET_WHOLE = (1, 0)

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
        self.infinity = sum(self.weights) * (game.rows + 1) * max(game.costs) + 1
        self.lemmas: dict[tuple[tuple[int, ...], int], CostLemma] = {}
        self._has_shared_labels = len(set(game.labels)) < game.rows
        self.looks_ahead = self._has_shared_labels and game.unit_cost and game.table.version > 1

    @cached_property
    def masks(self) -> LabelledMasks:
        return LabelledMasks(self.game, self.weights)

    @cached_property
    def uncapped_value(self) -> Callable[[int], int | None]:
        """The value of a mask's lemma without a cap, if any. Ask only once all lemmas have been added."""
        lemmas = self.lemmas.values()
        return {mask_of(lemma.rows): lemma.value for lemma in lemmas if lemma.depth == len(lemma.rows)}.get

    def stated_value(self, rows: Sequence[int], depth: int) -> int:
        """The most that the lemmas say of a set within a depth, or 0."""
        key = tuple(sorted(rows))
        value = 0
        # No tree needs more queries than rows, so the depth len(rows) stands for no cap.
        for cap in (min(depth, len(rows)), len(rows)):
            lemma = self.lemmas.get((key, cap))
            if lemma is not None:
                value = max(value, lemma.value)
        return value

    def for_exact_weights(self, weights: list[int]) -> "LemmaBook":
        """An empty book for the weights themselves, which uses this one."""
        return LemmaBook(self.game, weights, scale=1, rounded=self)

    def unconfirmed(self) -> Iterable[CostLemma]:
        """The lemmas that are yet to be checked. Here that is all, but `hdsolve verify` has a short cut."""
        return self.lemmas.values()

    def ruled_out_by_short_cut(self, lemma: CostLemma) -> Container[int]:
        """None here. `hdsolve verify` may name queries that leave the set whole, or whose price reaches the value."""
        return ()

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

    def weight(self, rows: Iterable[int]) -> int:
        return sum(map(self.weights.__getitem__, rows))

    def heaviest_first(self, rows: Iterable[int]) -> list[int]:
        return sorted(rows, key=self.weights.__getitem__, reverse=True)

    def bound(self, rows: list[int], depth: int, ideal: IdealTree) -> int:
        """A lower bound on the cost of a set within a depth: the best of counting and of the lemmas on it."""
        if self.game.goal.stops_at_one_label and self.game.done(rows):
            return 0
        cost = self._least_queries(rows, depth, ideal)
        if cost is None:
            return self.infinity
        if not self.game.unit_cost:
            cost = cost_of_queries(self.game, ideal, self.weight(rows), queries=cost)
        if self.looks_ahead and cost < 2 * self.weight(rows):
            cost = max(cost, self.masks.lookahead(mask_of(rows)))
        cost = max(cost, self.stated_value(rows, depth))
        if self.rounded is None:
            return cost
        rounded_cost = self.rounded.bound(rows, depth, ideal)
        if rounded_cost >= self.rounded.infinity:  # There is no tree, whatever the weights.
            return self.infinity
        return max(cost, self.rounded.scale * rounded_cost)

    def _least_queries(self, rows: list[int], depth: int, ideal: IdealTree) -> int | None:
        """A bound by counting on Σ weight × queries for a set that is not done; None if it has no room."""
        game = self.game
        uses_huffman = game.goal.stops_at_one_label and game.table.version > 1
        if not self._has_shared_labels:
            ranked = sorted(map(self.weights.__getitem__, rows), reverse=True)
        elif uses_huffman:
            ranked = sorted(self._label_weights(rows), reverse=True)
        else:
            ranked = self._heaviest_of_each_label(rows)
        if depth < len(ideal.room) and len(ranked) > ideal.room[depth]:
            return None
        if uses_huffman:
            return huffman_queries(tuple(reversed(ranked)), ideal.branching)
        queries: int = sum(map(mul, ranked, ideal.levels))
        if self._has_shared_labels:  # The rows without a rank count one query each.
            queries += self.weight(rows) - sum(ranked)
        return queries

    def _heaviest_of_each_label(self, rows: list[int]) -> list[int]:
        """Their weights, descending."""
        lightest_first = reversed(self.heaviest_first(rows))
        last_of_label = {self.game.labels[row]: self.weights[row] for row in lightest_first}
        return sorted(last_of_label.values(), reverse=True)

    def _label_weights(self, rows: list[int]) -> Iterable[int]:
        by_label: dict[object, int] = {}
        for row in rows:
            label = self.game.labels[row]
            by_label[label] = by_label.get(label, 0) + self.weights[row]
        return by_label.values()

    def price(
        self, rows: list[int], query: int, responses: Sequence[int], depth: int, ideal: IdealTree
    ) -> int:
        """A lower bound for the trees that start with a query, which gets these responses from the rows.

        All rows pay for it, then each block. It is of no use to its own blocks, so its cost leaves their list.
        """
        game = self.game
        cost = game.costs[query]
        if not game.unit_cost and game.guessed_row(query) is None and shape_of(responses) != LEAVES_SET_WHOLE:
            others = list(ideal.costs)
            others.remove(cost)
            ideal = ideal._replace(costs=others)
        blocks = split(rows, responses).values()
        return cost * self.weight(rows) + sum(self.bound(block, depth - 1, ideal) for block in blocks)


def useful_costs(game: StatedGame, shapes: Iterable[Shape]) -> list[int]:
    """The costs of the table's queries that do not leave a set whole, given the shape of each on the set."""
    if game.unit_cost:
        return []
    return [game.costs[query] for query, shape in enumerate(shapes) if shape != LEAVES_SET_WHOLE]


class CostClaimState(ClaimState):
    """The trees that a claim is about, the prior that weighs their rows, and the lemmas so far."""

    def __init__(self, game: StatedGame, steps: StepReader, fields: Fields, prior: Any) -> None:
        super().__init__(game, steps)
        max_depth = integer_or_null(fields["max_depth"])
        self.cap = game.rows + 1 if max_depth is None else max_depth
        self.first = integer_or_null(fields["first"], game.queries)
        self.weights = [1] * game.rows if prior is None else integers(prior, length=game.rows)
        well_formed(any(self.weights), "the prior has no weight")
        self.rounded = LemmaBook(game, self.weights, scale=1)
        self.exact_steps: list[Step] = []
        self.least_paths = [0] * game.rows

        self.responses_by_row = game.responses_by_row()
        self.shapes = game.shapes()
        self.shape = widest_shape(self.shapes)
        self.dearest_first = sorted(range(game.table.queries), key=game.costs.__getitem__, reverse=True)

        self.finishing_queries = cache(self._finishing_queries)
        self.keeps_prior = cache(self._keeps_prior)
        self.removal = cache(game.removal)

    def require_identify(self, step: Step) -> None:
        fits = self.game.goal.stops_at_one_label and self.game.table.version > 1
        well_formed(fits, f"the step {step[0]!r} needs the goal identify and version 2")

    def _finishing_queries(self, row: int) -> list[int]:
        return [query for query, response in enumerate(self.responses_by_row[row]) if response == FINISHED]

    def _keeps_prior(self, symmetry_number: int) -> bool:
        images = self.symmetries[symmetry_number].rows
        return [self.weights[image] for image in images] == self.weights

    def play(self, plan: Any) -> list[Fraction | int]:
        """What a plan costs each row, in units. It must be one of the trees that the claim is about."""
        played = play(self.game, plan)
        if self.cap <= self.game.rows:  # Under a larger cap, dropping its useless queries makes any plan fit.
            require(played.depth <= self.cap, "a plan is deeper than the cap")
        require(starts_with(plan, self.first), "a plan does not start with the first query")
        return played.mean_costs
