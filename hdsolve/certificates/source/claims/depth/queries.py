"""The lemmas of the claim `depth` where all queries cost the same and all cells are certain.

A query *keeps* a set of rows if it finishes none and gives all one response.
Lemmas count the table's own queries only: under `guess` they are about identifying the row, and leave out a row
that is guessed first.
"""

import struct
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from hdsolve.certificates.source.claims.depth.adversaries import check_haystack, check_specifying
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.sets import distinct_rows, mask_of, members
from hdsolve.certificates.source.shapes import FINISHED, Shape, widest_shape
from hdsolve.certificates.source.steps import Step, StepReader
from hdsolve.certificates.source.symmetries import SYMMETRY_RULES, ClaimState, StatedSymmetry, orbit_of
from hdsolve.certificates.source.values import (
    array,
    integer,
    integers,
)

# For each bit of a byte, the table that translates a byte to that binary digit.
_BINARY_DIGITS = [bytes(b"01"[byte >> bit & 1] for byte in range(256)) for bit in range(8)]
# The cache of pairs of rows takes at most about this many bits. A pair takes one a query, and the overhead.
_PAIR_CACHE_BITS = 2**31
_PAIR_OVERHEAD_BITS = 2000
# The blocks of a set of up to so many rows may be read off its pairs.
_PAIRED_ROWS = 64


class DepthLemma(NamedTuple):
    """No tree finishes a set of rows with fewer than `need` queries.

    The set is stored as its *closure*: all rows that answer the queries in the mask `keeping` as the row `anchor`
    does. More rows need no fewer queries, so a lemma about a set holds for its closure.
    """

    need: int
    anchor: int
    keeping: int


