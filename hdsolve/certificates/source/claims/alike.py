"""The claim `alike`: a few queries stand for all. It completes claims about trees with a given first query."""

from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import eps_and_rest, new_game
from hdsolve.certificates.source.shapes import shape_of
from hdsolve.certificates.source.steps import StepReader, rule_for
from hdsolve.certificates.source.symmetries import SYMMETRY_RULES, ClaimState, orbit_of
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, integers, record


def check_alike(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """Every query leaves the table whole, or is the image of a listed one under the declared symmetries."""
    eps, fields = eps_and_rest(table, fields)
    goal, queries = record(fields, "goal", "queries")
    game = new_game(table, goal, eps)
    well_formed(table.version > 1 and game.certain_cells, "this claim needs version 2 and certain cells")
    queries = integers(queries, table.queries)
    proof = ClaimState(game, steps)
    for step in steps.until_qed(proof):
        rule_for(step, SYMMETRY_RULES, "this claim")(proof, step)
    reached = orbit_of(queries, [symmetry.queries for symmetry in proof.symmetries])
    for query in set(range(table.queries)) - reached:
        blocks, finished = shape_of(game.stored_responses(query))
        require(blocks == 1 and finished == 0, f"query {query} is no image of a listed one")
