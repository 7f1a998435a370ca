"""From a problem and its weights to the arrays that the average search reads."""

from collections.abc import Sequence

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve._jit.simd import LANES, aligned_zeros
from hdsolve.model.masks import WORD_BITS
from hdsolve.model.problem import Problem
from hdsolve.model.rules import Game
from hdsolve.trees.average.kernels.layout import AverageData
from hdsolve.trees.average.kernels.transposing import fill_finishers, fill_padded_codes
from hdsolve.trees.average.parameters import AverageParameters

# With more finishing queries a row, on average, trying them first saves nothing.
_FEW_FINISHERS = 2


def new_data(problem: Problem, parameters: AverageParameters) -> AverageData:
    """The data for the uniform prior, with no symmetry and no witness."""
    parameters = parameters.suited_to(problem.rules)
    stride = -(-problem.queries // LANES) * LANES
    padded_codes = aligned_zeros(problem.rows * stride, problem.codes.dtype)
    finisher_counts = np.zeros(problem.rows, np.int64)
    fill_padded_codes(problem.codes, padded_codes, stride, finisher_counts)
    uses_finishers = parameters.finishers and int(finisher_counts.sum()) <= _FEW_FINISHERS * problem.rows
    if not uses_finishers:
        # Plans still need one finisher of each row.
        finisher_counts = np.minimum(finisher_counts, 1)
    finisher_start = np.concatenate(([0], np.cumsum(finisher_counts)))
    finishers = np.empty(finisher_start[-1], np.int32)
    fill_finishers(padded_codes, stride, finisher_start, finishers)
    branching = max(1, int(problem.responses.max()))
    suits_huffman = branching <= parameters.most_huffman_blocks or not _is_only_counted(problem.game)
    if problem.rules.unit_cost and problem.label_count <= 2:
        # Huffman's code for two labels is one query, and forming the blocks of a tall table takes long.
        suits_huffman = False
    uses_lookahead = parameters.lookahead and branching <= min(parameters.most_huffman_blocks, WORD_BITS)
    response_bits, query_by_bit = _response_bits(problem, problem.queries if uses_lookahead else 0, branching)
    return AverageData(
        game=problem.game,
        uses_cache=parameters.cache,
        uses_simd=parameters.simd,
        uses_size_scan=parameters.simd and parameters.size_scan,
        uses_early_exit=parameters.early_exit,
        uses_one_ply=parameters.one_ply,
        uses_finishers=uses_finishers,
        uses_shares=parameters.shares,
        uses_thin_guesses=parameters.thin_guesses,
        uses_huffman=parameters.huffman and suits_huffman,
        uses_equal_splits=parameters.equal_splits,
        uses_lookahead=uses_lookahead,
        least_spine_rows=parameters.least_spine_labels,
        branching=branching,
        finishing=max(1, int(problem.finished_counts.max())),
        infinity=_infinity(problem.game, problem.rows),
        padded_codes=padded_codes,
        stride=stride,
        weights=np.ones(problem.rows, np.int64),
        queries_by_cost=np.argsort(problem.costs[: problem.queries], kind="stable").astype(np.int32),
        salts=np.random.default_rng(0).integers(2**63, size=problem.rows),
        finisher_start=finisher_start,
        finishers=finishers,
        row_images=np.empty((0, problem.rows), np.int32),
        query_images=np.empty((0, problem.queries), np.int32),
        first_symmetry=0,
        witness=np.zeros(problem.rows, np.int64),
        response_bits=response_bits,
        query_by_bit=query_by_bit,
    )


def _response_bits(problem: Problem, queries: int, branching: int) -> tuple[Array, Array]:
    """For the lookahead, `branching` bits for each of the first `queries`. No query lies across two words."""
    per_word = max(1, WORD_BITS // branching)
    words = -(-queries // per_word)
    bits = np.zeros((words, problem.rows), np.uint64)
    for query in range(queries):
        word, place = divmod(query, per_word)
        bits[word] |= np.uint64(1 << (place * branching)) << (problem.codes[query] - 1).astype(np.uint64)
    query_by_bit = per_word * np.arange(words)[:, None] + np.arange(WORD_BITS) // branching
    return bits, query_by_bit.astype(np.int32)


def weight_scale(problem: Problem, weights: Sequence[int], parameters: AverageParameters) -> int:
    """What weights must be divided by for every cost to fit a machine word."""
    return sum(weights) * _dearest_path(problem.game) // parameters.most_cost + 1


def with_weights(data: AverageData, weights: Sequence[int], scale: int) -> AverageData:
    """The data for other weights, which are divided by `scale` and rounded down."""
    rounded = [weight // scale for weight in weights]
    # For rows of equal weight, Huffman's code is the tree that counting has in mind.
    counting_suffices = _is_only_counted(data.game) and min(rounded) == max(rounded)
    return data._replace(
        weights=np.array(rounded, np.int64),
        infinity=_infinity(data.game, sum(rounded)),
        uses_huffman=data.uses_huffman and not counting_suffices,
    )


def _is_only_counted(game: Game) -> bool:
    """Whether all queries cost the same and all rows must be told apart, as the bounds by counting assume."""
    return game.rules.unit_cost and not game.rules.shared_labels


def _infinity(game: Game, total_weight: int) -> int:
    return total_weight * _dearest_path(game) + 1


def _dearest_path(game: Game) -> int:
    """Only a given first query can be useless, so no row is asked more than `rows + 1` queries."""
    rows = len(game.labels)
    return (rows + 1) * int(game.costs.max())
