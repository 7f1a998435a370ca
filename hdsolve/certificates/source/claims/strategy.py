"""The claim `strategy`: the cost of one strategy, and a lower bound on all that needs no search.

docs/certificates/strategy.md defines it.
"""

import heapq
import math
from fractions import Fraction
from operator import mul
from typing import Any, NamedTuple

from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import StatedGame, split
from hdsolve.certificates.source.plans import replay
from hdsolve.certificates.source.sets import distinct_rows, mask_of, members
from hdsolve.certificates.source.shapes import Shape, shape_of, widest_shape
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, integer, integers, rational, record

# Each objective, and what a statement calls it.
STRATEGY_OBJECTIVES = {
    "depth": "depth",
    "average": "average",
    "randomized": "expectation on its worst row",
}


class StrategyBounds(NamedTuple):
    """A lower bound for each objective."""

    depth: Fraction = Fraction(0)
    average: Fraction = Fraction(0)
    randomized: Fraction = Fraction(0)


def check_strategy(table: StatedTable, fields: Fields, steps: StepReader) -> str:
    """A witness or counting proves the lower bound, and playing the strategy proves the upper bound."""
    goal, eps, objective, prior, lower, upper = record(
        fields, "goal", "eps", "objective", "weights", "lower", "upper"
    )
    game = StatedGame(table, goal, rational(eps), "upper")
    game.require_plain()
    objectives = ["depth"] if game.window else list(STRATEGY_OBJECTIVES)
    well_formed(objective in objectives, f"{objective!r:.40} is not an objective here")
    well_formed(prior is None or objective == "average", "weights go with the average only")
    weights = [1] * game.rows if prior is None else integers(prior, length=game.rows)
    well_formed(any(weights), "the weights are all 0")

    witnessed = strategy_witness(game, *steps.expect("witness", 1))
    counted = strategy_counting(game, weights)
    proved = max(getattr(witnessed, objective), getattr(counted, objective))
    require(rational(lower) <= proved, f"the lower bound proved is only {proved}")

    if game.window:
        cost = Fraction(strategy_ask(game, steps))
    else:
        (plan,) = steps.expect("plan", 1)
        cost = strategy_plan(game, plan, objective, weights)
    require(cost <= rational(upper), f"the strategy costs {cost}")
    steps.expect("qed", 0)

    setting = f"goal {goal}"
    if game.window:
        setting += f", ε = {eps}"
    if prior is not None:
        setting += ", given prior"
    what = STRATEGY_OBJECTIVES[objective]
    return f"A strategy has {what} at most {upper}, and none has less than {lower} ({setting})"


def strategy_witness(game: StatedGame, listed: Any) -> StrategyBounds:
    """["witness", rows]: a set S, which may be empty. Let h = |S| / k(S).

    Some response to each query removes at most k(S) of its rows. So some row takes ⌈h⌉ queries, and a uniformly
    random row of S outlasts t queries with probability at least 1 − t/h.
    """
    rows = distinct_rows(listed, game.rows)
    if not rows:
        return StrategyBounds()
    require(not game.goal.stops_at_one_label, "a witness bounds nothing under the goal identify")
    ratio = Fraction(len(rows), game.removal(rows))
    depth = math.ceil(ratio)
    expectation = sum(1 - asked / ratio for asked in range(depth))
    return StrategyBounds(depth=Fraction(depth), randomized=Fraction(expectation))


def strategy_counting(game: StatedGame, weights: list[int]) -> StrategyBounds:
    """Bounds from the widest split of any query. A random strategy's worst row is no better than its mean row."""
    shape = widest_shape(shape_of(game.responses(query)) for query in range(game.table.queries))
    if game.goal.stops_at_one_label:
        depth, total = _count_by_prefix_code(game, weights, shape)
    else:
        depth, total = _count_by_levels(weights, shape)
    mean = Fraction(total, sum(weights))
    return StrategyBounds(depth=Fraction(depth), average=mean, randomized=mean)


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


def _count_by_prefix_code(game: StatedGame, weights: list[int], shape: Shape) -> tuple[int, int]:
    """The least depth and weighted total of a tree that tells labels apart.

    The shallowest leaf of each label gives the labels a prefix code, which is no better than Huffman's.
    """
    blocks, _ = shape
    arity = max(blocks, 2)
    label_weights = dict.fromkeys(game.labels, 0)
    for label, weight in zip(game.labels, weights, strict=True):
        label_weights[label] += weight

    depth = 0
    while arity**depth < len(label_weights):
        depth += 1

    # Leaves of weight 0 are added until every merge is full.
    padding = (1 - len(label_weights)) % (arity - 1)
    heap = [0] * padding + sorted(label_weights.values())
    total = 0
    while len(heap) > 1:
        merged = sum(heapq.heappop(heap) for _ in range(arity))
        heapq.heappush(heap, merged)
        total += merged
    return depth, total


def strategy_plan(game: StatedGame, plan: Any, objective: str, weights: list[int]) -> Fraction:
    """["plan", queries]: the cost of a tree. One tree's randomized cost is its depth."""
    depths = replay(game, plan)
    if objective == "average":
        return Fraction(sum(map(mul, weights, depths)), sum(weights))
    return Fraction(max(depths))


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
