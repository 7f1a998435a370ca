"""Filling the store with lemmas, in the order of the file, and reading them back for the reference."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.certificates import checker
from hdsolve.certificates.quick.average import store
from hdsolve.certificates.quick.average.layout import MOST_VALUE
from hdsolve.certificates.quick.batches import Batch
from hdsolve.certificates.quick.reader import UnconfirmedError


class LemmaPool:
    """`words` and `starts` are as in `store`. They have room to spare until `finish` is called."""

    def __init__(self, weights: list[int]) -> None:
        # This order is from the heaviest down under any scale.
        self._rows = sorted(range(len(weights)), key=weights.__getitem__, reverse=True)
        self.order = np.array(self._rows, np.int32)
        self._rank_array = np.argsort(self.order).astype(np.int32)
        self._ranks: list[int] = self._rank_array.tolist()
        self._prices = np.zeros(len(weights), np.int64)
        self.words = np.zeros(1, np.int32)
        self.starts = np.zeros(0, np.int64)
        self.count = 0
        self._end = 1
        self._parsed: dict[int, checker.CostLemma] = {}  # By start, those that the reference has read.

    def add_batch(self, batch: Batch, limits: store.StepLimits) -> None:
        count = len(batch.kinds)
        self._make_room(count, words=2 * len(batch.items))
        starts = self.starts[self.count :]
        end = store.append_batch(batch, limits, self._rank_array, self._prices, self.words, self._end, starts)
        if end == store.ILL_FORMED:
            raise UnconfirmedError
        self.count += count
        self._end = end

    def add_parsed(self, lemma: checker.CostLemma) -> None:
        if lemma.value >= MOST_VALUE:
            raise UnconfirmedError
        if lemma.follows is checker.follows_by_cases:
            words = self.words_of(store.NEEDS, lemma.value, lemma.depth, lemma.rows, lemma.cited)
        else:
            words = self.words_of(store.FOR_REFERENCE, lemma.value, lemma.depth, lemma.rows, cited=[])
            self._parsed[self._end] = lemma
        self._make_room(1, len(words))
        self.words[self._end : self._end + len(words)] = words
        self.starts[self.count] = self._end
        self.count += 1
        self._end += len(words)

    def finish(self) -> None:
        self.words = self.words[: self._end]
        self.starts = self.starts[: self.count]

    def _make_room(self, lemmas: int, words: int) -> None:
        _grow(self.starts, self.count + lemmas)
        _grow(self.words, self._end + words)

    def ranks_of(self, rows: Sequence[int]) -> list[int]:
        return sorted(map(self._ranks.__getitem__, rows))

    def words_of(self, kind: int, value: int, depth: int, rows: Sequence[int], cited: list[int]) -> list[int]:
        head = [kind, len(rows), depth, len(cited), value >> store.WORD_BITS, value & store.WORD_MASK]
        return [*head, *self.ranks_of(rows), *cited]

    def lemma_at(self, start: int) -> checker.CostLemma:
        if start in self._parsed:
            return self._parsed[start]
        words = self.words[start:]
        kind, size, depth, cited = words[: store.VALUE].tolist()
        (value,) = _longs(words[store.VALUE :], 1)
        rows = [self._rows[rank] for rank in words[store.ROWS :][:size].tolist()]
        symmetries = words[store.ROWS + size :][:cited].tolist()
        lemma = checker.CostLemma(
            "needs", value, depth, tuple(sorted(rows)), symmetries, checker.follows_by_cases
        )
        if kind == store.NEEDS:
            return lemma
        words = words[store.ROWS + size + cited :]
        scale, *multipliers = _longs(words[1:], 1 + size + int(words[0]))
        spine = checker.StatedSpine(scale, dict(zip(rows, multipliers, strict=False)), multipliers[size:])
        return lemma._replace(step_name="spine", follows=partial(checker.follows_by_spine, spine))


def _grow(array: Array, length: int) -> None:
    """In place, so that gigabytes are not held twice. No view of the array may be left."""
    if length > len(array):
        array.resize(length + length // 8, refcheck=False)


def _longs(words: Array, count: int) -> list[int]:
    return [high << store.WORD_BITS | low for high, low in words[: 2 * count].reshape(count, 2).tolist()]
