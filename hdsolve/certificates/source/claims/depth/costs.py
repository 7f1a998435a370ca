"""The lemmas of the claim `depth` where costs differ or cells are uncertain.

A query *keeps* a set if one of its blocks holds all the set. A tree for a set serves every subset, so no tree
gains by starting with a query that keeps its set, and none need ask a query twice on a path.

Under `guess`, a guess followed by a query may change places with it, and the tree gets no dearer and no deeper.
So guesses come last, and a leaf guesses all its rows in turn. Lemmas leave the last guess out of cost and depth.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import NamedTuple

from hdsolve.certificates.source.claims.depth.adversaries import (
    check_haystack,
    check_specifying,
    unparted_rows,
)
from hdsolve.certificates.source.claims.depth.queries import DepthClaimState, failing_by_symmetry
from hdsolve.certificates.source.errors import require
from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.sets import distinct_rows, mask_of, members
from hdsolve.certificates.source.steps import Step, StepReader
from hdsolve.certificates.source.symmetries import SYMMETRY_RULES
from hdsolve.certificates.source.values import array, integer, integer_or_null, integers


class CommonBlocks(NamedTuple):
    """The blocks that hold all of a set, in a form that lets two sets join by operations on masks."""

    anchor: int  # One of its rows.
    alike: int  # The queries that finish none of its rows, and at which all have the anchor's cell.
    # Bit r·m + x, of m queries: x has uncertain cells, and all the rows allow its r-th response.
    allowed: int


class WorstCostLemma(NamedTuple):
    """A set is not done, and no tree for it costs less than `need`, unless it is deeper than `depth`."""

    need: int
    depth: int | None
    blocks: CommonBlocks

    def holds_at(self, depth: int | None) -> bool:
        """Whether it speaks of all trees of this depth. None stands for any depth."""
        return self.depth is None or (depth is not None and depth <= self.depth)


class WorstCostState(DepthClaimState):
    """The lemmas so far, and the queries by cost."""

    def __init__(self, game: StatedGame, steps: StepReader, first: int | None) -> None:
        super().__init__(game, steps, first)
        table = game.table
        self.cost_lemmas: list[WorstCostLemma] = []
        self.guess_cost = game.costs[-1] if game.goal.has_guesses else 0
        self.path_costs = [0, *accumulate(sorted(game.costs))]
        self.by_cost = sorted(range(table.queries), key=game.costs.__getitem__)
        self._sorted_costs = sorted(game.costs[: table.queries])
        self._dearest = cache(lambda place: mask_of(self.by_cost[place:]))
        self.unparted = cache(partial(unparted_rows, game))

    @cached_property
    def allowed(self) -> list[int]:
        """For each row alone, the `allowed` of its common blocks."""
        table = self.game.table
        allowed = [0] * table.rows
        if table.certain_cells:
            return allowed
        for query, column in enumerate(table.columns):
            if max(column) >= table.values:
                for place, block in enumerate(self.game.blocks(query)):
                    for row in members(block):
                        allowed[row] |= 1 << (place * table.queries + query)
        return allowed

    def costing_at_least(self, cost: int) -> int:
        return self._dearest(bisect_left(self._sorted_costs, cost))

    def common_blocks(self, rows: list[int], cited: Sequence[WorstCostLemma] = ()) -> CommonBlocks:
        """Those of the union of some rows and of some lemmas' sets, which must not be empty."""
        anchor = rows[0] if rows else cited[0].blocks.anchor
        alike = self.keeping(anchor, rows)
        allowed = self.allowed[anchor]
        for row in rows:
            allowed &= self.allowed[row]
        for lemma in cited:
            alike &= lemma.blocks.alike & self.keeping_pair(anchor, lemma.blocks.anchor)
            allowed &= lemma.blocks.allowed
        return CommonBlocks(anchor, alike, allowed)

    def kept_by(self, blocks: CommonBlocks) -> int:
        """The mask of the queries that keep a set."""
        queries = blocks.alike
        allowed = blocks.allowed
        while allowed:
            queries |= allowed & self.all_queries
            allowed >>= self.game.table.queries
        return queries

    def removing(self, anchor: int, row: int) -> int:
        """The mask of the queries that finish one of two rows, or whose first response for `anchor` removes `row`."""
        keeping = self.keeping_pair(anchor, row)
        answered = 0
        ours = self.allowed[anchor]
        theirs = self.allowed[row]
        while ours:
            keeping |= ours & theirs & ~answered
            answered |= ours
            ours >>= self.game.table.queries
            theirs >>= self.game.table.queries
        return self.all_queries & ~keeping

    def is_open(self, rows: list[int]) -> bool:
        """Whether some distinct rows need a query, or more than one guess."""
        if self.game.goal.maxima_finish:
            return bool(rows)
        if len({self.game.labels[row] for row in rows}) < 2:
            return False
        return self.game.goal.has_guesses or self.kept_by(self.common_blocks(rows)) != self.all_queries

    def require_countable(self, rows: list[int]) -> None:
        """No two of the rows can end in one leaf, unless that guesses them both."""
        game = self.game
        require(len({game.labels[row] for row in rows}) == len(rows), "a count holds two rows of one label")
        if not game.certain_cells and not game.goal.has_guesses:
            counted = mask_of(rows)
            is_parted = all(self.unparted(row) & counted == 1 << row for row in rows)
            require(is_parted, "a count holds two rows that no query parts")


