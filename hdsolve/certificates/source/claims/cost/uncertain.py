"""The claims `average` and `randomized` where cells are uncertain: states, their lemmas, and two bounds.

A *state* is a set of rows, the asked queries that are uncertain on one of them, and the depth that is left. A
row's weight there is its prior, times the proof's factor, over the sizes of its cells at the asked queries. A
state's cost is the least, over trees that ask none of those again, of Σ weight × mean cost.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from hdsolve.certificates.source.errors import WrongProofError, require, well_formed
from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.plans import play, starts_with
from hdsolve.certificates.source.sets import distinct_rows, mask_of, members
from hdsolve.certificates.source.shapes import huffman_queries
from hdsolve.certificates.source.steps import Step, StepReader
from hdsolve.certificates.source.values import Fields, array, integer, integer_or_null, integers, rational


class ChanceState(NamedTuple):
    rows: int  # A mask.
    asked: tuple[int, ...]  # Ascending.
    depth: int | None  # None if there is no cap.


class ChanceOptions(NamedTuple):
    """What can be asked in a state. A query on which all rows have one cell is of no use there, or below."""

    queries: list[int]  # Of those that split alike, only the first of the cheapest.
    useful: list[int]  # All that are of use, cheapest first,
    costs: list[int]  # and what they cost.
    arity: int  # None has more blocks.


class ChanceTolls(NamedTuple):
    """What a row must pay."""

    fork: int | None  # The query whose response says which case holds.
    cases: list[dict[int, int]]  # For each, the mask of the contenders by their toll.
    contenders: int  # The mask of those of all cases.


class ChanceProof:
    """The trees that a claim is about, the prior that weighs their rows, and the lemmas so far."""

    def __init__(self, game: StatedGame, steps: StepReader, fields: Fields, prior: Any) -> None:
        self.game = game
        self.steps = steps
        self.cap = integer_or_null(fields["max_depth"])
        if self.cap is not None and self.cap >= game.queries:  # No path repeats a query.
            self.cap = None
        self.first = integer_or_null(fields["first"], game.queries)
        self.weights = [1] * game.rows if prior is None else integers(prior, length=game.rows)
        well_formed(any(self.weights), "the prior has no weight")
        self.lemmas: dict[ChanceState, int | Fraction] = {}
        # `hdsolve verify` keeps most lemmas apart, and answers for them. This is their bound for a state.
        self.bound_by_short_cut: Callable[[ChanceState], int] = lambda state: 0
        self.tolls: dict[int, ChanceTolls] = {}

        everyone = range(game.rows)
        table = game.table
        self._by_cost = sorted(range(table.queries), key=game.costs.__getitem__)
        self._cells = [[tuple(table.allowed(entry)) for entry in column] for column in table.columns]
        self._block_masks = [
            {response - 1: mask_of(block) for response, block in game.split(query, everyone).items()}
            for query in range(table.queries)
        ]
        self._uncertain_rows = [
            mask_of(row for row in everyone if len(cells[row]) > 1) for cells in self._cells
        ]
        self._is_done = lru_cache(2**20)(lambda rows: game.done(members(rows)))
        self._dues = lru_cache(2**18)(self._dues_by_case)
        self.weigh("1", [])

    def play(self, plan: Any) -> list[Fraction | int]:
        """What a plan costs each row, in units. It must be one of the trees that the claim is about."""
        played = play(self.game, plan)
        require(self.cap is None or played.depth <= self.cap, "a plan is deeper than the cap")
        require(starts_with(plan, self.first), "a plan does not start with the first query")
        return played.mean_costs

    def weigh(self, factor: Any, grouped: Any) -> None:
        """Set the factor, and the grouped rows. Two of those with different labels never end in one leaf.

        Under `guess` no two rows do. Under `identify`, their cells at some query must be disjoint.
        """
        game = self.game
        self.factor = rational(factor)
        well_formed(self.factor > 0, "the factor is not positive")
        rows = distinct_rows(grouped, game.rows)
        self.groups: list[object] = [None] * game.rows
        label_masks: dict[object, int] = {}
        for row in rows:
            self.groups[row] = game.labels[row]
            label_masks[game.labels[row]] = label_masks.get(game.labels[row], 0) | 1 << row
        if game.goal.stops_at_one_label:
            all_grouped = mask_of(rows)
            for row in rows:
                others = all_grouped & ~label_masks[game.labels[row]]
                require(not self._never_parted(row, others), "two grouped rows cannot be parted")
        # No tree costs so much, so a bound that reaches this shows that there is no tree.
        self.infinity = math.floor(self.factor * sum(self.weights) * max(sum(game.costs), game.rows)) + 1
        self.base_weights = [math.floor(weight * self.factor) for weight in self.weights]

    def set_tolls(self, row: int, fork: int | None, cases: list[dict[int, int]]) -> None:
        """Without a fork there is one case. With one, there is a case for each response of the row's cell there."""
        well_formed(self.game.goal.stops_at_one_label, "tolls go with the goal identify only")
        own = [set(cells[row]) for cells in self._cells]
        responses = [] if fork is None else sorted(own[fork])
        if fork is not None:
            well_formed(len(cases) == len(responses) > 1, "a fork needs a case for each of several responses")
        checked = []
        for number, tolls in enumerate(cases):
            if fork is not None:
                own[fork] = {responses[number]}
            checked.append(self._checked_tolls(row, own, tolls))
        self.tolls[row] = ChanceTolls(fork, checked, mask_of(set().union(*cases)))
        self._dues.cache_clear()

    def _checked_tolls(self, row: int, own: list[set[int]], tolls: dict[int, int]) -> dict[int, int]:
        """No contender ends in the row's leaf, and no query can remove contenders whose tolls are more than its cost.

        So every path on which the row answers within `own` costs at least the tolls of the contenders that it
        starts with.
        """
        game = self.game
        shares_label = any(game.labels[contender] == game.labels[row] for contender in tolls)
        shares_leaf = shares_label or self._never_parted(row, mask_of(tolls))
        require(not shares_leaf, "a contender may end in the row's leaf")
        for cell, cells, cost in zip(own, self._cells, game.costs, strict=True):
            removable = sum(toll for contender, toll in tolls.items() if not cell.issubset(cells[contender]))
            require(removable <= cost, "a query removes more tolls than it costs")
        by_toll: dict[int, int] = {}
        for contender, toll in tolls.items():
            by_toll[toll] = by_toll.get(toll, 0) | 1 << contender
        return by_toll

    def _never_parted(self, row: int, others: int) -> int:
        """Those of `others` that share a response with a row at every query."""
        for cells, block_masks in zip(self._cells, self._block_masks, strict=True):
            meeting = 0
            for response in cells[row]:
                meeting |= block_masks[response]
            others &= meeting
        return others

    def follows(self, state: ChanceState, value: int | Fraction, first: int | None = None) -> bool:
        """Whether every tree for a state costs at least `value`, by a case for each query that it may start with.

        Each block has fewer rows than the state, or more asked queries. So induction proves all lemmas, in
        whatever order they are checked.
        """
        if self._is_done(state.rows):
            return value <= 0
        if state.depth == 0:
            return True
        rows = members(state.rows)
        ways = [math.prod([len(self._cells[query][row]) for query in state.asked]) for row in rows]
        weights = {row: self.base_weights[row] // way for row, way in zip(rows, ways, strict=True)}
        weight: int | Fraction = sum(weights.values())
        if isinstance(value, Fraction):
            weight = self.factor * sum(map(Fraction, map(self.weights.__getitem__, rows), ways))
        options = self._options(state, rows)
        return all(
            self._blocks_reach(state, weights, options, query, value - weight * self.game.costs[query])
            for query in (options.queries if first is None else [first])
        )

    def _options(self, state: ChanceState, rows: list[int]) -> ChanceOptions:
        """If two queries split alike, a tree that starts with the dearer costs no more with the two swapped."""
        by_split: dict[tuple[int, ...], int] = {}
        useful = []
        for query in self._by_cost:
            if query in state.asked:
                continue
            blocks = sorted(filter(None, map(state.rows.__and__, self._block_masks[query].values())))
            if blocks[0] != state.rows:
                by_split.setdefault(tuple(blocks), query)
                useful.append(query)
        queries = list(by_split.values())
        if self.game.goal.has_guesses:
            guesses = [self.game.guess_of(row) for row in rows]
            queries += guesses
            useful = sorted(useful + guesses, key=self.game.costs.__getitem__)
        costs = [self.game.costs[query] for query in useful]
        return ChanceOptions(queries, useful, costs, max([2, *map(len, by_split)]))

    def _blocks_reach(
        self,
        state: ChanceState,
        weights: dict[int, int],
        options: ChanceOptions,
        query: int,
        needed: int | Fraction,
    ) -> bool:
        """Whether a query's blocks cost so much in all. Where there are tolls, they alone often settle it."""
        asked = state.asked if query >= len(self._cells) else sorted({*state.asked, query})
        due = self._tolls_due(state.rows, weights, query, asked) if self.tolls else {}
        if sum(due.values()) >= needed:
            return True
        depth = None if state.depth is None else state.depth - 1
        bounds = [
            (block, max(self._count(block, by_group, depth, options, query), due.get(block, 0)))
            for block, by_group in self._weighed_blocks(state.rows, weights, query)
        ]
        if sum([bound for _, bound in bounds]) >= needed:
            return True
        total: int | Fraction = 0
        for block, bound in bounds:
            still_matter = tuple([each for each in asked if self._uncertain_rows[each] & block])
            below = ChanceState(block, still_matter, depth)
            total += max(bound, self.lemmas.get(below, 0), self.bound_by_short_cut(below))
        return total >= needed

    def _tolls_due(
        self, rows: int, weights: dict[int, int], query: int, asked: Sequence[int]
    ) -> dict[int, int]:
        """For each block of a query, by its mask, Σ weight × the row's tolls on its contenders there.

        The cases of a fork are equally likely. Once it has been asked, no path asks it again, so all of them hold.
        """
        cells = self._cells[query]
        blocks = {response: rows & mask for response, mask in self._block_masks[query].items()}
        totals = dict.fromkeys(blocks, 0)
        for row, weight in weights.items():
            tolls = self.tolls.get(row)
            if tolls is None:
                continue
            weight_in_block = weight // len(cells[row])
            for response in cells[row]:
                dues = self._dues(row, blocks[response] & tolls.contenders)
                if len(dues) == 1:
                    totals[response] += weight_in_block * dues[0]
                elif tolls.fork in asked:
                    totals[response] += weight_in_block * max(dues)
                else:
                    totals[response] += weight_in_block // len(dues) * sum(dues)
        # Blocks that have the same rows have the same weights.
        return {blocks[response]: total for response, total in totals.items()}

    def _dues_by_case(self, row: int, contenders: int) -> list[int]:
        return [
            sum([toll * (mask & contenders).bit_count() for toll, mask in case.items()])
            for case in self.tolls[row].cases
        ]

    def _weighed_blocks(
        self, rows: int, weights: dict[int, int], query: int
    ) -> Iterator[tuple[int, dict[object, int]]]:
        """Each block's mask, and its weight by group, rounded down. Rows of no group are under None."""
        groups = self.groups
        guessed = self.game.guessed_row(query)
        if guessed is not None:
            by_group: dict[object, int] = {}
            for row, weight in weights.items():
                if row != guessed:
                    by_group[groups[row]] = by_group.get(groups[row], 0) + weight
            yield rows & ~(1 << guessed), by_group
            return
        cells = self._cells[query]
        blocks: dict[int, dict[object, int]] = {}
        for row, weight in weights.items():
            group = groups[row]
            cell = cells[row]
            for response in cell:
                by_group = blocks.setdefault(response, {})
                by_group[group] = by_group.get(group, 0) + weight // len(cell)
        for response, by_group in blocks.items():
            yield rows & self._block_masks[query][response], by_group

    def _count(
        self, block: int, by_group: dict[object, int], depth: int | None, options: ChanceOptions, query: int
    ) -> int:
        """The shallowest leaves of the groups form a prefix code, and every other row takes a query at least."""
        ungrouped = by_group.pop(None, 0)
        if len(by_group) < 2 and self._is_done(block):
            return 0
        if depth is not None and (depth == 0 or len(by_group) > options.arity ** min(depth, len(by_group))):
            return self.infinity
        weighted_depth = ungrouped + huffman_queries(tuple(sorted(by_group.values())), options.arity)
        if self.game.unit_cost:
            return weighted_depth
        return self._cost_of_depth(weighted_depth, ungrouped + sum(by_group.values()), options, query)

    def _cost_of_depth(self, unpaid: int, weight: int, options: ChanceOptions, asked: int) -> int:
        """A path of t queries costs at least the t cheapest. That is convex in t, so the mean depth bounds it."""
        game = self.game
        total = 0
        if game.goal.has_guesses:  # Every path ends in a guess.
            total = weight * game.costs[game.guess_of(0)]
            unpaid -= weight
        costs = list(options.costs)
        if asked in options.useful:
            costs.remove(game.costs[asked])
        for cost in costs:
            if not unpaid:
                break
            paid = min(weight, unpaid)
            total += paid * cost
            unpaid -= paid
        return total


def chance_spends(proof: ChanceProof, step: Step) -> None:
    """["spends", v, d, S, A]: the state costs at least v. A whole v is checked under weights that are rounded down."""
    _, value, depth, rows, asked = array(step, 5)
    value = rational(value) if type(value) is str else integer(value)
    state = ChanceState(
        rows=mask_of(distinct_rows(rows, proof.game.rows)),
        asked=tuple(sorted(set(integers(asked, proof.game.table.queries)))),
        depth=integer_or_null(depth),
    )
    if value > proof.lemmas.get(state, 0):
        proof.lemmas[state] = value


def chance_weighing(proof: ChanceProof, step: Step) -> None:
    """["weighing", factor, G]: all lemmas are checked at the end, so only the last such step counts."""
    _, factor, grouped = array(step, 3)
    proof.weigh(factor, grouped)


def _read_tolls(proof: ChanceProof, contenders: Any, amounts: Any) -> dict[int, int]:
    rows = distinct_rows(contenders, proof.game.rows)
    return dict(zip(rows, integers(amounts, length=len(rows)), strict=True))


def chance_tolls(proof: ChanceProof, step: Step) -> None:
    """["tolls", f, contenders, amounts]: what row f must pay to be rid of each. Only its last tolls count."""
    _, row, contenders, amounts = array(step, 4)
    proof.set_tolls(integer(row, proof.game.rows), None, [_read_tolls(proof, contenders, amounts)])


def chance_forks(proof: ChanceProof, step: Step) -> None:
    """["forks", f, x, cases]: the tolls of row f, as [contenders, amounts] for each response that it may give to x."""
    _, row, fork, cases = array(step, 4)
    tolls = [_read_tolls(proof, *array(case, 2)) for case in array(cases)]
    proof.set_tolls(integer(row, proof.game.rows), integer(fork, proof.game.table.queries), tolls)


CHANCE_RULES: dict[str, Callable[[ChanceProof, Step], None]] = {
    "weighing": chance_weighing,
    "tolls": chance_tolls,
    "forks": chance_forks,
    "spends": chance_spends,
}


def chance_conclusion(proof: ChanceProof, lower: Any) -> None:
    """Every lemma follows, and they give the lower bound on the average. With None, they show that no tree fits."""
    for state, value in proof.lemmas.items():
        if proof.steps.next_part_is_mine() and not proof.follows(state, value):
            raise WrongProofError(f"the 'spends' lemma on rows {members(state.rows)!s:.60} does not follow")
    needed = Fraction(proof.infinity)
    if lower is not None:
        needed = rational(lower) / proof.game.cost_unit * proof.factor * sum(proof.weights)
    root = ChanceState(proof.game.all_rows, (), proof.cap)
    require(proof.follows(root, needed, proof.first), "the lemmas do not reach the lower bound")
