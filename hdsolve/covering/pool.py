"""The pairs that the searches have met so far. This is constraint generation: the others are checked at the end."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.demands import Demands
from hdsolve.model.masks import to_mask

# A multiplier, and a cost times the scale, stay below this, so that a million of them add up within a word.
_MOST_SCALED_COST = 2**40
_WANTED_SCALED_COST = 2**16
_MOST_PAIRS = 2**20


class PoolFullError(Exception):
    """The pairs that the search needs do not fit the memory set aside for them."""


class CoverData(NamedTuple):
    """The pool as kernels see it. Its arrays have spare lines at the end."""

    costs: Array
    cheapest: int
    dearest: int
    scale: int  # A multiplier of this size is worth one unit of cost.
    pairs: Array  # (pairs, 2): the two rows.
    settles: Array  # (pairs, queries): 1 if the query settles the pair, else 0.
    masks: Array  # (pairs, words): the same, as bits.


class PairPool:
    """Each pair keeps its number for good. `data` is replaced when the pool grows."""

    def __init__(self, demands: Demands, batch: int, most_cells: int) -> None:
        costs = np.array(demands.costs, np.int64)
        cheapest = int(costs.min())
        dearest = int(costs.max())
        self.data = CoverData(
            costs=costs,
            cheapest=cheapest,
            dearest=dearest,
            scale=max(1, min(_WANTED_SCALED_COST // cheapest, _MOST_SCALED_COST // dearest)),
            pairs=np.zeros((0, 2), np.int64),
            settles=np.zeros((0, len(costs)), np.uint8),
            masks=to_mask(np.zeros((0, len(costs)), bool)),
        )
        self._demands = demands
        self._batch = batch
        self._most_pairs = min(_MOST_PAIRS, most_cells // len(costs))
        self._numbers: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def room(self) -> int:
        """How many pairs an array needs room for, if it is to last until `data` is replaced."""
        return len(self.data.pairs)

    def unsettled(self, chosen: Array) -> Array:
        """The numbers of some pairs that these queries fail, new or not. It is empty only for a cover."""
        pairs = [(row, other) for row, other in self._demands.unsettled(chosen, self._batch).tolist()]
        new = [pair for pair in pairs if pair not in self._numbers]
        if new:
            self._add(new)
        return np.array([self._numbers[pair] for pair in pairs], np.int64)

    def _add(self, pairs: list[tuple[int, int]]) -> None:
        start = len(self)
        stop = start + len(pairs)
        if stop > self._most_pairs:
            raise PoolFullError
        if stop > self.room:
            room = min(2 * stop, self._most_pairs)
            self.data = self.data._replace(
                pairs=lengthened(self.data.pairs, room),
                settles=lengthened(self.data.settles, room),
                masks=lengthened(self.data.masks, room),
            )
        self.data.pairs[start:stop] = pairs
        is_settled = self._demands.settling(self.data.pairs[start:stop])
        self.data.settles[start:stop] = is_settled
        self.data.masks[start:stop] = to_mask(is_settled)
        self._numbers.update(zip(pairs, range(start, stop), strict=True))


def lengthened(array: Array, length: int) -> Array:
    """The array, with lines of zeros added if it has fewer than `length`."""
    if len(array) >= length:
        return array
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
