"""From the search's log of lemmas to the steps of a certificate: only what the bound rests on, in order.

Proof checkers for SAT call this trimming.
"""

from array import array
from collections import deque
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from hdsolve.runtime.driver import Steps
from hdsolve.runtime.proof import encode_step
from hdsolve.runtime.spool import Spool
from hdsolve.symmetry import Group
from hdsolve.trees.depth.groups import PathGroups, QueryPath
from hdsolve.trees.depth.lemmas import BY_COUNT, BY_COVER, BY_ORBITS
from hdsolve.trees.depth.state import (
    KIND_BITS,
    LEMMA_CITATIONS,
    LEMMA_HEADER,
    LEMMA_KIND,
    LEMMA_NAME,
    LEMMA_NEED,
    LEMMA_PATH,
    LEMMA_ROWS,
)

# How much of the log is indexed, and how much text is written, in one step.
_STEP_WORDS = 2**17
_STEP_BYTES = 2**16
_PIECES_AT_HAND = 8
# A NumPy integer is slow to compare with a plain one.
_BY_COUNT = int(BY_COUNT)
_BY_COVER = int(BY_COVER)
_BY_ORBITS = int(BY_ORBITS)


def trimmed_proof(log: Spool, lemma: int, groups: PathGroups, *, has_budgets: bool) -> Steps[Spool]:
    """The steps that prove a lemma, which comes last. `groups` must have the root that the search had."""
    words, starts = yield from _needed_lemmas(log, lemma)
    proof = Spool()
    text = bytearray()
    for line in _DepthProofWriter(words, starts, groups, has_budgets).lines(lemma):
        text += line
        if not line or len(text) >= _STEP_BYTES:
            proof.add(bytes(text))
            text.clear()
            yield
    proof.add(bytes(text))
    return proof


def _needed_lemmas(log: Spool, last: int) -> Steps[tuple[memoryview, dict[int, int]]]:
    """The words of a lemma and of all that it rests on, and where each starts in them, by name.

    The log is read from its end, a piece at a time. A thread may cite what another has yet to log, so a few later
    pieces stay at hand. What is further off takes another pass.
    """
    kept = array("q")
    starts: dict[int, int] = {}
    wanted = {last}
    while wanted:
        found_before = len(starts)
        at_hand: deque[dict[int, memoryview]] = deque(maxlen=_PIECES_AT_HAND)
        for piece in reversed(log.pieces()):
            at_hand.appendleft((yield from _lemmas_by_name(piece.read())))
            waiting = list(wanted & at_hand[0].keys())
            while waiting:
                name = waiting.pop()
                lemma = next((lemmas[name] for lemmas in at_hand if name in lemmas), None)
                if lemma is None or name in starts:
                    continue
                wanted.remove(name)
                starts[name] = len(kept)
                kept.frombytes(lemma.tobytes())
                citations = lemma[LEMMA_HEADER : LEMMA_HEADER + lemma[LEMMA_CITATIONS]]
                new = [cited for cited in citations if cited not in starts and cited not in wanted]
                wanted.update(new)
                waiting += new
            if not wanted:
                break
        if len(starts) == found_before:
            raise LookupError(f"the log lacks the lemma {wanted.pop()}")
    return memoryview(kept), starts


def _lemmas_by_name(data: bytes) -> Steps[dict[int, memoryview]]:
    words = np.frombuffer(data, "<i8").astype(np.int64, copy=False).data
    lemmas = {}
    start = 0
    while start < len(words):
        pause = min(start + _STEP_WORDS, len(words))
        while start < pause:
            listed = words[start + LEMMA_CITATIONS] + words[start + LEMMA_ROWS]
            stop = start + LEMMA_HEADER + listed + 2 * words[start + LEMMA_PATH]
            lemmas[words[start + LEMMA_NAME]] = words[start:stop]
            start = stop
        yield
    return lemmas


class _DepthProofWriter:
    """A certificate numbers its lemmas, and its symmetries, in the order in which they are written."""

    def __init__(
        self, words: memoryview, starts: dict[int, int], groups: PathGroups, has_budgets: bool
    ) -> None:
        self._has_budgets = has_budgets
        self._words = words
        self._starts = starts
        self._groups = groups
        self._generators: dict[QueryPath, list[int]] = {}  # The numbers of those of each path's group.
        self._symmetry_count = 0

    def lines(self, last: int) -> Iterator[bytes]:
        """Each lemma after those that it cites. An empty line follows slow work, as a chance to stop."""
        words = self._words
        numbers: dict[int, int] = {}
        waiting = [last]
        while waiting:
            name = waiting[-1]
            if name in numbers:
                waiting.pop()
                continue
            start = self._starts[name]
            rows_start = start + LEMMA_HEADER + words[start + LEMMA_CITATIONS]
            citations = words[start + LEMMA_HEADER : rows_start]
            if unwritten := [cited for cited in citations if cited not in numbers]:
                waiting += unwritten
                continue
            numbers[name] = len(numbers)
            kind, statement = self._statement(start)
            path_start = rows_start + words[start + LEMMA_ROWS]
            rows = words[rows_start:path_start].tolist()
            if kind in (_BY_COUNT, _BY_COVER):
                yield encode_step(*statement, rows)
                continue
            symmetries: list[int] = []
            if kind == _BY_ORBITS:
                pairs = words[path_start : path_start + 2 * words[start + LEMMA_PATH]]
                path = tuple(zip(pairs[0::2], pairs[1::2], strict=True))
                yield from self._declare(path)
                symmetries = self._generators[path]
            yield encode_step(*statement, [numbers[cited] for cited in citations], rows, symmetries)

    def _statement(self, start: int) -> tuple[int, tuple[Any, ...]]:
        """A lemma's kind, and the start of its step: the name, the need and, with budgets, the depth."""
        depth_plus_one, kind = divmod(self._words[start + LEMMA_KIND], 2**KIND_BITS)
        need = self._words[start + LEMMA_NEED]
        if kind == _BY_COVER:
            return kind, ("cost_cover", need)
        name = "count" if kind == _BY_COUNT else "cases"
        if not self._has_budgets:
            return kind, (name, need)
        depth = depth_plus_one - 1 if depth_plus_one else None
        return kind, (f"cost_{name}", need, depth)

    def _declare(self, path: QueryPath) -> Iterator[bytes]:
        """The steps that introduce the generators of a path's group."""
        if path in self._generators:
            return
        if path:
            parent = path[:-1]
            last_query, _ = path[-1]
            yield from self._declare(parent)
            numbers = self._generators[parent]
            numbers = yield from self._products(self._groups.of_query(parent, last_query), numbers)
            numbers = yield from self._products(self._groups.of_path(path), numbers)
        else:
            root = self._groups.root
            for row_images, query_images in zip(root.rows, root.queries, strict=True):
                yield encode_step("symmetry", row_images, query_images)
            numbers = list(range(len(root)))
            self._symmetry_count = len(root)
        self._generators[path] = numbers
        yield b""

    def _products(self, group: Group, parents: list[int]) -> Generator[bytes, None, list[int]]:
        """Introduce a stabiliser's generators as products of its parent's, and return their numbers."""
        numbers = []
        for word in group.product_words(parents):
            generator, is_inverse = divmod(word[0], 2)
            if len(word) == 1 and not is_inverse:
                numbers.append(generator)
            else:
                yield encode_step("product", word)
                numbers.append(self._symmetry_count)
                self._symmetry_count += 1
        return numbers
