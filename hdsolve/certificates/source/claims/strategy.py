"""The claim `strategy`: the cost of one strategy, and a lower bound on all that needs no search.

docs/certificates/strategy.md defines it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any, NamedTuple

from hdsolve.certificates.source.claims.depth.adversaries import haystack_need
from hdsolve.certificates.source.claims.hd.claim import removal_rate
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import StatedGame, new_game, split
from hdsolve.certificates.source.plans import play
from hdsolve.certificates.source.sets import distinct_rows, mask_of, members
from hdsolve.certificates.source.shapes import Shape, huffman_queries, widest_shape
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, integer, integers, rational, record


class StrategyBounds(NamedTuple):
    """A lower bound for each objective, in the game's units."""

    depth: Fraction = Fraction(0)
    average: Fraction = Fraction(0)
    randomized: Fraction = Fraction(0)


def check_strategy(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """A witness or counting proves the lower bound, and playing the strategy proves the upper bound."""
    names = ["goal", "eps", "objective", "weights", "lower", "upper"]
    if table.version > 1 and type(fields) is dict and fields.get("greedy") is True:
        names.append("greedy")
    side = "upper"
    if table.version > 1 and type(fields) is dict and fields.get("side") == "lower":
        names.append("side")
        side = "lower"
    goal, eps, objective, prior, lower, upper, *_ = record(fields, *names)
    well_formed(side == "upper" or rational(eps) > 0, "a side needs eps above 0")
    game = new_game(table, goal, rational(eps), side)
    well_formed(not (game.window and table.is_priced), "costs do not go with eps")
    objectives = ["depth"] if game.window else list(StrategyBounds._fields)
    well_formed(objective in objectives, f"{objective!r:.40} is not an objective here")
    well_formed(prior is None or objective == "average", "weights go with the average only")
    weights = [1] * game.rows if prior is None else integers(prior, length=game.rows)
    well_formed(any(weights), "the weights are all 0")

    (listed,) = steps.expect("witness", 1)
    rows = distinct_rows(listed, game.rows)
    if game.goal.stops_at_one_label and not game.certain_cells:
        strategy_parted(game, rows)
        bounds = [strategy_counting(game, weights, rows)]
    else:
        bounds = [strategy_witness(game, rows), strategy_counting(game, weights, range(game.rows))]
    proved = max(getattr(each, objective) for each in bounds) * game.cost_unit
    require(rational(lower) <= proved, f"the lower bound proved is only {proved}")

    if game.window:
        cost = Fraction(strategy_ask(game, steps))
    else:
        (plan,) = steps.expect("plan", 1)
        cost = strategy_plan(game, plan, objective, weights) * game.cost_unit
    require(cost <= rational(upper), f"the strategy costs {cost}")
    steps.expect("qed", 0)


def strategy_witness(game: StatedGame, rows: list[int]) -> StrategyBounds:
    """["witness", rows]: a set S, which may be empty. Let h = |S| / k(S).

    Some response to each query removes at most k(S) of its rows. So some row takes ⌈h⌉ queries, and a uniformly
    random row of S outlasts t queries with probability at least 1 − t/h. Under costs k(S) is the most rows for
    each unit. The second bound needs equal costs, and responses that the row alone decides. Under `identify` one
    row may stay, and only the depth is bounded.
    """
    if not rows:
        return StrategyBounds()
    if game.goal.stops_at_one_label:
        require(
            game.table.version > 1, "in format version 1, a witness bounds nothing under the goal identify"
        )
        return StrategyBounds(depth=Fraction(haystack_need(game, rows)))
    ratio = Fraction(len(rows), game.removal(rows) if game.unit_cost else removal_rate(game, rows))
    depth = math.ceil(ratio)
    if not (game.unit_cost and game.certain_cells):
        return StrategyBounds(depth=Fraction(depth))
    expectation = sum(1 - asked / ratio for asked in range(depth))
    return StrategyBounds(depth=Fraction(depth), randomized=Fraction(expectation))


def strategy_parted(game: StatedGame, rows: list[int]) -> None:
    """["witness", rows], under `identify` with uncertain cells: rows that share a leaf only if they share a label.

    A leaf of several labels has a common response to every query. So it is enough that, for any two of these
    rows with different labels, some query has no block that holds both.
    """
    unparted = dict.fromkeys(rows, mask_of(rows))
    for query in range(game.table.queries):
        together = dict.fromkeys(rows, 0)
        for block in game.split(query, rows).values():
            mask = mask_of(block)
            for row in block:
                together[row] |= mask
        for row in rows:
            unparted[row] &= together[row]
    of_label: Counter[object] = Counter()
    for row in rows:
        of_label[game.labels[row]] |= 1 << row
    for row in rows:
        others = unparted[row] & ~of_label[game.labels[row]]
        require(not others, "no query parts two rows of the witness that differ in label")


def strategy_counting(game: StatedGame, weights: list[int], rows: Sequence[int]) -> StrategyBounds:
    """Bounds from the widest split of any query. A random strategy's worst row is no better than its mean row.

    They hold whichever response each uncertain cell takes, and so on average too. Under `identify`, the
    queries of `rows` alone are counted.
    """
    if game.certain_cells:
        shape = widest_shape(game.shapes())
    else:
        shape = widest_shape((len(game.blocks(query)), 0) for query in range(game.table.queries))
    if game.goal.stops_at_one_label:
        by_label: Counter[object] = Counter()
        for row in rows:
            by_label[game.labels[row]] += weights[row]
        depth, total = _count_by_prefix_code(list(by_label.values()), shape)
    else:
        depth, total = _count_by_levels(weights, shape)
    mean = _least_path_cost(game, Fraction(total, sum(weights)))
    return StrategyBounds(depth=_least_path_cost(game, Fraction(depth)), average=mean, randomized=mean)


def _least_path_cost(game: StatedGame, length: Fraction) -> Fraction:
    """The least cost of so many different queries. Under `guess`, every path has a guess among them.

    No tree gains by asking a query twice on one path. The cost is linear between whole lengths, and convex over
    the lengths that a path can have, so by Jensen's inequality a mean length bounds the mean cost.
    """
    costs = list(game.costs)
    ending = [costs.pop()] if game.goal.has_guesses else []
    cost = Fraction(0)
    for asked, step in enumerate([*ending, *sorted(costs)][: math.ceil(length)]):
        cost += step * min(length - asked, Fraction(1))
    return cost


def _count_by_levels(weights: list[int], shape: Shape) -> tuple[int, int]:
    """The least depth and weighted total of a tree that finishes its rows.

    With b blocks a query, level d has at most b^(d − 1) queries. The heaviest rows are best finished first.
    """
    blocks, finished_on_level = shape
    waiting = sorted(weights)
    depth = 0
    total = 0
    while waiting:
        depth += 1
        total += depth * sum(waiting[-finished_on_level:])
        del waiting[-finished_on_level:]
        finished_on_level *= blocks
    return depth, total


def _count_by_prefix_code(label_weights: list[int], shape: Shape) -> tuple[int, int]:
    """The least depth and weighted total of a tree that tells labels apart.

    The shallowest leaf of each label gives the labels a prefix code, which is no better than Huffman's.
    """
    blocks, _ = shape
    arity = max(blocks, 2)
    depth = 0
    while arity**depth < len(label_weights):
        depth += 1

    if depth == 0:
        return 0, 0
    return depth, huffman_queries(tuple(sorted(label_weights)), arity)


def strategy_plan(game: StatedGame, plan: Any, objective: str, weights: list[int]) -> Fraction:
    """["plan", queries]: the cost of a tree, in units. One tree's randomized cost is its worst row's mean."""
    played = play(game, plan)
    if objective == "average":
        return Fraction(sum(map(mul, weights, played.mean_costs)), sum(weights))
    if objective == "randomized":
        return Fraction(max(played.mean_costs))
    return Fraction(played.worst_cost)


def strategy_ask(game: StatedGame, steps: StepReader) -> int:
    """["ask", node, query, children] for each node: the most queries asked, whatever numbers are answered.

    The survivors of any answer lie in the window that starts at their least entry, and each window has a child.
    A child waits with all the rows that are sent to it, below its deepest sender.
    """
    waiting = {0: (game.all_rows, 0)}  # For a node, the mask of its rows and the queries asked before it.
    worst = 0
    while waiting:
        node, query, children = steps.expect("ask", 3)
        require(integer(node) in waiting, f"nothing leads to node {node}")
        mask, asked = waiting.pop(node)
        asked += 1
        worst = max(worst, asked)
        windows = _windows(game, members(mask), integer(query, game.queries))
        require(len(array(children)) == len(windows), "a node needs one child for each surviving entry")
        for child, window in zip(children, windows, strict=True):
            if child is None:  # Asking a maximum of each row in turn finishes them all.
                worst = max(worst, asked + window.bit_count())
            else:
                sent_before, asked_before = waiting.get(integer(child), (0, 0))
                waiting[child] = (sent_before | window, max(asked_before, asked))
    return worst


def _windows(game: StatedGame, rows: list[int], query: int) -> list[int]:
    """For each surviving entry of these rows, ascending, the mask of those in the window that starts there."""
    by_response = split(rows, game.responses(query, rows))
    responses = sorted(by_response)
    exact = [mask_of(by_response[response]) for response in responses]
    return [sum(exact[start:end]) for start, end in enumerate(game.window_ends(responses))]