class DepthClaimState(ClaimState):
    """The lemmas so far. What takes a pass over the table is worked out when a rule first asks for it."""

    def __init__(self, game: StatedGame, steps: StepReader, first: int | None) -> None:
        super().__init__(game, steps)
        self.guessed = None if first is None else game.guessed_row(first)
        self.lemmas: list[DepthLemma] = []
        queries = game.table.queries
        self.all_queries = (1 << queries) - 1
        self._planes = cache(self._bit_planes)
        self.keeping_pair = lru_cache(_PAIR_CACHE_BITS // (queries + _PAIR_OVERHEAD_BITS))(self._keeping_pair)

    @cached_property
    def shape(self) -> Shape:
        game = self.game
        if game.certain_cells:
            return widest_shape(game.shapes(), at_least=(0, 0))
        return max(len(game.blocks(query)) for query in range(game.table.queries)), 0

    @cached_property
    def by_row(self) -> list[Sequence[int]]:
        """Each row's responses. Where cells are uncertain no query finishes a row, and each cell stands for itself."""
        if self.game.certain_cells:
            return self.game.responses_by_row()
        return [[entry + 1 for entry in row] for row in zip(*self.game.table.columns, strict=True)]

    def _bit_planes(self, row: int) -> list[int]:
        """For each binary digit of a response, the mask of the queries at which the row's response has it."""
        table = self.game.table
        backwards = self.by_row[row][::-1]  # A mask's binary digits run from the last query to the first.
        if isinstance(backwards, bytes):
            places = [backwards]
        else:
            packed = struct.pack(f"<{table.queries}I", *backwards)
            places = [packed[place::4] for place in range(4)]
        digits = range(min((table.values + len(table.sets)).bit_length(), 8 * len(places)))
        return [int(places[digit // 8].translate(_BINARY_DIGITS[digit % 8]), 2) for digit in digits]

    def _keeping_pair(self, one: int, other: int) -> int:
        """The mask of the queries that keep two rows, or one if they are the same."""
        unfinished = 0  # FINISHED has no digit.
        unlike = 0
        for ours, theirs in zip(self._planes(one), self._planes(other), strict=True):
            unfinished |= ours
            unlike |= ours ^ theirs
        return unfinished & ~unlike

    def keeping(self, anchor: int, rows: list[int]) -> int:
        """The mask of the queries that keep each of the rows together with the anchor."""
        queries = self.all_queries
        for row in rows:
            queries &= self.keeping_pair(anchor, row)
            if not queries:
                break
        return queries

    def read_rows(self, listed: Any) -> list[int]:
        rows = integers(listed, self.game.rows)
        require(self.guessed not in rows, "a lemma holds the row that is guessed first")
        return rows

    def adversary_rows(self, step: Step) -> list[int]:
        well_formed(len(step) > 2, "a lemma has no rows")
        return self.read_rows(distinct_rows(step[2], self.game.rows))


def depth_capacity(game: StatedGame, rows: list[int], depth: int, shape: Shape, removed: int) -> int:
    """The most of these rows, of distinct labels, that a tree of this depth finishes.

    No query may beat the shape on them, and each must have a response that removes at most `removed`. Both then
    hold for every subset. So one more level gives no more than the sum over the first query's blocks, and no more
    than its largest block and the rows outside that.
    """
    labels = {game.labels[row] for row in rows}
    require(len(labels) == len(rows), "a count holds two rows of one label")
    blocks, finished = shape
    capacity = 0 if game.goal.maxima_finish else 1  # One row is identified without a query.
    for _ in range(depth):
        capacity = min(finished + blocks * capacity, removed + capacity, len(rows))
    return capacity


def depth_count(proof: DepthClaimState, step: Step) -> None:
    """["count", need, rows]: the rows are more than any shallower tree finishes, by the table's shape."""
    _, need, rows = array(step, 3)
    need = integer(need, proof.game.rows + 1)
    rows = proof.read_rows(rows)
    require(need > 0 and rows, "a count is empty")
    depth = min(need - 1, len(rows))
    capacity = depth_capacity(proof.game, rows, depth, proof.shape, removed=len(rows))
    require(len(rows) > capacity and len(rows) >= need, "a count has too few rows")
    anchor = rows[0]
    proof.lemmas.append(DepthLemma(need, anchor, proof.keeping(anchor, rows)))


def depth_cases(proof: DepthClaimState, step: Step) -> None:
    """["cases", need, lemmas, rows, symmetries]: every first query *fails* on the rows and the lemmas' sets together.

    A query fails if it leaves a block that needs `need` − 1 more. It does so if it keeps the set of a cited lemma,
    if it is the image of such a query, or if it leaves a block of `rows` that is over capacity.
    """
    _, need, lemma_numbers, rows, symmetry_numbers = array(step, 5)
    need = integer(need, proof.game.rows + 1)
    rows = proof.read_rows(rows)
    cited = [proof.lemmas[number] for number in integers(lemma_numbers, len(proof.lemmas))]
    symmetries = [proof.symmetries[number] for number in integers(symmetry_numbers, len(proof.symmetries))]
    require(need > 1 and (cited or rows), "the cases are empty")

    anchor = rows[0] if rows else cited[0].anchor
    keeping_rows = proof.keeping(anchor, rows)
    keeping_all = keeping_rows
    failing = 0
    for lemma in cited:
        require(lemma.need >= need - 1, "a case cites a lemma that is too weak")
        keeping_all &= lemma.keeping & proof.keeping_pair(anchor, lemma.anchor)
        failing |= lemma.keeping
    proof.lemmas.append(DepthLemma(need, anchor, keeping_all))

    if not proof.steps.next_part_is_mine():
        return
    if symmetries:
        require(rows and keeping_all == keeping_rows, "a case lies outside the symmetric set")
        failing = failing_by_symmetry(proof, failing, set(rows), symmetries)
    if failing != proof.all_queries:
        _require_failing_by_capacity(proof, members(proof.all_queries ^ failing), rows, need)


def failing_by_symmetry(
    proof: DepthClaimState, failing: int, rows: set[int], symmetries: list[StatedSymmetry]
) -> int:
    """The orbits of the failing queries, for a lemma whose set lies in the closure of `rows`.

    A symmetry that keeps `rows` maps that closure to itself, and its hard blocks to hard blocks.
    """
    for symmetry in symmetries:
        require(symmetry.keeps(rows), "a symmetry moves the set of a lemma")
        if proof.guessed is not None:
            require(symmetry.keeps({proof.guessed}), "a symmetry moves the row that is guessed first")
    return mask_of(orbit_of(members(failing), [symmetry.queries for symmetry in symmetries]))


def _require_failing_by_capacity(
    proof: DepthClaimState, queries: list[int], rows: list[int], need: int
) -> None:
    """Each of these queries leaves a block of `rows` that is too large for `need` − 2 more queries."""
    require(rows, "a query has no case")
    if len(rows) <= _PAIRED_ROWS and depth_capacity(proof.game, rows, need - 2, proof.shape, len(rows)) <= 1:
        # Any block of two rows is too large, and masks find those far sooner than counting does.
        unparted = 0
        for one, other in combinations(sorted(rows), 2):
            unparted |= proof.keeping_pair(one, other)
        if unparted == proof.all_queries:
            return
    largest_blocks = []
    most_blocks = 0
    most_finished = 0
    for responses in zip(*(proof.by_row[row] for row in rows), strict=True):
        sizes = Counter(responses)
        most_finished = max(most_finished, sizes.pop(FINISHED, 0))
        most_blocks = max(most_blocks, len(sizes))
        largest_blocks.append(max(sizes.values(), default=0))
    removed = len(rows) - min(largest_blocks)
    capacity = depth_capacity(proof.game, rows, need - 2, (most_blocks, most_finished), removed)
    require(all(largest_blocks[query] > capacity for query in queries), "a query has no case")


def depth_haystack(proof: DepthClaimState, step: Step) -> None:
    """["haystack", need, rows]: no query is sure to remove many of the rows."""
    rows = proof.adversary_rows(step)
    need = check_haystack(proof.game, step, rows)
    proof.lemmas.append(DepthLemma(need, rows[0], proof.keeping(rows[0], rows)))


def depth_specifying(proof: DepthClaimState, step: Step) -> None:
    """["specifying", need, rows, responses, price]: no cheap queries leave a done set, given these responses."""
    rows = proof.adversary_rows(step)
    need = check_specifying(proof.game, proof.steps, step, rows)
    proof.lemmas.append(DepthLemma(need, rows[0], proof.keeping(rows[0], rows)))


DEPTH_RULES: dict[str, Callable[[DepthClaimState, Step], None]] = {
    "count": depth_count,
    "cases": depth_cases,
    "haystack": depth_haystack,
    "specifying": depth_specifying,
    **SYMMETRY_RULES,
}


def depth_conclusion(proof: DepthClaimState, first: int | None) -> int:
    """The depth that every tree reaches, by the last lemma.

    Under `guess` the least depth is that of identifying the row, plus one: the last query on every path is a
    guess, and an earlier guess does not help.
    """
    game = proof.game
    last = proof.lemmas[-1] if proof.lemmas else DepthLemma(need=0, anchor=0, keeping=0)
    if proof.guessed is not None:
        if game.rows == 1:
            return 1
        return last.need + 2  # The first guess, the queries for the other rows, and their guess.
    if game.done(range(game.rows)):
        return 0
    need = last.need
    if first is not None:
        if last.keeping >> first & 1:
            need += 1  # The first query is lost on the lemma's set.
        need = max(need, 1)
    if game.goal.has_guesses:
        return need + 1
    return max(need, 1)
