"""The claims `average` and `randomized`: a look one query ahead, under `identify`. Sets are masks here."""

from functools import lru_cache

from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.sets import mask_of


class LabelledMasks:
    """The weight of a set, whether it is done, and what its best first query leaves to pay."""

    def __init__(self, game: StatedGame, weights: list[int]) -> None:
        rows = range(game.rows)
        # A set's weight is the sum, over the binary digits, of the digit's value times the rows that have it.
        digits = range(max(weights).bit_length())
        self._planes = [
            (digit, mask_of(row for row in rows if weights[row] >> digit & 1)) for digit in digits
        ]
        by_label: dict[object, int] = {}
        for row in rows:
            by_label[game.labels[row]] = by_label.get(game.labels[row], 0) | 1 << row
        others = {label: game.all_rows ^ mask for label, mask in by_label.items()}
        # By a set's bit length: the rows whose label is not that of its last row.
        self._rivals = [0, *(others[game.labels[row]] for row in rows)]
        self.label_count = len(by_label)
        self.blocks_by_query = [game.blocks(query) for query in range(game.table.queries)]
        self._blocks = [
            (query, block) for query, blocks in enumerate(self.blocks_by_query) for block in blocks
        ]
        self.lookahead = lru_cache(2**20)(self._lookahead)

    def weight(self, rows: int) -> int:
        total = 0
        for digit, plane in self._planes:
            total += (rows & plane).bit_count() << digit
        return total

    def is_done(self, rows: int) -> bool:
        return not rows & self._rivals[rows.bit_length()]

    def _lookahead(self, rows: int) -> int:
        """For a set that is not done: every row pays for one query, and for another unless its block is done."""
        rivals = self._rivals
        done: dict[int, int] = {}
        for query, block in self._blocks:
            part = rows & block
            if part and not part & rivals[part.bit_length()]:  # `is_done`, spelled out in a hot loop.
                done[query] = done.get(query, 0) | part
        return 2 * self.weight(rows) - max(map(self.weight, set(done.values())), default=0)
