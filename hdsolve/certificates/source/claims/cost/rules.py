"""The claims `average` and `randomized`: the steps of the lower bound, and its conclusion."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from hdsolve.certificates.source.claims.cost.cases import follows_by_cases, follows_by_spine
from hdsolve.certificates.source.claims.cost.counting import ideal_tree
from hdsolve.certificates.source.claims.cost.lemmas import CostClaimState, CostLemma, LemmaBook, useful_costs
from hdsolve.certificates.source.claims.cost.paths import cost_path, follows_by_kraft
from hdsolve.certificates.source.claims.cost.spine import MOST_SPINE_STEPS, StatedSpine
from hdsolve.certificates.source.errors import WrongProofError, require, well_formed
from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.sets import gather
from hdsolve.certificates.source.steps import Step
from hdsolve.certificates.source.symmetries import SYMMETRY_RULES
from hdsolve.certificates.source.values import array, integer, integers, rational


def cost_scale(proof: CostClaimState, step: Step) -> None:
    """["scale", s]: all lemmas but `exactly` speak of the weights ⌊w / s⌋. No lemma about others may come before."""
    _, scale = array(step, 2)
    well_formed(integer(scale) > 0 and not proof.rounded.lemmas, "a scale is 0, or comes late")
    proof.rounded = LemmaBook(proof.game, proof.weights, scale)


def cost_needs(proof: CostClaimState, step: Step) -> None:
    """["needs", v, d, S, symmetries]: S costs at least v within depth d, by a case for every query."""
    proof.rounded.add(step, citable=len(proof.symmetries), follows=follows_by_cases)


def cost_exactly(proof: CostClaimState, step: Step) -> None:
    """["exactly", v, d, S, symmetries]: as `needs`, for the weights themselves. It waits until the scale is final."""
    proof.exact_steps.append(step)


def cost_hides(proof: CostClaimState, step: Step) -> None:
    """["hides", v, d, S, H]: S costs at least v within depth d, because its rows H are a haystack witness."""
    proof.rounded.add(step, citable=proof.game.rows, follows=follows_by_witness)


def cost_spine(proof: CostClaimState, step: Step) -> None:
    """["spine", v, d, S, symmetries, scale, prices, kraft]: as `needs`, with the multipliers of a spine bound."""
    *lemma, scale, prices, kraft = array(step, 8)
    proof.require_identify(step)
    well_formed(proof.game.unit_cost, "the step 'spine' needs equal costs")
    fits = integer(scale) > 0 and 1 <= len(integers(kraft)) <= MOST_SPINE_STEPS
    well_formed(fits, "a spine has a scale of 0, no steps or too many")
    rows = integers(lemma[3])
    by_row = dict(zip(rows, integers(prices, length=len(rows)), strict=True))
    follows = partial(follows_by_spine, StatedSpine(scale, by_row, kraft))
    proof.rounded.add(lemma, citable=len(proof.symmetries), follows=follows)


def cost_kraft(proof: CostClaimState, step: Step) -> None:
    """["kraft", v, d, S, λ]: S is the whole table, and costs at least v by Kraft's inequality and the rows' paths."""
    *lemma, multiplier = array(step, 5)
    proof.require_identify(step)
    proof.rounded.add([*lemma, []], citable=0, follows=partial(follows_by_kraft, integer(multiplier)))


def follows_by_witness(proof: CostClaimState, book: LemmaBook, lemma: CostLemma) -> bool:
    """Some response to each query removes at most k = k(H) rows of H, so all but t·k take more than t queries.

    Either they do not fit the depth, or every row of S pays for one query and the row of rank j in H for ⌊j/k⌋ more.
    Every query costs a unit or more, so this holds whatever the costs.

    Under `identify`, rows need a further query only while there are more than one label can account for.
    """
    game = proof.game
    witness = lemma.cited
    distinct_and_inside = len(set(witness) & set(lemma.rows)) == len(witness)
    if not witness or not distinct_and_inside or game.done(lemma.rows):
        return False
    if game.goal.stops_at_one_label and game.table.version == 1:
        return False
    k = proof.removal(tuple(witness))
    last_rank = len(witness) - 1
    if game.goal.stops_at_one_label:
        last_rank = max(0, last_rank - _most_left_when_done(game, witness, k))
    if last_rank >= k * lemma.depth:
        return True
    first_query = sum(book.weights[row] for row in lemma.rows)
    ranked = enumerate(book.heaviest_first(witness))
    later_queries = sum(book.weights[row] * (min(rank, last_rank) // k) for rank, row in ranked)
    return first_query + later_queries >= lemma.value


def _most_left_when_done(game: StatedGame, witness: list[int], k: int) -> int:
    """The most rows of H with one label. Or those with the label of a row whose own responses never remove more
    than k, if they are fewer: that row's responses serve as the answers, and it is left to the end.
    """
    label_sizes = Counter(game.labels[row] for row in witness)
    most = max(label_sizes.values())
    anchors = [row for row in witness if label_sizes[game.labels[row]] < most]
    for column in game.table.columns:
        if anchors:
            kept = Counter(gather(column, witness))
            anchors = [row for row in anchors if kept[column[row]] >= len(witness) - k]
    return min((label_sizes[game.labels[row]] for row in anchors), default=most)


COST_RULES: dict[str, Callable[[CostClaimState, Step], None]] = {
    "scale": cost_scale,
    "needs": cost_needs,
    "exactly": cost_exactly,
    "hides": cost_hides,
    "spine": cost_spine,
    "path": cost_path,
    "kraft": cost_kraft,
    **SYMMETRY_RULES,
}


def cost_conclusion(proof: CostClaimState, lower: Any) -> None:
    """Every lemma follows, and they give the lower bound on the average. With None, they show that no tree fits."""
    require(
        reaches(proof, checked_lemmas(proof), proof.first, lower), "the lemmas do not reach the lower bound"
    )


def checked_lemmas(proof: CostClaimState) -> LemmaBook:
    """The book for the weights themselves, once every lemma follows."""
    exact = proof.rounded.for_exact_weights(proof.weights)
    for step in proof.exact_steps:
        exact.add(step, citable=len(proof.symmetries), follows=follows_by_cases)
    _require_lemmas_follow(proof, proof.rounded)
    _require_lemmas_follow(proof, exact)
    return exact


def reaches(proof: CostClaimState, exact: LemmaBook, first: int | None, lower: Any) -> bool:
    """Whether the lemmas give a lower bound for the trees that start with `first`, or for all."""
    if lower is None:
        return _proved_cost(proof, proof.rounded, first) >= proof.rounded.infinity
    return _proved_cost(proof, exact, first) * proof.game.cost_unit >= rational(lower) * sum(proof.weights)


def _require_lemmas_follow(proof: CostClaimState, book: LemmaBook) -> None:
    for lemma in book.unconfirmed():
        if proof.steps.next_part_is_mine() and not lemma.follows(proof, book, lemma):
            rows = list(lemma.rows)
            raise WrongProofError(f"the {lemma.step_name!r} lemma on rows {rows!s:.60} does not follow")


def _proved_cost(proof: CostClaimState, book: LemmaBook, first: int | None) -> int:
    """The bound for all rows, or the price of the query that every tree starts with if that is larger."""
    game = proof.game
    rows = list(range(game.rows))
    ideal = ideal_tree(game.goal, proof.shape, game.rows, useful_costs(game, proof.shapes))
    cost = book.bound(rows, proof.cap, ideal)
    if first is not None and proof.cap > 0 and not game.done(rows):
        cost = max(cost, book.price(rows, first, game.responses(first), proof.cap, ideal))
    return cost
