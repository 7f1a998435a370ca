"""The whole-numbered `spends` lemmas of a claim, and an index of them by state.

A lemma is a run of numbers, as in a batch: its value, and then its state's *key*. That is the depth or NULL, the
number of rows, the rows, the number of asked queries, and those. Both lists ascend, so a state has one key.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.certificates import checker
from hdsolve.certificates.quick.batches import NULL
from hdsolve.certificates.quick.reader import UnconfirmedError

# No stored number is larger. Those of a batch are below 2^60.
MOST_NUMBER = 2**61
VACANT = -1
# Places in a key.
DEPTH = 0
ROW_COUNT = 1
ROWS = 2

_ODD_MULTIPLIER = 0x2545F4914F6CDD1D
_LEMMAS_PER_SLICE = 2**14


class SpendsIndex(NamedTuple):
    items: Array  # All lemmas, one after the other.
    buckets: Array  # Where the largest lemma of a state starts, or VACANT. A power of two, over half vacant.


class SpendsStore:
    """Add all lemmas, and then build the index."""

    def __init__(self, rows: int, queries: int) -> None:
        self._rows = rows
        self._queries = queries
        self._item_count = 0
        self._item_runs = [np.zeros(0, np.int64)]
        self._start_runs = [np.zeros(0, np.int64)]

    def add(self, starts: Array, items: Array) -> None:
        """Copy some lemmas. One more start marks the end of the last."""
        if not _are_keys(items, starts[:-1], self._rows, self._queries):
            raise UnconfirmedError
        self._start_runs.append(starts[:-1] + self._item_count)
        self._item_runs.append(items.copy())
        self._item_count += len(items)

    def take_whole_lemmas(self, lemmas: dict[checker.ChanceState, int | Fraction]) -> None:
        """Move here those that the reference has read only because they did not fit a batch."""
        starts = [0]
        items: list[int] = []
        for state, value in list(lemmas.items()):
            if isinstance(value, int) and max(value, state.depth or 0) <= MOST_NUMBER:
                items += [value, *_key_of(state)]
                starts.append(len(items))
                del lemmas[state]
        self.add(np.array(starts, np.int64), np.array(items, np.int64))

    def build_index(self) -> None:
        self.starts = np.concatenate(self._start_runs)
        buckets = np.full(2 << len(self.starts).bit_length(), VACANT, np.int64)
        self.index = SpendsIndex(np.concatenate(self._item_runs), buckets)
        self._item_runs.clear()
        self._start_runs.clear()
        for first in range(0, len(self.starts), _LEMMAS_PER_SLICE):
            _enter(self.index, self.starts[first : first + _LEMMAS_PER_SLICE])

    def lemma(self, number: int) -> tuple[checker.ChanceState, int]:
        start = self.starts[number]
        stop = self.starts[number + 1] if number + 1 < len(self.starts) else None
        value, depth, count, *lists = self.index.items[start:stop].tolist()
        rows = checker.mask_of(lists[:count])
        asked = tuple(lists[count + 1 :])
        return checker.ChanceState(rows, asked, None if depth == NULL else depth), value

    def bound(self, state: checker.ChanceState) -> int:
        """The value of the largest lemma on a state, or 0."""
        if state.depth is not None and state.depth > MOST_NUMBER:
            return 0
        return stored_bound(self.index, np.array(_key_of(state), np.int64))


def _key_of(state: checker.ChanceState) -> list[int]:
    rows = checker.members(state.rows)
    return [NULL if state.depth is None else state.depth, len(rows), *rows, len(state.asked), *state.asked]


@lean_kernel
def _are_keys(items: Array, starts: Array, rows: int, queries: int) -> bool:
    """Whether each lemma's rows and queries ascend, and are the table's."""
    for start in starts:
        rows_at = start + 1 + ROW_COUNT
        asked_at = rows_at + 1 + items[rows_at]
        if not (_ascends_below(items, rows_at, rows) and _ascends_below(items, asked_at, queries)):
            return False
    return True


@inner_kernel
def _ascends_below(items: Array, list_at: int, stop: int) -> bool:
    last = -1
    for at in range(list_at + 1, list_at + 1 + items[list_at]):
        if items[at] <= last:
            return False
        last = items[at]
    return last < stop


@lean_kernel
def _enter(index: SpendsIndex, starts: Array) -> None:
    for start in starts:
        bucket = bucket_of(index, index.items, start + 1)
        rival = index.buckets[bucket]
        if rival == VACANT or index.items[rival] < index.items[start]:
            index.buckets[bucket] = start


@lean_kernel
def stored_bound(index: SpendsIndex, key: Array) -> int:
    start = index.buckets[bucket_of(index, key, int64(0))]
    if start == VACANT:
        return 0
    return int64(index.items[start])


@inner_kernel
def bucket_of(index: SpendsIndex, keys: Array, at: int) -> int:
    """The bucket of the state whose key starts at `keys[at]`, or the vacant one that it would get."""
    asked_at = ROWS + keys[at + ROW_COUNT]
    length = asked_at + 1 + keys[at + asked_at]
    digest = int64(0)
    for place in range(length):
        digest = mixed(digest, keys[at + place])
    last_bucket = len(index.buckets) - 1
    bucket = digest & last_bucket
    while index.buckets[bucket] != VACANT:
        other = index.buckets[bucket] + 1
        # Lists start with their lengths, so keys differ before the shorter one ends.
        place = 0
        while place < length and keys[at + place] == index.items[other + place]:
            place += 1
        if place == length:
            break
        bucket = (bucket + 1) & last_bucket
    return bucket


@inner_kernel
def mixed(digest: int, number: int) -> int:
    """One step of a hash. It wraps around, and only ever chooses what to compare."""
    product = (digest + number) * _ODD_MULTIPLIER
    return product ^ (product >> 32)