def _capacities_up_to(game: StatedGame, rows: int, blocks: int, finished: int, removed: int) -> list[int]:
    """By depth, the most countable rows that a tree finishes, as in `depth_capacity`, until that is `rows`."""
    if game.goal.has_guesses:
        # A guess parts one row from the others.
        blocks = max(blocks, 2)
        removed = max(removed, 1)
    capacities = [0 if game.goal.maxima_finish else 1]
    while capacities[-1] < rows:
        capacity = min(finished + blocks * capacities[-1], removed + capacities[-1])
        # A capacity may be overstated, and this ends the loop whatever the shape.
        capacities.append(max(capacity, capacities[-1] + 1))
    return capacities


def worst_cost_count(proof: WorstCostState, step: Step) -> None:
    """["cost_count", need, depth, rows]: the rows force a path so long that the cheapest queries cost `need`."""
    _, need, depth, rows = array(step, 4)
    game = proof.game
    need = integer(need)
    depth = integer_or_null(depth)
    rows = proof.read_rows(distinct_rows(rows, game.rows))
    require(proof.is_open(rows), "a lemma's set is done")
    proof.require_countable(rows)
    blocks, finished = proof.shape
    length = len(_capacities_up_to(game, len(rows), blocks, finished, removed=len(rows))) - 1
    is_too_deep = depth is not None and length > depth
    require(is_too_deep or proof.path_costs[min(length, game.queries)] >= need, "a count has too few rows")
    proof.cost_lemmas.append(WorstCostLemma(need, depth, proof.common_blocks(rows)))


def worst_cost_cover(proof: WorstCostState, step: Step) -> None:
    """["cost_cover", need, rows]: the path of the first row, the anchor, must remove or guess all the others.

    Each of those in turn takes a share from every query that removes it. No query gives more than its cost, and no
    share is more than a guess costs, so the path costs at least all the shares.
    """
    _, need, rows = array(step, 3)
    game = proof.game
    need = integer(need)
    rows = proof.read_rows(distinct_rows(rows, game.rows))
    require(len(rows) > 1, "a lemma's set is done")
    proof.cost_lemmas.append(WorstCostLemma(need, None, proof.common_blocks(rows)))
    if not proof.steps.next_part_is_mine():
        return

    anchor, *rivals = rows
    unshared = game.costs[: game.table.queries]
    shares = 0
    for row in rivals:
        require(proof.is_open([anchor, row]), "a cover holds a row that may share the anchor's leaf")
        removing = members(proof.removing(anchor, row))
        prices = [unshared[query] for query in removing]
        if game.goal.has_guesses:
            prices.append(proof.guess_cost)
        share = min(prices)
        for query in removing:
            unshared[query] -= share
        shares += share
    require(shares >= need, "the shares of a cover are too small")


