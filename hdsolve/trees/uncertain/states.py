"""States as Python sees them, and the problem as the kernels see it."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.trees.uncertain.kernels.layout import NONE, UNCAPPED, WORD_BITS, UncertainData
from hdsolve.trees.uncertain.parameters import UncertainParameters
from hdsolve.trees.uncertain.tolls import RowTolls, TollFinder, toll_arrays

_FORKED_SHARE = 4  # Looking for a fork takes about so many times as long as finding plain tolls.


class ChanceNode(NamedTuple):
    """A state. Each row gets here with chance 1 / `ways`, the product of its cells' sizes at `asked`."""

    rows: Array  # Ascending.
    ways: Array  # Python's integers.
    asked: tuple[int, ...]  # Ascending, and only those that are uncertain on one of the rows.
    depth: int

    @property
    def key(self) -> tuple[bytes, tuple[int, ...], int]:
        return self.rows.tobytes(), self.asked, self.depth


def bit_words(flags: Array) -> Array:
    """Flags along the last axis as the bits of int64 words."""
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = np.zeros((*flags.shape[:-1], 8 * word_count(flags.shape[-1])), np.uint8)
    words[..., : packed.shape[-1]] = packed
    return words.view("<i8")


def word_count(bits: int) -> int:
    return -(-bits // WORD_BITS)


class WeighedProblem:
    """A problem under a prior, whose weights the kernels see multiplied by `factor` and rounded down.

    Attributes:
        root: the state in which nothing has been asked.
        grouped_rows: rows of which any two have the same label, or never end in the same leaf.
        tolls: by row, what it must pay to be rid of its contenders. They are left out where they say little.
    """

    def __init__(
        self,
        problem: Problem,
        weights: Sequence[int],
        max_depth: int | None,
        parameters: UncertainParameters,
        keeps_proof: bool,
    ) -> None:
        self.problem = problem
        everyone = np.arange(problem.rows)
        sizes = np.array([problem.cell_sizes(query, everyone) for query in range(problem.queries)], np.uint8)
        # No path costs more than all queries do, and Huffman's code is no deeper than there are rows.
        longest_path = max(sum(problem.costs.tolist()), problem.rows)
        room = Fraction(parameters.most_cost, sum(weights) * longest_path)
        self.factor = _weight_factor(room, math.lcm(*np.unique(sizes).tolist()))
        self.weights = np.array(weights, object)
        self._base_weights = self.weights * self.factor.numerator // self.factor.denominator
        heaviest_first = np.argsort(-self._base_weights.astype(np.int64), kind="stable")
        partable = _partable_rows(problem, heaviest_first, parameters.most_grouped_rows)
        self.grouped_rows = partable if parameters.huffman else partable[:0]
        self.tolls = self._find_tolls(sizes, heaviest_first, parameters.suited_to(problem.rules))
        groups = np.full(problem.rows, NONE, np.int64)
        groups[self.grouped_rows] = problem.labels[self.grouped_rows]
        self.data = UncertainData(
            game=problem.game,
            sizes=sizes,
            uncertain_queries=bit_words(sizes.T > 1),
            by_cost=np.argsort(problem.costs[: problem.queries], kind="stable"),
            groups=groups,
            tolls=toll_arrays(problem.rows, self.tolls),
            row_words=word_count(problem.rows),
            infinity=math.floor(self.factor * sum(weights) * longest_path) + 1,
            equal_splits=parameters.equal_splits,
            shares=parameters.shares,
            heavy_rows=parameters.heavy_rows,
            keeps_proof=keeps_proof,
        )
        depth = UNCAPPED if max_depth is None or max_depth >= problem.queries_and_guesses else max_depth
        self.root = ChanceNode(everyone, np.ones(problem.rows, object), (), depth)

    def _find_tolls(
        self, sizes: Array, heaviest_first: Array, parameters: UncertainParameters
    ) -> dict[int, RowTolls]:
        candidates = heaviest_first[: parameters.most_grouped_rows]
        if not parameters.tolls or not len(candidates):
            return {}
        finder = TollFinder(self.problem, sizes, candidates)
        most_paying = parameters.most_toll_cells // (len(candidates) * self.problem.queries)
        tolls = {row: finder.plain(row) for row in candidates[:most_paying].tolist()}
        if not self._outdo_counting(tolls):
            return {}
        if parameters.forks:
            for row in candidates[: most_paying // _FORKED_SHARE].tolist():
                tolls[row] = finder.forked(row, tolls[row])
        return tolls

    def _outdo_counting(self, tolls: dict[int, RowTolls]) -> bool:
        """Whether the mean toll is above what the labels' entropy costs in the cheapest queries. This only guides."""
        problem = self.problem
        masses = self._base_weights.astype(float) + 1
        chances = masses / masses.sum()
        by_label = np.bincount(problem.labels, chances)
        queries = -(by_label @ np.log(by_label)) / math.log(max(2, problem.responses.max()))
        counted = np.sort(problem.costs) @ np.clip(queries - np.arange(problem.queries), 0, 1)
        return bool(sum(chances[row] * own.mean for row, own in tolls.items()) > counted)

    def rounded_weights(self, node: ChanceNode) -> Array:
        rounded: Array = (self._base_weights[node.rows] // node.ways).astype(np.int64)
        return rounded

    def exact_weight(self, node: ChanceNode) -> Fraction:
        """The weight of all the node's rows, times `factor`."""
        common = math.lcm(*node.ways)
        return Fraction((self.weights[node.rows] * (common // node.ways)).sum(), common) * self.factor

    def children(self, node: ChanceNode, query: int) -> list[ChanceNode]:
        """The states that a query leads to and that are not done, in the order of a plan."""
        problem = self.problem
        ways = node.ways * problem.cell_sizes(query, node.rows).astype(object)
        asked = np.array(node.asked if problem.is_guess(query) else sorted({*node.asked, query}), np.int64)
        depth = UNCAPPED if node.depth == UNCAPPED else node.depth - 1
        children = []
        for block in problem.split(query, node.rows):
            if not problem.is_done(block):
                still_matters = (self.data.sizes[asked[:, None], block] > 1).any(axis=1)
                block_ways = ways[node.rows.searchsorted(block)]
                children.append(ChanceNode(block, block_ways, tuple(asked[still_matters].tolist()), depth))
        return children


def _weight_factor(room: Fraction, common_size: int) -> Fraction:
    """A factor of at most `room`, by which weights can be divided among responses as often as may be without loss."""
    if room < 1:
        return Fraction(1, math.ceil(1 / room))
    power = 1
    while common_size > 1 and power * common_size <= room:
        power *= common_size
    return Fraction(power * (room // power))


def _partable_rows(problem: Problem, heaviest_first: Array, most: int) -> Array:
    """Greedily, rows of which any two with different labels have disjoint cells at some query."""
    if problem.rules.has_guesses:
        return np.arange(problem.rows)
    candidates = heaviest_first[:most]
    # For each candidate, the bits of those from which it is parted or need not be.
    labels = problem.labels[candidates]
    agrees = bit_words(labels[:, None] == labels)
    place_of_row = np.zeros(problem.rows, np.int64)
    place_of_row[candidates] = np.arange(len(candidates))
    for query in range(problem.queries):
        meets = np.zeros_like(agrees)
        for block in problem.split(query, candidates):
            is_member = np.zeros(len(candidates), bool)
            is_member[place_of_row[block]] = True
            meets[is_member] |= bit_words(is_member)
        agrees |= ~meets
        if (agrees == -1).all():
            break
    is_kept = np.ones(len(candidates), bool)
    for place in range(len(candidates)):
        if is_kept[place]:
            is_kept &= (
                np.unpackbits(agrees[place].view(np.uint8), count=len(candidates), bitorder="little") == 1
            )
    return np.sort(candidates[is_kept])
