"""The claims `average` and `randomized`: the steps of the lower bound, and its conclusion."""

from collections.abc import Callable
from typing import Any

from hdsolve.certificates.source.claims.cost.cases import follows_by_cases
from hdsolve.certificates.source.claims.cost.counting import ideal_tree
from hdsolve.certificates.source.claims.cost.lemmas import CostClaimState, CostLemma, LemmaBook, useful_costs
from hdsolve.certificates.source.errors import WrongProofError, require, well_formed
from hdsolve.certificates.source.steps import Step
from hdsolve.certificates.source.symmetries import SYMMETRY_RULES
from hdsolve.certificates.source.values import Fields, array, integer, rational


def cost_scale(proof: CostClaimState, step: Step) -> None:
    """["scale", s]: `needs` and `hides` speak of the weights ⌊w / s⌋. No lemma about others may come before."""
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


def follows_by_witness(proof: CostClaimState, book: LemmaBook, lemma: CostLemma) -> bool:
    """Some response to each query removes at most k = k(H) rows of H, so all but t·k take more than t queries.

    Either they do not fit the depth, or every row of S pays for one query and the row of rank j in H for ⌊j/k⌋ more.
    Every query costs a unit or more, so this holds whatever the costs.
    """
    witness = lemma.cited
    distinct_and_inside = len(set(witness) & set(lemma.rows)) == len(witness)
    if proof.game.goal.stops_at_one_label or not witness or not distinct_and_inside:
        return False
    k = proof.removal(tuple(witness))
    if len(witness) > k * lemma.depth:
        return True
    first_query = sum(book.weights[row] for row in lemma.rows)
    ranked = enumerate(book.heaviest_first(witness))
    later_queries = sum(book.weights[row] * (rank // k) for rank, row in ranked)
    return first_query + later_queries >= lemma.value


COST_RULES: dict[str, Callable[[CostClaimState, Step], None]] = {
    "scale": cost_scale,
    "needs": cost_needs,
    "exactly": cost_exactly,
    "hides": cost_hides,
    **SYMMETRY_RULES,
}


def cost_conclusion(proof: CostClaimState, lower: Any) -> None:
    """Every lemma follows, and they give the lower bound on the average. With None, they show that no tree fits."""
    exact = LemmaBook(proof.game, proof.weights, scale=1, rounded=proof.rounded)
    for step in proof.exact_steps:
        exact.add(step, citable=len(proof.symmetries), follows=follows_by_cases)
    _require_lemmas_follow(proof, proof.rounded)
    _require_lemmas_follow(proof, exact)
    if lower is None:
        reached = _proved_cost(proof, proof.rounded) >= proof.rounded.infinity
    else:
        reached = _proved_cost(proof, exact) * proof.game.cost_unit >= rational(lower) * sum(proof.weights)
    require(reached, "the lemmas do not reach the lower bound")


def _require_lemmas_follow(proof: CostClaimState, book: LemmaBook) -> None:
    for lemma in book.lemmas.values():
        if proof.steps.next_part_is_mine() and not lemma.follows(proof, book, lemma):
            rows = list(lemma.rows)
            raise WrongProofError(f"the {lemma.step_name!r} lemma on rows {rows!s:.60} does not follow")


def _proved_cost(proof: CostClaimState, book: LemmaBook) -> int:
    """The bound for all rows, or the price of the query that every tree starts with if that is larger."""
    game = proof.game
    rows = list(range(game.rows))
    ideal = ideal_tree(game.goal, proof.shape, game.rows, useful_costs(game, proof.shapes))
    cost = book.bound(rows, proof.cap, ideal)
    if proof.first is not None and proof.cap > 0 and not game.done(rows):
        cost = max(cost, book.price(rows, proof.first, game.responses(proof.first), proof.cap, ideal))
    return cost


def cost_statement(what: str, fields: Fields) -> str:
    terms = [f"the goal {fields['goal']}"]
    if fields["max_depth"] is not None:
        terms.append(f"depth at most {fields['max_depth']}")
    if fields["first"] is not None:
        terms.append(f"query number {fields['first'] + 1} first")
    if fields.get("prior") is not None:
        terms.append("the stated prior")
    setting = f"With {', '.join(terms)},"

    lower = fields["lower"]
    upper = fields["upper"]
    if lower is None:
        well_formed(upper is None, "a claim that no tree fits has an upper bound")
        return f"{setting} there is no tree"
    if upper is None:
        return f"{setting} {what} is at least {lower}"
    if lower == upper:
        return f"{setting} {what} is {upper}"
    return f"{setting} {what} is between {lower} and {upper}"
