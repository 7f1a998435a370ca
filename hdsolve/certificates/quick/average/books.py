"""The reference's books of lemmas, with those for the rounded weights kept in arrays."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.certificates import checker
from hdsolve.certificates.quick.average import store
from hdsolve.certificates.quick.average.cases import NOT_SCREENED, confirm_lemmas
from hdsolve.certificates.quick.average.layout import MOST_VALUE, CaseData, new_scratch
from hdsolve.certificates.quick.average.pool import LemmaPool
from hdsolve.certificates.quick.threads import CheckThreads

_INDEXED_AT_ONCE = 2**15
# A slice has about so many rows of lemmas, times queries.
_SLICE_CELLS = 2**24


class StoredBook(checker.LemmaBook):
    """It takes the place of the book for the rounded weights, once all lemmas are in the pool."""

    def __init__(
        self, proof: checker.CostClaimState, pool: LemmaPool, data: CaseData, threads: CheckThreads
    ) -> None:
        super().__init__(proof.game, proof.weights, proof.rounded.scale)
        self._pool = pool
        self._data = data
        self._threads = threads
        self._scratches = [new_scratch(data) for _ in range(threads.count)]
        self._index = store.LemmaIndex(
            words=pool.words,
            slots=np.zeros(2 << len(pool.starts).bit_length(), np.int64),
            salts=np.frombuffer(bytearray(os.urandom(8 * proof.game.rows)), np.int64),
            has_size=np.zeros(proof.game.rows + 1, np.bool_),
        )
        for first in range(0, len(pool.starts), _INDEXED_AT_ONCE):
            store.index_lemmas(self._index, pool.starts[first : first + _INDEXED_AT_ONCE])

    def stated_value(self, rows: Sequence[int], depth: int) -> int:
        ranks = np.array(self._pool.ranks_of(rows), np.int32)
        return store.look_up(self._index, ranks, min(depth, len(rows)))

    @cached_property
    def uncapped_value(self) -> Callable[[int], int | None]:
        return lambda mask: self.stated_value(checker.members(mask), mask.bit_count())

    def unconfirmed(self) -> Iterator[checker.CostLemma]:
        starts = self._pool.starts
        left: list[Array] = []

        def confirm(thread: int, first_word: int, end_word: int) -> None:
            first, end = starts.searchsorted([first_word, end_word])
            share = starts[first:end].copy()
            count = confirm_lemmas(self._data, self._index, self._scratches[thread], self._pool.words, share)
            if count:
                left.append(share[:count])

        self._threads.spread(len(self._pool.words), 1 + _SLICE_CELLS // self._data.stride, confirm)
        for share in sorted(left, key=lambda share: int(share[0])):
            yield from map(self._pool.lemma_at, share.tolist())

    def for_exact_weights(self, weights: list[int]) -> checker.LemmaBook:
        return ScreenedBook(weights, self)

    def queries_that_reach(self, value: int, depth: int, rows: Sequence[int]) -> Container[int]:
        """Some of the table's queries that leave a set whole, or whose price on it is at least a value."""
        if value >= MOST_VALUE:
            return ()
        words = np.array(self._pool.words_of(store.NEEDS, value, depth, rows, cited=[]), np.int32)
        scratch = self._scratches[0]
        confirm_lemmas(self._data, self._index, scratch, words, np.zeros(1, np.int64))
        suspects = scratch.case[0]["suspects"]
        if suspects == NOT_SCREENED:
            return ()
        return set(range(self._data.queries)).difference(scratch.suspects[:suspects].tolist())


class ScreenedBook(checker.LemmaBook):
    """The book for the weights themselves, which may be of any size. The rounded ones rule out most queries."""

    def __init__(self, weights: list[int], rounded: StoredBook) -> None:
        super().__init__(rounded.game, weights, scale=1, rounded=rounded)
        self._stored = rounded

    def ruled_out_by_short_cut(self, lemma: checker.CostLemma) -> Container[int]:
        """A price here is at least the scale times the rounded one, or else it is *never*."""
        if lemma.value > self.infinity:
            return ()
        rounded_value = -(-lemma.value // self._stored.scale)
        return self._stored.queries_that_reach(rounded_value, lemma.depth, lemma.rows)
