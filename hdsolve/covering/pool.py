"""The pairs that the searches have met so far. This is constraint generation: the others are checked at the end."""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.demands import Demands
from hdsolve.covering.dominance import keep_minimal
from hdsolve.covering.layout import CoverData
from hdsolve.covering.parameters import CoverParameters
from hdsolve.model.masks import to_mask

# A multiplier, and a cost times the scale, stay below this, so that a million of them add up within a word.
_MOST_SCALED_COST = 2**40
_WANTED_SCALED_COST = 2**16
_MOST_PAIRS = 2**20


class PoolFullError(Exception):
    """The pairs that the search needs do not fit the memory set aside for them."""


class PairPool:
    """Each pair keeps its number for good. `data` is replaced when the pool grows."""

    def __init__(self, demands: Demands, parameters: CoverParameters) -> None:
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
        self.demands = demands
        self._parameters = parameters
        self._most_pairs = min(_MOST_PAIRS, parameters.most_cells // len(costs))
        self._numbers: dict[tuple[int, ...], int] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def room(self) -> int:
        """How many pairs an array needs room for, if it is to last until `data` is replaced."""
        return len(self.data.pairs)

    def unsettled(self, chosen: Array) -> Array:
        """The numbers of some pairs that these queries fail, new or not. It is empty only for a cover."""
        pairs = self.demands.unsettled(chosen, self._parameters.batch)
        if len(pairs) == 0:
            return np.zeros(0, np.int64)
        is_settled = self.demands.settling(pairs)
        if self._parameters.minimal_pairs:
            kept = minimal_lines(is_settled)
            pairs = pairs[kept]
            is_settled = is_settled[kept]
        keys = list(map(tuple, pairs.tolist()))
        is_new = [key not in self._numbers for key in keys]
        self._add(pairs[is_new], is_settled[is_new])
        return np.array([self._numbers[key] for key in keys], np.int64)

    def add(self, pairs: Array) -> None:
        """Take in pairs that are all new."""
        self._add(pairs, self.demands.settling(pairs))

    def add_missing(self, pairs: Array, is_settled: Array) -> None:
        """Take in those of the pairs that the pool does not imply."""
        known = len(self)
        masks = np.concatenate((self.data.masks[:known], to_mask(is_settled)))
        lines = np.concatenate((np.arange(known), known + np.argsort(is_settled.sum(axis=1), kind="stable")))
        new = lines[known : keep_minimal(masks, lines, known)] - known
        self._add(pairs[new], is_settled[new])

    def _add(self, pairs: Array, is_settled: Array) -> None:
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
        self.data.settles[start:stop] = is_settled
        self.data.masks[start:stop] = to_mask(is_settled)
        self._numbers.update(zip(map(tuple, pairs.tolist()), range(start, stop), strict=True))


def minimal_lines(is_settled: Array) -> Array:
    """The lines of a Boolean (pairs, queries) array that no other one implies, the tightest first."""
    masks = to_mask(is_settled)
    lines = np.argsort(np.bitwise_count(masks).sum(axis=1), kind="stable")
    return lines[: keep_minimal(masks, lines, 0)]


def lengthened(array: Array, length: int) -> Array:
    """The array, with lines of zeros added if it has fewer than `length`."""
    if len(array) >= length:
        return array
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