def worst_cost_cases(proof: WorstCostState, step: Step) -> None:
    """["cost_cases", need, depth, lemmas, rows, symmetries]: every start *fails* on the rows and the lemmas' sets.

    A query fails if it keeps that whole set, if it costs `need` alone or with the need of a block that it leaves,
    or if it is the image of such a query. Guessing fails if `rows` are too many.
    """
    _, need, depth, lemma_numbers, rows, symmetry_numbers = array(step, 6)
    need = integer(need)
    depth = integer_or_null(depth)
    rows = proof.read_rows(distinct_rows(rows, proof.game.rows))
    cited = [proof.cost_lemmas[number] for number in integers(lemma_numbers, len(proof.cost_lemmas))]
    symmetries = proof.cited_symmetries(symmetry_numbers)
    require(cited or proof.is_open(rows), "a lemma's set is done")
    blocks = proof.common_blocks(rows, cited)
    proof.cost_lemmas.append(WorstCostLemma(need, depth, blocks))
    if depth == 0 or not proof.steps.next_part_is_mine():
        return

    if proof.game.goal.has_guesses:
        guesses = len(rows) - 1
        is_too_deep = depth is not None and guesses > depth
        require(
            is_too_deep or guesses * proof.guess_cost >= need, "the rows of a lemma can be guessed for less"
        )
    depth_below = None if depth is None else depth - 1
    failing = proof.kept_by(blocks) | proof.costing_at_least(need)
    for lemma in cited:
        require(lemma.holds_at(depth_below), "a case cites a lemma about shallower trees")
        failing |= proof.kept_by(lemma.blocks) & proof.costing_at_least(need - lemma.need)
    if symmetries:
        require(rows and blocks == proof.common_blocks(rows), "a case lies outside the symmetric set")
        failing = failing_by_symmetry(proof, failing, set(rows), symmetries)
    if failing != proof.all_queries:
        _require_dear_blocks(proof, members(proof.all_queries ^ failing), rows, need, depth_below)


def _require_dear_blocks(
    proof: WorstCostState, queries: list[int], rows: list[int], need: int, depth_below: int | None
) -> None:
    """Each of these queries leaves a block of `rows` that forces too long a path, even of the cheapest queries."""
    game = proof.game
    require(rows, "a query has no case")
    proof.require_countable(rows)
    counted = mask_of(rows)
    largest_blocks = []
    most_blocks = 0
    most_finished = 0
    for query in range(game.table.queries):
        sizes = [(block & counted).bit_count() for block in game.blocks(query)]
        largest_blocks.append(max(sizes))
        most_blocks = max(most_blocks, len(sizes) - sizes.count(0))
        most_finished = max(most_finished, len(rows) - sum(sizes))
    removed = len(rows) - min(largest_blocks)
    capacities = _capacities_up_to(game, len(rows), most_blocks, most_finished, removed)
    useful_costs = [game.costs[query] for query in proof.by_cost if largest_blocks[query] < len(rows)]
    if game.goal.has_guesses:
        useful_costs += [proof.guess_cost] * len(rows)
    path_costs = [0, *accumulate(sorted(useful_costs))]
    for query in queries:
        length = bisect_left(capacities, largest_blocks[query])
        is_too_deep = depth_below is not None and length > depth_below
        cost = game.costs[query] + path_costs[min(length, len(useful_costs))]
        require(is_too_deep or cost >= need, "a query has no case")


def worst_cost_haystack(proof: WorstCostState, step: Step) -> None:
    """["haystack", need, rows]: no query is sure to remove many of the rows."""
    rows = proof.adversary_rows(step)
    need = check_haystack(proof.game, step, rows)
    proof.cost_lemmas.append(WorstCostLemma(need, None, proof.common_blocks(rows)))


def worst_cost_specifying(proof: WorstCostState, step: Step) -> None:
    """["specifying", need, rows, responses, price]: no cheap queries leave a done set, given these responses."""
    rows = proof.adversary_rows(step)
    need = check_specifying(proof.game, proof.steps, step, rows)
    proof.cost_lemmas.append(WorstCostLemma(need, None, proof.common_blocks(rows)))


WORST_COST_RULES: dict[str, Callable[[WorstCostState, Step], None]] = {
    "cost_count": worst_cost_count,
    "cost_cover": worst_cost_cover,
    "cost_cases": worst_cost_cases,
    "haystack": worst_cost_haystack,
    "specifying": worst_cost_specifying,
    **SYMMETRY_RULES,
}


def worst_cost_conclusion(proof: WorstCostState, first: int | None, cap: int | None) -> int:
    """The cost that every tree within the cap reaches, by the last lemma."""
    game = proof.game
    if game.done(range(game.rows)):
        return 0
    # The queries that lemmas do not count: the first, if it is forced, and the last guess.
    outside = [] if first is None else [game.costs[first]]
    if game.goal.has_guesses and (proof.guessed is None or game.rows > 1):
        outside.append(proof.guess_cost)
    if cap is not None and cap < max(len(outside), 1):
        return cap * max(game.costs) + 1  # No tree fits, so any bound is true.
    least = max(sum(outside), min(game.costs))
    if not proof.cost_lemmas:
        return least
    last = proof.cost_lemmas[-1]
    if first is not None and proof.guessed is None:
        require(proof.kept_by(last.blocks) >> first & 1, "the first query does not keep the last lemma's set")
    depth = None if cap is None else cap - len(outside)
    require(last.holds_at(depth), "the last lemma is about shallower trees")
    return max(least, sum(outside) + last.need)
