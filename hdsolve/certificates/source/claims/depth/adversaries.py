"""Lower bounds on the worst case from an adversary who fixes one response for each query in advance.

They hold at every depth, in units of cost, and leave out the last guess.
"""

import copy
from collections import Counter
from typing import Any

from hdsolve.certificates.source.covers import check_cover_bound
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.sets import gather, mask_of, members
from hdsolve.certificates.source.shapes import FINISHED
from hdsolve.certificates.source.steps import Step, StepReader
from hdsolve.certificates.source.values import array, integer


def haystack_need(game: StatedGame, rows: list[int]) -> int:
    """What a tree for some rows costs at least, if each query is answered with its largest block of them.

    All the rows must go, or all but one unless maxima finish. No query removes more for its cost than the best.
    """
    is_apart = game.certain_cells or game.goal.has_guesses
    require(is_apart, "the rows of a haystack may share a leaf")
    require(len({game.labels[row] for row in rows}) == len(rows), "a haystack holds two rows of one label")
    to_remove = len(rows) if game.goal.maxima_finish else len(rows) - 1
    require(to_remove > 0, "a haystack is done")
    if game.unit_cost:
        # Some query or guess removes one of these rows at least, as `removal` assumes.
        removed = game.removal(rows)
        return (to_remove + removed - 1) // removed
    needs = [to_remove * game.costs[-1]] if game.goal.has_guesses else []
    for query in range(game.table.queries):
        removed = len(rows) - _largest_block_size(game, query, rows)
        if removed > 0:
            needs.append((to_remove * game.costs[query] + removed - 1) // removed)
    return min(needs)


def _largest_block_size(game: StatedGame, query: int, rows: list[int]) -> int:
    if not game.certain_cells:
        return max(map(len, game.split(query, rows).values()))
    sizes = Counter(gather(game.stored_responses(query), rows))
    del sizes[FINISHED]
    return max(sizes.values(), default=0)


def unparted_rows(game: StatedGame, row: int) -> int:
    """The mask of the rows that share a block with this one at every query."""
    rows = game.all_rows
    for query in range(game.table.queries):
        neighbours = 0
        for block in game.blocks(query):
            if block >> row & 1:
                neighbours |= block
        rows &= neighbours
    return rows


def check_haystack(game: StatedGame, step: Step, rows: list[int]) -> int:
    """Check ["haystack", need, rows], and return the need."""
    need = _stated_need(game, array(step, 3), rows)
    require(haystack_need(game, rows) >= need, "a haystack has too few rows")
    return need


def check_specifying(game: StatedGame, steps: StepReader, step: Step, rows: list[int]) -> int:
    """Check ["specifying", need, rows, responses, price] and the proof about covers after it, and return the need."""
    need = _stated_need(game, array(step, 5), rows)
    responses, price = step[3:]
    path = AdversaryPath(game, rows, responses, integer(price))
    check_cover_bound(path.priced_game(), steps, path.settling, need + path.ending_price)
    return need


def _stated_need(game: StatedGame, step: Step, rows: list[int]) -> int:
    well_formed(game.table.version > 1, f"the step {step[0]!r} needs format version 2")
    need = integer(step[1])
    require(need > 0 and rows, "an adversary's lemma is empty")
    return need


class AdversaryPath:
    """The path that fixed responses take through any tree for some rows, as a covering problem.

    Each row is removed by a query, or is *named*: after the m queries, column m + i names the i-th label at `price`.
    Where lemmas pay for guesses, those are the guesses. Otherwise the path names just the label that it ends at.
    Either way one name is on top of what the lemma counts. But if nothing removes the first row, the *anchor*,
    then the path is known to end there, and that name is left out. If maxima finish, it ends with no row.
    """

    def __init__(self, game: StatedGame, rows: list[int], responses: Any, price: int) -> None:
        self._game = game
        self._listed = mask_of(rows)
        self._price = price
        lines = []
        for query, response in enumerate(array(responses, game.table.queries)):
            blocks = game.blocks(query)
            removed = game.all_rows ^ blocks[integer(response, len(blocks))]
            lines.append(f"{removed:0{game.rows}b}")
        # A binary digit for each cell, last query and last row first. One slice of them spells a row's mask.
        self._removals = "".join(reversed(lines))
        self._anchor = None if self._removing(rows[0]) else rows[0]
        self._must_name = self._anchor is None and not game.goal.maxima_finish
        self.ending_price = price if self._must_name else 0

        pays_for_guesses = game.goal.has_guesses and not (game.unit_cost and game.certain_cells)
        require(price > 0, "a name has no price")
        require(not pays_for_guesses or price == game.costs[-1], "a name must cost what a guess does")
        self._names: dict[object, int] = {}
        if pays_for_guesses or self._must_name:
            for row in rows:
                self._names.setdefault(game.labels[row], 1 << (game.table.queries + len(self._names)))

    def priced_game(self) -> StatedGame:
        """The game as a proof about covers reads it: the names are among the table's queries."""
        priced = copy.copy(self._game)
        priced.table = copy.copy(priced.table)
        priced.costs = priced.costs[: priced.table.queries] + [self._price] * len(self._names)
        priced.table.queries = len(priced.costs)
        return priced

    def _removing(self, row: int) -> int:
        rows = self._game.rows
        return int(self._removals[rows - 1 - row :: rows], 2)

    def settling(self, row: int, other: int) -> int:
        """A row paired with itself must be removed or named. Any other pair says that something must be named."""
        if row != other:
            require(self._must_name, "the path need not name a label")
            return sum(self._names.values())
        require(self._listed >> row & 1, "a row lies outside the lemma's set")
        require(row != self._anchor, "the anchor need not be removed")
        if self._game.goal.stops_at_one_label:
            self._require_apart(row)
        return self._removing(row) | self._names.get(self._game.labels[row], 0)

    def _require_apart(self, row: int) -> None:
        """The row cannot stay in a leaf with the anchor or, without one, in a leaf that has another name."""
        game = self._game
        if self._anchor is not None:
            require(not game.done([self._anchor, row]), "a row may share the anchor's leaf")
        elif not game.certain_cells:
            labels = {game.labels[other] for other in members(unparted_rows(game, row) & self._listed)}
            require(len(labels) == 1, "a row may share a leaf with another label")
