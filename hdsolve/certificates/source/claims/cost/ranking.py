"""The claim `ranking`: bounds on the least average, for all trees and by their first query."""

from hdsolve.certificates.source.claims.cost.average import average_plan
from hdsolve.certificates.source.claims.cost.lemmas import LEAVES_SET_WHOLE, CostClaimState
from hdsolve.certificates.source.claims.cost.rules import (
    COST_RULES,
    checked_lemmas,
    reaches,
)
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import eps_and_rest, new_game
from hdsolve.certificates.source.plans import starts_with
from hdsolve.certificates.source.steps import StepReader, rule_for
from hdsolve.certificates.source.symmetries import orbit_of
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, integer, record


def check_ranking(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """A plan proves each upper bound, and one set of lemmas all the lower bounds."""
    eps, fields = eps_and_rest(table, fields)
    names = "goal", "max_depth", "prior", "lower", "upper", "ranked", "others"
    goal, _, prior, lower, upper, ranked, others = record(fields, *names)
    game = new_game(table, goal, eps)
    well_formed(table.version > 1 and game.certain_cells, "a ranking needs version 2 and certain cells")
    overall = {**fields, "first": None}
    proof = CostClaimState(game, steps, overall, prior)
    well_formed(type(ranked) is list, "the ranked queries are no list")
    entries = [array(entry, 3) for entry in ranked]
    queries = [integer(query, table.queries) for query, _, _ in entries]
    for first, _, at_most in [[None, lower, upper], *entries]:
        if at_most is not None:
            (plan,) = steps.expect("plan", 1)
            average_plan(proof, plan, at_most)
            require(starts_with(plan, first), "a plan does not start with its query")
    for step in steps.until_qed(proof):
        rule_for(step, COST_RULES, "this claim")(proof, step)

    book = checked_lemmas(proof)
    for first, at_least, _ in [[None, lower, upper], *entries]:
        require(reaches(proof, book, first, at_least), "the lemmas do not reach a lower bound")
    # An image of a query costs as much as the query, so each orbit is priced only until one of it is enough.
    images = [each.queries for number, each in enumerate(proof.symmetries) if proof.keeps_prior(number)]
    settled = orbit_of(queries, images)
    for query, shape in enumerate(proof.shapes):
        if query not in settled and (shape == LEAVES_SET_WHOLE or reaches(proof, book, query, others)):
            settled |= orbit_of([query], images)
    require(len(settled) == table.queries, "the lemmas do not reach the bound for the other queries")
