"""A look at every query on one set of rows: whether it is of use, and its gain in floats, which only shortlist.

`gains.py` defines the gains, and computes them exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import count_bits, lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel, record_type
from hdsolve.model.partition import NOT_GUESSED, code_of, set_mask
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED, Game
from hdsolve.trees.greedy.growing import FEW_ROWS, OpenSet, is_certain_on

_EXPECTED = 0
_PARTS = 1
_ENTROPY = 2
_RULE_NUMBERS = {"expected": _EXPECTED, "parts": _PARTS, "entropy": _ENTROPY}
# The weights sum to 1. A gain comes from four sums of w·ln w or of products, each at most 19 in size, with at most
# one term for each response of each row. So rounding moves it by less than a third of this for each such term.
_ERROR_A_TERM = 2.0**-44
_MOST_PATTERNS = 64


class QuerySurvey:
    """What one query does to the set."""

    gain: float
    finished: int
    may_remove: int  # 1 if some response removes a row.
    must_remove: int  # 1 if every response does.


class _BlockTally:
    size: int
    weight: float  # Of its rows.
    chance: float  # Of its response: the sum of its rows' shares.


class _SurveyState(NamedTuple):
    game: Game
    by_row: Array
    cells: Array  # The code of each row of the set, for the query in hand.
    tallies: Array  # A _BlockTally by code. It is all 0 between queries.
    met: Array  # The codes whose tally is not 0.
    numbers: Array  # By code, for `_write_pattern`. It is all 0 between queries.
    patterns: Array


class Surveyor:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        codes = max(int(problem.responses.max()), NOT_GUESSED) + 1
        self._survey_type = record_type(QuerySurvey)
        self._state = _SurveyState(
            game=problem.game,
            by_row=problem.by_row,
            cells=np.empty(problem.rows, np.int64),
            tallies=np.zeros(codes, record_type(_BlockTally)),
            met=np.empty(codes, np.int64),
            numbers=np.zeros(codes, np.int64),
            patterns=np.empty((_MOST_PATTERNS + 1, problem.rows + 2), np.int64),
        )

    def survey(self, open_set: OpenSet, queries: Array, rule: str) -> Array:
        """A QuerySurvey for each of `queries`. One that was asked before would bring the same answer."""
        rows = open_set.rows
        weights = (open_set.weights / (open_set.weights.sum() or 1)).astype(np.float64)
        if self._problem.rules.shared_labels:
            by_label = self._problem.labels[rows].argsort(kind="stable")
            rows = rows[by_label]
            weights = weights[by_label]
        surveys = np.empty(len(queries), self._survey_type)
        _survey(self._state, _RULE_NUMBERS[rule], queries, rows, weights, surveys)
        if open_set.asked:
            is_asked = np.zeros(self._problem.queries_and_guesses, bool)
            is_asked[list(open_set.asked)] = True
            surveys["may_remove"][is_asked[queries]] = 0
            surveys["must_remove"][is_asked[queries]] = 0
        return surveys

    def error(self, open_set: OpenSet) -> float:
        """A bound on the error of each gain in a survey of this set."""
        return _ERROR_A_TERM * (len(open_set.rows) * self._problem.widest_cell + 16)

    def without_repeats(self, open_set: OpenSet, queries: Array) -> Array:
        """`queries` without most of those that cost as much as an earlier one, and split the set as it does."""
        rules = self._problem.rules
        weights = open_set.weights
        rows_alike = rules.certain_cells and not rules.shared_labels and bool((weights == weights[0]).all())
        queries = queries.copy()
        return queries[: _drop_repeats(self._state, queries, open_set.rows, rows_alike)]


@lean_kernel
def _survey(
    state: _SurveyState, rule: int, queries: Array, rows: Array, weights: Array, surveys: Array
) -> None:
    """Rows of one label stand together."""
    game = state.game
    size = len(rows)
    for place in range(len(queries)):
        query = queries[place]
        _read_cells(state, query, rows)
        blocks = _tally(state, query, weights, int64(0), size)
        whole_blocks = 0
        for code in state.met[:blocks]:
            if code != FINISHED and state.tallies[code].size == size:
                whole_blocks += 1
        survey: QuerySurvey = surveys[place]
        survey.finished = state.tallies[FINISHED].size
        survey.may_remove = whole_blocks < blocks
        survey.must_remove = whole_blocks == 0
        survey.gain = _take_gain(state, rule, blocks)
        if rule == _PARTS:
            survey.gain = blocks - 1 if whole_blocks == 0 else 0
        elif survey.may_remove and (game.rules.shared_labels or not is_certain_on(game, query, rows)):
            survey.gain -= _gain_within_labels(state, rule, query, rows, weights)


@inner_kernel
def _read_cells(state: _SurveyState, query: int, rows: Array) -> None:
    if query < len(state.game.codes) and len(rows) <= FEW_ROWS:
        for i in range(len(rows)):
            state.cells[i] = state.by_row[rows[i], query]
    else:
        for i in range(len(rows)):
            state.cells[i] = code_of(state.game, query, rows[i])


@inner_kernel
def _gain_within_labels(state: _SurveyState, rule: int, query: int, rows: Array, weights: Array) -> float:
    labels = state.game.labels
    gain = 0.0
    start = int64(0)
    for stop in range(1, len(rows) + 1):
        if stop == len(rows) or labels[rows[stop]] != labels[rows[start]]:
            gain += _take_gain(state, rule, _tally(state, query, weights, start, stop))
            start = stop
    return gain


@inner_kernel
def _tally(state: _SurveyState, query: int, weights: Array, start: int, stop: int) -> int:
    """Put the rows of `cells[start:stop]` in their blocks, and return the number of blocks."""
    game = state.game
    last_code = game.responses[query] if query < len(game.codes) else NOT_GUESSED
    blocks = int64(0)
    for i in range(start, stop):
        code = state.cells[i]
        if code <= last_code:
            blocks = _add(state, blocks, code, weights[i], weights[i])
            continue
        mask = set_mask(game, query, code)
        share = weights[i] / count_bits(mask)
        while mask:
            blocks = _add(state, blocks, lowest_bit(mask) + 1, weights[i], share)
            mask &= mask - np.uint64(1)
    return blocks


@inner_kernel
def _add(state: _SurveyState, blocks: int, code: int, weight: float, share: float) -> int:
    tally: _BlockTally = state.tallies[code]
    if tally.size == 0:
        state.met[blocks] = code
        blocks += 1
    tally.size += 1
    tally.weight += weight
    tally.chance += share
    return blocks


@inner_kernel
def _take_gain(state: _SurveyState, rule: int, blocks: int) -> float:
    """The gain of the tallied rows, as if each had its own label and certain cells. The tallies are cleared."""
    total = 0.0
    left = 0.0
    for code in state.met[:blocks]:
        tally: _BlockTally = state.tallies[code]
        total += tally.chance
        if rule != _ENTROPY:
            left += tally.chance * tally.weight
        elif blocks > 1 and tally.chance > 0:
            left += tally.chance * math.log(tally.chance)
        tally.size = 0
        tally.weight = 0.0
        tally.chance = 0.0
    if blocks == 1 or total == 0:
        return 0.0
    return total * (math.log(total) if rule == _ENTROPY else total) - left


@lean_kernel
def _drop_repeats(state: _SurveyState, queries: Array, rows: Array, rows_alike: bool) -> int:
    """Move the queries whose pattern is new to the front, in order, and return their number."""
    length = len(rows) + 2
    kept = 0
    for query in queries:
        known = min(kept, _MOST_PATTERNS)
        pattern = state.patterns[known, :length]
        _write_pattern(state, query, rows, rows_alike, pattern)
        earlier = 0
        while earlier < known and not _is_same(pattern, state.patterns[earlier]):
            earlier += 1
        if earlier == known:
            queries[kept] = query
            kept += 1
    return kept


@inner_kernel
def _write_pattern(state: _SurveyState, query: int, rows: Array, rows_alike: bool, pattern: Array) -> None:
    """Numbers that determine a query's cost and gain: each row's block or, if rows are alike, each block's size."""
    game = state.game
    is_certain = is_certain_on(game, query, rows)
    pattern[0] = game.costs[query]
    pattern[1] = is_certain
    body = pattern[2:]
    _read_cells(state, query, rows)
    cells = state.cells[: len(rows)]
    if not is_certain:
        for i, code in enumerate(cells):
            is_set = code > game.responses[query]
            body[i] = int64(set_mask(game, query, code)) if is_set else 1 << (code - 1)
        return
    # Blocks are numbered from 1 as they are met, so that the codes themselves do not matter.
    blocks = 0
    for i, code in enumerate(cells):
        if state.numbers[code] == 0:
            blocks += 1
            state.numbers[code] = blocks
        if rows_alike:
            body[i] = 0
            body[state.numbers[code] - 1] += 1
        else:
            body[i] = state.numbers[code]
    for code in cells:
        state.numbers[code] = 0


@inner_kernel
def _is_same(pattern: Array, other: Array) -> bool:
    same = 0
    while same < len(pattern) and pattern[same] == other[same]:
        same += 1
    return same == len(pattern)
