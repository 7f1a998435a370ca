"""The claims `average` and `randomized`: a lemma by a case for every first query.

W is the weight of the lemma's set S, and v its value. Rows come heaviest first.
"""

from collections.abc import Sequence

from hdsolve.certificates.source.claims.cost.counting import IdealTree, ideal_tree
from hdsolve.certificates.source.claims.cost.labelled import queries_ruled_out
from hdsolve.certificates.source.claims.cost.lemmas import (
    LEAVES_SET_WHOLE,
    CostClaimState,
    CostLemma,
    LemmaBook,
    useful_costs,
)
from hdsolve.certificates.source.claims.cost.spine import SpineBounds, StatedSpine
from hdsolve.certificates.source.errors import require
from hdsolve.certificates.source.shapes import Shape, shape_of, widest_shape
from hdsolve.certificates.source.symmetries import orbit_of


def follows_by_cases(proof: CostClaimState, book: LemmaBook, lemma: CostLemma) -> bool:
    """S is not done, so a tree for it has a first query. Every query is ruled out in one of four ways.

    1. Its price is at least v.
    2. It leaves S whole.
    3. Cited symmetries carry a query that meets 1 or 2 onto it.
    4. It is a guess that no optimal tree of cost below v starts with.
    """
    game = proof.game
    rows = book.heaviest_first(lemma.rows)
    if game.done(rows):
        return False
    if game.goal.stops_at_one_label and game.unit_cost:
        return _cover_all_queries(proof, lemma, queries_ruled_out(book, lemma, None))
    if game.goal.maxima_finish and game.unit_cost and _finishing_queries_decide(proof, book, lemma, rows):
        return True

    # Queries that split S alike are priced once, by the cheapest: it can stand for the others in any tree.
    lines = [proof.responses_by_row[row] for row in rows]
    columns = list(map(game.pack, zip(*lines, strict=True)))
    cheapest = {columns[query]: query for query in proof.dearest_first}
    shapes = {responses: shape_of(responses) for responses in cheapest}
    costs = useful_costs(game, map(shapes.__getitem__, columns))
    ideal = ideal_tree(game.goal, widest_shape(shapes.values()), len(rows), costs)
    weights = [book.weights[row] for row in rows]
    if game.goal.has_guesses and not _guesses_are_ruled_out(book, lemma, rows, weights, ideal):
        return False

    ruled_out = {LEAVES_SET_WHOLE}
    if game.unit_cost:
        for shape in set(shapes.values()):
            if _least_price_of_shape(shape, weights, ideal) >= lemma.value:
                ruled_out.add(shape)
    settled = book.ruled_out_by_short_cut(lemma)
    cheap: set[Sequence[int]] = set()
    for responses, shape in shapes.items():
        if shape in ruled_out or cheapest[responses] in settled:
            continue
        if book.price(rows, cheapest[responses], responses, lemma.depth, ideal) < lemma.value:
            cheap.add(responses)
    if not cheap:
        return True
    others = [query for query, responses in enumerate(columns) if responses not in cheap]
    return _images_are_all_queries(proof, lemma, others)


def follows_by_spine(spine: StatedSpine, proof: CostClaimState, book: LemmaBook, lemma: CostLemma) -> bool:
    """The multipliers give S its value, or else the cases do, in which they bound the blocks too."""
    if proof.game.done(lemma.rows):
        return False
    bounds = SpineBounds(proof.game, book.weights, spine)
    if bounds.of_whole_set() >= lemma.value:
        return True
    return _cover_all_queries(proof, lemma, queries_ruled_out(book, lemma, bounds))


def _cover_all_queries(proof: CostClaimState, lemma: CostLemma, ruled_out: list[int]) -> bool:
    return len(ruled_out) == proof.game.table.queries or _images_are_all_queries(proof, lemma, ruled_out)


def _finishing_queries_decide(
    proof: CostClaimState, book: LemmaBook, lemma: CostLemma, rows: list[int]
) -> bool:
    """A short cut to rule 1 at unit cost, if v ≤ 2W: after a query that finishes no row, every row takes a second one.

    Only the queries that finish a row are left, and the table's own shape is often enough to price them.
    """
    if lemma.value > 2 * book.weight(rows):
        return False
    ideal = ideal_tree(proof.game.goal, proof.shape, len(rows))
    lines = [proof.responses_by_row[row] for row in rows]
    queries = {query for row in rows for query in proof.finishing_queries(row)}
    columns = {tuple(line[query] for line in lines): query for query in queries}
    prices = (book.price(rows, query, responses, lemma.depth, ideal) for responses, query in columns.items())
    return all(price >= lemma.value for price in prices)


def _least_price_of_shape(shape: Shape, weights: list[int], ideal: IdealTree) -> int:
    """A short cut to rule 1 at unit cost: no query beats finishing the heaviest rows and dealing out the rest."""
    blocks, finished = shape
    left = enumerate(weights[finished:])
    levels = ideal.levels
    return sum(weights) + sum(weight * levels[rank // blocks] for rank, weight in left)


def _images_are_all_queries(proof: CostClaimState, lemma: CostLemma, ruled_out: list[int]) -> bool:
    """Rule 3. A symmetry that keeps S and the prior carries a tree for S to one of the same cost and depth."""
    symmetries = proof.cited_symmetries(lemma.cited)
    rows = set(lemma.rows)
    require(all(map(proof.keeps_prior, lemma.cited)), "a symmetry changes the prior")
    require(all(symmetry.keeps(rows) for symmetry in symmetries), "a symmetry moves the set")
    reached = orbit_of(ruled_out, [symmetry.queries for symmetry in symmetries])
    return len(reached) == proof.game.table.queries


def _guesses_are_ruled_out(
    book: LemmaBook, lemma: CostLemma, rows: list[int], weights: list[int], ideal: IdealTree
) -> bool:
    """The guess of each row of S meets rule 4 or rule 1. Any other guess leaves S whole."""
    game = book.game
    total_weight = sum(weights)
    for row, weight in zip(rows, weights, strict=True):
        guess = game.guess_of(row)
        if_optimal = _cost_if_guess_is_optimal(weight, total_weight, len(rows))
        if not game.unit_cost:
            if_optimal = _with_unequal_costs(if_optimal, game.costs[guess], total_weight - weight)
        if if_optimal >= lemma.value:
            continue
        if book.price(rows, guess, game.responses(guess, rows), lemma.depth, ideal) < lemma.value:
            return False
    return True


def _cost_if_guess_is_optimal(weight: int, total_weight: int, size: int) -> int:
    """Rule 4. An optimal tree that first guesses a row of weight w costs Σ max(0, W − t·w) over t < |S|, or more.

    If the t queries that follow on the row's path parted more than t·w from it, then guessing it after them would
    be cheaper and no deeper. So after the guess and t more queries, W − (t + 1)·w is still there to pay.
    """
    last = size - 1
    if weight:
        last = min(last, total_weight // weight)  # Later terms are 0.
    return (last + 1) * total_weight - weight * last * (last + 1) // 2


def _with_unequal_costs(at_unit_cost: int, guess_cost: int, other_weight: int) -> int:
    """Rule 4 if a guess costs g: g times that sum, without its term for t = 1, which is the other rows' weight.

    By the same exchange, queries that cost c in all part at most c·w/g from the row. So what is paid after the
    guess is at least the integral of max(0, W − w − c·w/g) over c, and each later term fits under a stretch g of it.
    """
    return guess_cost * (at_unit_cost - other_weight)
