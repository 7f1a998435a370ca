"""From the search's log of lemmas to the steps of a certificate: only what the bound rests on, in order."""

from collections.abc import Generator, Iterator

import numpy as np

from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import encode_step
from hdsolve.symmetry import Group
from hdsolve.trees.crew import Journal
from hdsolve.trees.depth.groups import Path, PathGroups
from hdsolve.trees.depth.layout import COUNT, LEMMA_HEADER, ORBITS

_BATCH = 4096


def trimmed_proof(log: Journal, lemma: int, groups: PathGroups, budget: Budget) -> Journal | None:
    """The steps that prove a lemma, which comes last; None if the budget ends first."""
    raw = bytearray()
    for chunk in log.chunks():
        raw += chunk
    steps, batch = Journal(), []
    for line in _Writer(np.frombuffer(raw, "<i8").astype(np.int64, copy=False).data, groups).lines(lemma):
        batch.append(line)
        if len(batch) == _BATCH:
            steps.add(b"".join(batch))
            batch.clear()
            if budget.spent():
                return None
    steps.add(b"".join(batch))
    return steps


class _Writer:
    def __init__(self, words: memoryview, groups: PathGroups) -> None:
        self._words, self._groups = words, groups
        self._declared: dict[Path, list[int]] = {}
        self._symmetries = 0

    def lines(self, last: int) -> Iterator[bytes]:
        """Children before parents. Empty lines only give the caller a chance to stop."""
        words, places, at = self._words, {}, 0
        while at < len(words):
            places[words[at]] = at
            at += LEMMA_HEADER + words[at + 3] + words[at + 4] + 2 * words[at + 5]
            if not at & 15:
                yield b""
        numbers: dict[int, int] = {}
        waiting = [last]
        while waiting:
            if waiting[-1] in numbers:
                waiting.pop()
                continue
            at = places[waiting[-1]] + LEMMA_HEADER
            name, kind, need, cited, listed, steps = words[at - LEMMA_HEADER : at]
            children = words[at : at + cited]
            if missing := [child for child in children if child not in numbers]:
                waiting += missing
                continue
            numbers[name], at = len(numbers), at + cited + listed
            rows = words[at - listed : at].tolist()
            if kind == COUNT:
                yield f'["count",{need},{rows}]\n'.replace(" ", "").encode()
                continue
            symmetries: list[int] = []
            if kind == ORBITS:
                path = tuple((words[i], words[i + 1]) for i in range(at, at + 2 * steps, 2))
                yield from self._declare(path)
                symmetries = self._declared[path]
            line = f'["cases",{need},{[numbers[child] for child in children]},{rows},{symmetries}]\n'
            yield line.replace(" ", "").encode()

    def _declare(self, path: Path) -> Iterator[bytes]:
        """The steps that introduce the generators of a path's group."""
        if path in self._declared:
            return
        if path:
            yield from self._declare(path[:-1])
            numbers = self._declared[path[:-1]]
            for group in (self._groups.of_query(path[:-1], path[-1][0]), self._groups.of_path(path)):
                numbers = yield from self._products(group, numbers)
        else:
            root = self._groups.root
            yield from (encode_step("symmetry", *pair) for pair in zip(root.rows, root.queries, strict=True))
            numbers, self._symmetries = list(range(len(root))), len(root)
        self._declared[path] = numbers

    def _products(self, group: Group, parents: list[int]) -> Generator[bytes, None, list[int]]:
        numbers = []
        for word in group.product_words(parents):
            if len(word) == 1 and word[0] % 2 == 0:
                numbers.append(word[0] // 2)
            else:
                yield encode_step("product", word)
                numbers.append(self._symmetries)
                self._symmetries += 1
        return numbers
