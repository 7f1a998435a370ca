"""The lemmas and symmetries so far, in arrays. The reference's rules use the lemmas as they would their list."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, record_type
from hdsolve.certificates import checker
from hdsolve.certificates.quick.batches import NULL
from hdsolve.certificates.quick.depth.arrays import (
    NUMBER_LIMIT,
    DepthGameArrays,
    allowed_words,
    mask_from,
    words_of,
)
from hdsolve.certificates.quick.reader import UnconfirmedError

Lemma = checker.DepthLemma | checker.WorstCostLemma


class DepthLemmaHead:
    need: int
    depth: int  # NULL if it holds at every depth.
    anchor: int


class DepthFacts(NamedTuple):
    """The lemmas and symmetries by number. The arrays have room to spare."""

    lemmas: Array  # Of DepthLemmaHead.
    alike: Array  # (lemmas, words): the queries that finish no row, and give all the anchor's cell.
    allowed: Array  # (lemmas, responses, words): what all rows of the set allow.
    symmetries: int
    row_images: Array
    query_images: Array


class DepthStore:
    """It takes the place of the proof's list of lemmas. The reference sees the first `count` of them."""

    def __init__(self, proof: checker.DepthClaimState, game: DepthGameArrays) -> None:
        self._proof = proof
        self._queries = game.queries
        self.count = 0
        self.facts = DepthFacts(
            lemmas=np.zeros(0, record_type(DepthLemmaHead)),
            alike=np.zeros((0, len(game.all_queries)), np.uint64),
            allowed=np.zeros((0, *game.allowed.shape[1:]), np.uint64),
            symmetries=0,
            row_images=np.zeros((0, game.rows), np.int32),
            query_images=np.zeros((0, game.queries), np.int32),
        )
        name = "cost_lemmas" if isinstance(proof, checker.WorstCostState) else "lemmas"
        for lemma in getattr(proof, name):
            self.append(lemma)
        setattr(proof, name, self)

    def make_room(self, more: int) -> None:
        facts = self.facts
        self.facts = facts._replace(
            lemmas=_with_room(facts.lemmas, self.count + more),
            alike=_with_room(facts.alike, self.count + more),
            allowed=_with_room(facts.allowed, self.count + more),
        )

    def copy_new_symmetries(self) -> None:
        symmetries = self._proof.symmetries
        row_images = _with_room(self.facts.row_images, len(symmetries))
        query_images = _with_room(self.facts.query_images, len(symmetries))
        for number in range(self.facts.symmetries, len(symmetries)):
            row_images[number] = symmetries[number].rows
            query_images[number] = symmetries[number].queries
        self.facts = self.facts._replace(
            symmetries=len(symmetries), row_images=row_images, query_images=query_images
        )

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, number: int) -> Lemma:
        number = range(self.count)[number]
        need, depth, anchor = self.facts.lemmas[number].item()
        alike = mask_from(self.facts.alike[number])
        if not isinstance(self._proof, checker.WorstCostState):
            return checker.DepthLemma(need, anchor, alike)
        allowed = 0
        for place, words in enumerate(self.facts.allowed[number]):
            allowed |= mask_from(words) << (place * self._queries)
        blocks = checker.CommonBlocks(anchor, alike, allowed)
        return checker.WorstCostLemma(need, None if depth == NULL else depth, blocks)

    def append(self, lemma: Lemma) -> None:
        if isinstance(lemma, checker.DepthLemma):
            lemma = checker.WorstCostLemma(
                lemma.need, None, checker.CommonBlocks(lemma.anchor, lemma.keeping, 0)
            )
        depth = NULL if lemma.depth is None else lemma.depth
        if max(lemma.need, depth) >= NUMBER_LIMIT:
            raise UnconfirmedError
        self.make_room(1)
        facts = self.facts
        _, responses, words = facts.allowed.shape
        facts.lemmas[self.count] = (lemma.need, depth, lemma.blocks.anchor)
        facts.alike[self.count] = words_of(lemma.blocks.alike, words)
        facts.allowed[self.count] = allowed_words(lemma.blocks.allowed, self._queries, responses)
        self.count += 1


def _with_room(array: Array, length: int) -> Array:
    if length <= len(array):
        return array
    longer = np.zeros((2 * length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
