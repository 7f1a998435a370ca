"""The claims `average` and `randomized`: Kraft's inequality with each row's own least path, under `identify`."""

from itertools import accumulate

from hdsolve.certificates.source.claims.cost.lemmas import CostClaimState, CostLemma, LemmaBook
from hdsolve.certificates.source.covers import check_cover_bound, specifying
from hdsolve.certificates.source.steps import Step
from hdsolve.certificates.source.values import array, integer

CHARGED_LEVELS = 40


def cost_path(proof: CostClaimState, step: Step) -> None:
    """["path", f, t], then a proof about covers: row f pays t units or more in every tree for the whole table.

    The queries on its path leave one label, so they are a specifying set for its own responses.
    """
    _, row, least = array(step, 3)
    proof.require_identify(step)
    game = proof.game
    row = integer(row, game.rows)
    responses = [column[row] for column in game.table.columns]
    check_cover_bound(game, proof.steps, specifying(game, responses), integer(least))
    proof.least_paths[row] = max(proof.least_paths[row], least)


def follows_by_kraft(multiplier: int, proof: CostClaimState, book: LemmaBook, lemma: CostLemma) -> bool:
    """If each label's shallowest leaf is at depth d, then Σ b^−d ≤ 1. Adding λ(Σ b^−d − 1) leaves a lower bound.

    In it each label chooses its d alone. A row then pays its least path, and for the d cheapest queries, since an
    optimal tree repeats none. All sums are multiplied by b^CHARGED_LEVELS. A deeper leaf is not charged.
    """
    game = proof.game
    if len(lemma.rows) < game.rows or game.done(lemma.rows):
        return False
    branching = max(2, proof.shape[0])
    whole = branching**CHARGED_LEVELS
    level_costs = list(accumulate(sorted(game.costs)[: CHARGED_LEVELS + 1]))
    charges = [multiplier * (whole // branching**level) for level in range(1, len(level_costs) + 1)]
    by_label: dict[object, list[int]] = {}
    for label, weight, least in zip(game.labels, book.weights, proof.least_paths, strict=True):
        so_far = zip(by_label.get(label, charges), level_costs, strict=True)
        by_label[label] = [total + whole * weight * max(least, cost) for total, cost in so_far]
    least_cost = sum(map(min, by_label.values())) - multiplier * whole
    return bool(least_cost > (lemma.value - 1) * whole)  # Costs are whole numbers.
