"""From a bound on the number of queries to one on their cost (Pattipati and Alexandridis).

A path of an optimal tree repeats no query, and has none that leaves the set whole. So a row that is asked h
queries pays at least for the h cheapest of the others. That is convex in h, and so holds for the mean too.
"""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.rules import FINISHED
from hdsolve.trees.average.kernels.layout import AverageData, AverageFrame, AverageState

_QUERY_WORK = 20


@inner_kernel
def list_cheapest(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """List the cheapest queries of use to the set, at most one for each of its rows.

    Where there are guesses, every row pays for its own, so one comes first. Others replace all dearer queries.
    """
    game = data.game
    cheapest = state.cheapest[frame.levels_at : frame.levels_at + frame.size]
    any_guess = len(game.codes)
    count = 0
    if game.rules.has_guesses:
        cheapest[0] = any_guess
        count = 1
    for query in data.queries_by_cost:
        if count == frame.size or (game.rules.has_guesses and game.costs[query] >= game.costs[any_guess]):
            break
        state.counters[0].work += _QUERY_WORK
        if _is_of_use(data, state, frame, int64(query)):
            cheapest[count] = query
            count += 1
    while game.rules.has_guesses and count < frame.size:
        cheapest[count] = any_guess
        count += 1
    frame.cheapest_count = count


@inner_kernel
def _is_of_use(data: AverageData, state: AverageState, frame: AverageFrame, query: int) -> bool:
    column = data.game.codes[query]
    first_code = column[state.rows[frame.rows_at]]
    for at in range(frame.rows_at + 1, frame.rows_at + frame.size):
        if column[state.rows[at]] != first_code:
            return True
    return bool(first_code == FINISHED)


@inner_kernel
def cost_of_queries(
    data: AverageData, state: AverageState, frame: AverageFrame, asked: int, weight: int, queries: int
) -> int:
    """The least cost of a block that `asked` leaves, if it has this weight and Σ weight × queries ≥ `queries`."""
    cost = 0
    for at in range(frame.levels_at, frame.levels_at + frame.cheapest_count):
        if queries == 0:
            break
        query = state.cheapest[at]
        if query != asked or asked >= len(data.game.codes):
            paying = min(weight, queries)
            cost += paying * data.game.costs[query]
            queries -= paying
    return cost
