"""The claims `average` and `randomized`: the spine bound, under `identify`.

Each query's *spine response* is its heaviest in S. The *spine* of a tree is the path that gets only those. A row's
*surplus* at depth x is max(0, price − x × weight), so a tree costs at least the prices less the surplus at the end.
Each row leaves the spine at some step, in a block of that step's query, or stays to its end, with one label.
"""

from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.sets import gather, mask_of, members

SPINE_KRAFT_LEVELS = 6
MOST_SPINE_STEPS = 4096


class StatedSpine(NamedTuple):
    """Multipliers, in parts of which `scale` make a unit of weight."""

    scale: int
    prices: dict[int, int]  # By row of S.
    kraft: list[int]  # By step, from the first.


class SpineBounds:
    """What multipliers say of S, and of its subsets.

    Lists by depth or by step start at 1. Those of surpluses and gains may stop early, and the rest is then 0.
    """

    def __init__(self, game: StatedGame, weights: list[int], spine: StatedSpine) -> None:
        self._game = game
        self._weights = weights
        self._spine = spine
        self._steps = len(spine.kraft)
        self._surplus = {row: self._own_surplus(row) for row in spine.prices}
        self._gains: dict[tuple[int, ...], list[int]] = {}

        whole = mask_of(spine.prices)
        splits = [[whole & block for block in game.blocks(query)] for query in range(game.table.queries)]
        useful = {tuple(filter(None, split)) for split in splits if whole not in split}
        branching = max(2, *map(len, useful), 0)
        self._charges = [
            [multiplier // branching**level for multiplier in spine.kraft]
            for level in range(SPINE_KRAFT_LEVELS)
        ]
        best_loads = [0] * self._steps
        for split in useful:
            best_loads = list(map(max, best_loads, self._loads(split)))
        self._first = best_loads[0]
        self._tail = self._most_after_first(best_loads)

    def of_whole_set(self) -> int:
        return -((self._first + self._tail - sum(self._spine.prices.values())) // self._spine.scale)

    def of_block(self, rows: list[int]) -> int:
        """A tree for a subset is the rest of a spine that has taken one step, so each row lies one deeper there."""
        prices = sum(map(self._spine.prices.__getitem__, rows))
        return -((self._tail - prices) // self._spine.scale) - sum(gather(self._weights, rows))

    def _own_surplus(self, row: int) -> list[int]:
        depths = self._steps + SPINE_KRAFT_LEVELS
        price = self._spine.prices[row]
        weight = self._weights[row] * self._spine.scale
        if weight == 0:
            return [price] * depths
        return list(range(price - weight, 0, -weight)[:depths])

    def _loads(self, split: Iterable[int]) -> list[int]:
        """For each step, the most surplus of the rows that leave the spine if a query with these blocks is asked then.

        The shallowest leaves of a block's labels obey Kraft's inequality, so their charges add up to the step's
        multiplier at most. The block is given that multiplier, and each of its labels pays its charge.
        """
        blocks = list(map(members, split))
        blocks.remove(max(blocks, key=lambda block: sum(gather(self._weights, block))))
        terms = [self._spine.kraft] * len(blocks)
        for block in blocks:
            terms += map(self._gains_of, self._by_label(block))
        return list(map(sum, zip_longest(*terms, fillvalue=0)))

    def _gains_of(self, rows: tuple[int, ...]) -> list[int]:
        """For each step, the most that rows of one label yield after their charge, at any level of the block."""
        if rows not in self._gains:
            surplus = self._surplus_of(rows) + [0] * SPINE_KRAFT_LEVELS
            gains = surplus[SPINE_KRAFT_LEVELS:]  # From this level down, a leaf is not charged.
            for level, charges in enumerate(self._charges):
                choices = zip(gains, surplus[level:], charges, strict=False)
                gains = [gain if gain > own - charge else own - charge for gain, own, charge in choices]
            self._gains[rows] = gains
        return self._gains[rows]

    def _most_after_first(self, best_loads: list[int]) -> int:
        """Over the lengths of a spine: the loads from its second step on, and the surplus of the label at its end.

        After the last step, the spine may go on. All rows that are still on it then lie at least that deep.
        """
        by_label = [self._surplus_of(rows) for rows in self._by_label(self._spine.prices)]
        by_depth = list(zip_longest([0] * self._steps, *by_label, fillvalue=0))[: self._steps]
        at_end: list[int] = [*map(max, by_depth[:-1]), sum(by_depth[-1])]
        collected = 0
        most = at_end[0]
        for load, surplus in zip(best_loads[1:], at_end[1:], strict=True):
            collected += load
            most = max(most, collected + surplus)
        return most

    def _surplus_of(self, rows: tuple[int, ...]) -> list[int]:
        if len(rows) == 1:
            return self._surplus[rows[0]]
        return list(map(sum, zip_longest(*map(self._surplus.__getitem__, rows), fillvalue=0)))

    def _by_label(self, rows: Iterable[int]) -> list[tuple[int, ...]]:
        groups: dict[object, list[int]] = {}
        for row in rows:
            groups.setdefault(self._game.labels[row], []).append(row)
        return list(map(tuple, groups.values()))
