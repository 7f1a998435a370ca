"""What a cover must do. Every kind of cover is stated as pairs of rows, each of which some query must settle."""

import math
from typing import Protocol

import numpy as np

from hdsolve._jit.kernels import Array

SKETCH_BITS = 8


class Demands(Protocol):
    """The pairs may be far too many to list, so the solver asks for those that a set of queries fails."""

    @property
    def costs(self) -> Array:
        """For each query, a positive whole number."""

    @property
    def labels(self) -> Array:
        """For each row, a number. Rows that share it need not be settled."""

    def unsettled(self, chosen: Array, most: int) -> Array:
        """Up to `most` distinct pairs, as a (pairs, 2) array, that none of these queries settles but another does.

        It is empty only if there is no such pair. Those that few queries settle are of the most use.
        """

    def settling(self, pairs: Array) -> Array:
        """A Boolean (pairs, queries) array: whether the query settles the pair."""

    def sketch(self, rows: Array, queries: Array) -> Array:
        """A (rows, queries) array of bytes. Two have no bit in common if the query settles their rows, or nearly so."""


class Specifying:
    """A specifying set: queries whose answers, which are fixed, leave rows of one label at most.

    `removes[row, query]` says whether the answer rules the row out. A query settles two rows of different labels
    if it removes either. Rows that nothing removes make the problem far easier: each other label must simply go.
    """

    def __init__(self, removes: Array, labels: Array, costs: Array) -> None:
        self.costs = costs
        self._removes = removes
        self.labels = labels
        removers = np.count_nonzero(removes, axis=1)
        self._hardest_first = np.argsort(removers, kind="stable")
        self._is_removable = removers > 0

    def _live_rows(self, chosen: Array) -> Array:
        is_live: Array = np.logical_not(self._removes[:, chosen].any(axis=1))
        live: Array = self._hardest_first[is_live[self._hardest_first]]
        return live

    def unsettled(self, chosen: Array, most: int) -> Array:
        live = self._live_rows(chosen)
        pairs = [np.empty((0, 2), np.int64)]
        # Every pair of live rows with different labels has a row whose label is not that of the hardest row.
        for anchor in self._anchors(live):
            rivals = live[(self.labels[live] != self.labels[anchor]) & self._is_removable[live]][:most]
            pairs.append(np.column_stack((np.full(len(rivals), anchor), rivals)))
        if len(live) and self._is_removable[live[0]]:
            # No row is sure to stay, so the pairs among the hardest ones matter as much as the first one's do.
            hardest = live[: math.isqrt(2 * most)]
            places = np.argwhere(np.triu(self.labels[hardest, None] != self.labels[hardest]))
            pairs.append(hardest[places])
        ordered = np.sort(np.concatenate(pairs), axis=1)
        _, distinct = np.unique(ordered[:, 0] * len(self.labels) + ordered[:, 1], return_index=True)
        return ordered[np.sort(distinct)[:most]]

    def _anchors(self, live: Array) -> list[int]:
        """The hardest live row. If nothing removes it, nor a row of another label, then that row too."""
        if len(live) == 0:
            return []
        others = live[self.labels[live] != self.labels[live[0]]]
        if len(others) and not self._is_removable[others[0]]:
            return [int(live[0]), int(others[0])]
        return [int(live[0])]

    def settling(self, pairs: Array) -> Array:
        is_settled: Array = self._removes[pairs[:, 0]] | self._removes[pairs[:, 1]]
        return is_settled

    def sketch(self, rows: Array, queries: Array) -> Array:
        is_kept: Array = ~self._removes[np.ix_(rows, queries)]
        return is_kept.astype(np.uint8)


class Removing(Specifying):
    """Plain set cover: queries whose answers rule out every row, which is paired with itself. Each has a remover."""

    def __init__(self, removes: Array, costs: Array) -> None:
        # With one label there are no cliques, which could add nothing here.
        super().__init__(removes, np.zeros(len(removes), np.int64), costs)

    def unsettled(self, chosen: Array, most: int) -> Array:
        live = self._live_rows(chosen)[:most]
        return np.column_stack((live, live))
