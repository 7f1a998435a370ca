"""Finding cheap covers: local search with weights on the pairs (Gao, Yao, Weise and Li's row weighting).

The chosen queries always cost less than the best cover. A step drops the query that is missed least, and adds the
best one for a random unsettled pair. A pair weighs more with every step for which it stays unsettled.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel, record_type
from hdsolve._jit.reference import refer
from hdsolve.covering.layout import NONE, CoverData
from hdsolve.covering.parameters import CoverParameters
from hdsolve.covering.pool import PairPool, lengthened
from hdsolve.model.masks import bit_of, word_of

_NO_TARGET = 2**62
_TABU_STEPS = 2
_RANDOM_MULTIPLIER = 6364136223846793005  # Knuth's linear congruential generator.


class _WalkCounters:
    target: int
    spent: int
    chosen: int  # How many queries are.
    known: int  # How many pairs of the pool have been taken in.
    unsettled: int
    step: int
    random: int
    work: int


class _WalkState(NamedTuple):
    counters: Array  # One _WalkCounters.
    chosen: Array  # A list of queries.
    # By query. For a chosen one, the weight of the pairs that it alone settles; for another, of the unsettled
    # pairs that it would settle.
    losses: Array
    gains: Array
    moved_at: Array  # By query: the step at which it last came or went.
    # By pair.
    weights: Array
    settlers: Array  # How many chosen queries settle it,
    settler_sums: Array  # and their sum, which names the query if there is just one.
    unsettled: Array  # A list of pairs,
    places: Array  # and where each stands in it.


class LocalSearch:
    """It goes on from one call to the next, and takes in the pairs that others have added to the pool."""

    def __init__(self, pool: PairPool, parameters: CoverParameters) -> None:
        queries = len(pool.data.costs)
        self._pool = pool
        self._parameters = parameters
        self._state = _WalkState(
            counters=np.zeros(1, record_type(_WalkCounters)),
            chosen=np.zeros(queries, np.int64),
            losses=np.zeros(queries, np.int64),
            gains=np.zeros(queries, np.int64),
            moved_at=np.full(queries, -_TABU_STEPS - 1, np.int64),
            weights=np.zeros(0, np.int64),
            settlers=np.zeros(0, np.int64),
            settler_sums=np.zeros(0, np.int64),
            unsettled=np.zeros(0, np.int64),
            places=np.zeros(0, np.int64),
        )
        self._counters = self._state.counters[0]

    @property
    def work(self) -> int:
        return int(self._counters["work"])

    @property
    def swaps(self) -> int:
        return int(self._counters["step"])

    def start_from(self, queries: Array) -> None:
        """Forget the weights and choose these queries. Call `advance` with no target next, to complete them."""
        state = self._state
        for array in (state.losses, state.gains, state.settlers, state.settler_sums):
            array[:] = 0
        state.chosen[: len(queries)] = queries
        self._counters["chosen"] = len(queries)
        self._counters["spent"] = self._pool.data.costs[queries].sum()
        self._counters["known"] = 0
        self._counters["unsettled"] = 0

    def advance(self, target: int | None, work: int) -> Array | None:
        """Walk for about so much work. Return a cover that costs less than `target`, if one turns up."""
        state = self._state
        room = self._pool.room
        self._state = state = state._replace(
            weights=lengthened(state.weights, room),
            settlers=lengthened(state.settlers, room),
            settler_sums=lengthened(state.settler_sums, room),
            unsettled=lengthened(state.unsettled, room),
            places=lengthened(state.places, room),
        )
        self._counters["target"] = _NO_TARGET if target is None else target
        self._counters["work"] += self._parameters.call_work // 10
        if not _walk(self._pool.data, state, len(self._pool), self.work + work):
            return None
        chosen = np.sort(state.chosen[: self._counters["chosen"]])
        self._counters["work"] += self._parameters.call_work
        return None if len(self._pool.unsettled(chosen)) else chosen


@lean_kernel
def _walk(whole_data: CoverData, whole_state: _WalkState, pairs: int, until: int) -> bool:
    """Return true once the chosen queries settle the pool below the target. With no target this is greedy."""
    data = refer(whole_data)
    state = refer(whole_state)
    counters: _WalkCounters = state.counters[0]
    while counters.known < pairs:
        _take_in(data, state, counters.known)
        counters.known += 1
    while counters.spent >= counters.target and counters.chosen > 0:
        _drop_least_missed(data, state)
    while counters.unsettled > 0 and counters.work < until:
        counters.step += 1
        if counters.target == _NO_TARGET:
            _add(data, state, _best_newcomer(data, state, int64(NONE)))
            continue
        counters.random = counters.random * _RANDOM_MULTIPLIER + 1
        pair = state.unsettled[((counters.random >> 33) & 0x3FFFFFFF) % counters.unsettled]
        _add(data, state, _best_newcomer(data, state, pair))
        while counters.spent >= counters.target and counters.chosen > 0:
            _drop_least_missed(data, state)
        for waiting in state.unsettled[: counters.unsettled]:
            state.weights[waiting] += 1
            _change_gains(data, state, waiting, int64(1))
    # Greedy keeps every query, since pairs that it has yet to meet may need them.
    while counters.target != _NO_TARGET and counters.unsettled == 0 and _has_needless_query(state):
        _drop_least_missed(data, state)
    return counters.unsettled == 0 and counters.spent < counters.target


@inner_kernel
def _has_needless_query(state: _WalkState) -> bool:
    for query in state.chosen[: state.counters[0].chosen]:
        if state.losses[query] == 0:
            return True
    return False


@inner_kernel
def _take_in(data: CoverData, state: _WalkState, pair: int) -> None:
    state.weights[pair] = 1
    for query in state.chosen[: state.counters[0].chosen]:
        if data.settles[pair, query]:
            state.settlers[pair] += 1
            state.settler_sums[pair] += query
    state.counters[0].work += 2 * state.counters[0].chosen
    if state.settlers[pair] == 0:
        _unsettle(data, state, pair)
    elif state.settlers[pair] == 1:
        state.losses[state.settler_sums[pair]] += 1


@inner_kernel
def _change_gains(data: CoverData, state: _WalkState, pair: int, change: int) -> None:
    gains = state.gains
    settles = data.settles[pair]
    # Masking with 0 or −1 vectorises, where multiplying words does not.
    for query in range(len(gains)):
        gains[query] += change & -int64(settles[query])
    state.counters[0].work += 10 + len(gains) // 3


@inner_kernel
def _unsettle(data: CoverData, state: _WalkState, pair: int) -> None:
    counters: _WalkCounters = state.counters[0]
    state.places[pair] = counters.unsettled
    state.unsettled[counters.unsettled] = pair
    counters.unsettled += 1
    _change_gains(data, state, pair, state.weights[pair])


@inner_kernel
def _settle(data: CoverData, state: _WalkState, pair: int) -> None:
    counters: _WalkCounters = state.counters[0]
    counters.unsettled -= 1
    last = state.unsettled[counters.unsettled]
    state.unsettled[state.places[pair]] = last
    state.places[last] = state.places[pair]
    _change_gains(data, state, pair, -state.weights[pair])


@inner_kernel
def _best_newcomer(data: CoverData, state: _WalkState, pair: int) -> int:
    """The query that gains the most for its cost, among those that settle a pair, if one is given.

    One that has just been dropped comes last, and ties go to the one that has rested longest.
    """
    step = state.counters[0].step
    best = int64(NONE)
    best_worth = -1.0
    for query in range(len(data.costs)):
        if state.gains[query] == 0 or (pair != NONE and not data.settles[pair, query]):
            continue
        worth = state.gains[query] / data.costs[query] if step - state.moved_at[query] > _TABU_STEPS else 0.0
        if worth > best_worth or (worth == best_worth and state.moved_at[query] < state.moved_at[best]):
            best = int64(query)
            best_worth = worth
    state.counters[0].work += 4 * len(data.costs)
    return best


@inner_kernel
def _add(data: CoverData, state: _WalkState, query: int) -> None:
    counters: _WalkCounters = state.counters[0]
    state.chosen[counters.chosen] = query
    counters.chosen += 1
    counters.spent += data.costs[query]
    state.moved_at[query] = counters.step
    word = word_of(query)
    bit = bit_of(query)
    for pair in range(counters.known):
        if data.masks[pair, word] & bit:
            if state.settlers[pair] == 0:
                _settle(data, state, int64(pair))
                state.losses[query] += state.weights[pair]
            elif state.settlers[pair] == 1:
                state.losses[state.settler_sums[pair]] -= state.weights[pair]
            state.settlers[pair] += 1
            state.settler_sums[pair] += query
    counters.work += 6 * counters.known


@inner_kernel
def _drop_least_missed(data: CoverData, state: _WalkState) -> None:
    """Drop the query that loses the least for its cost. The one that has just come goes last."""
    counters: _WalkCounters = state.counters[0]
    place = 0
    least = np.inf
    for at in range(counters.chosen):
        query = state.chosen[at]
        if state.moved_at[query] == counters.step and state.losses[query] > 0:
            continue
        loss = state.losses[query] / data.costs[query]
        if loss < least or (loss == least and state.moved_at[query] < state.moved_at[state.chosen[place]]):
            place = at
            least = loss
    query = state.chosen[place]
    counters.chosen -= 1
    state.chosen[place] = state.chosen[counters.chosen]
    counters.spent -= data.costs[query]
    state.moved_at[query] = counters.step
    state.losses[query] = 0
    word = word_of(query)
    bit = bit_of(query)
    for pair in range(counters.known):
        if data.masks[pair, word] & bit:
            state.settlers[pair] -= 1
            state.settler_sums[pair] -= query
            if state.settlers[pair] == 0:
                _unsettle(data, state, int64(pair))
            elif state.settlers[pair] == 1:
                state.losses[state.settler_sums[pair]] += state.weights[pair]
    counters.work += 6 * counters.known + 4 * counters.chosen
