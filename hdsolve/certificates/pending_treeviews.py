"""The checker's section for the claim about one given strategy."""

import heapq
from bisect import bisect_right
from fractions import Fraction
from typing import Any

from hdsolve.certificates.checker import (
    CLAIMS,
    Fields,
    Game,
    Steps,
    Table,
    array,
    integer,
    integers,
    members,
    rational,
    record,
    require,
    row_set,
    well_formed,
)

# ---- One given strategy ----


def _counted_floors(game: Game, weights: list[int]) -> tuple[int, int]:
    """Bounds on the depth and on the weighted total of every tree, from the widest split of any query."""
    width, finishes, depth, total = 1, 1, 0, 0
    for query in range(game.table.queries):
        entries = game.responses(query)
        width, finishes = max(width, len(set(entries) - {-1})), max(finishes, entries.count(-1))
    if game.goal != "identify":
        # Level d has at most width^(d − 1) queries, and the heaviest rows are best finished first.
        waiting = sorted(weights)
        while waiting:
            depth += 1
            total += depth * sum(waiting[-finishes:])
            del waiting[-finishes:]
            finishes *= width
        return depth, total
    # A tree gives the labels a prefix code, which is no better than Huffman's.
    pooled = dict.fromkeys(game.labels, 0)
    for label, weight in zip(game.labels, weights, strict=True):
        pooled[label] += weight
    while max(width, 2) ** depth < len(pooled):
        depth += 1
    waiting = sorted([*pooled.values(), *[0] * ((1 - len(pooled)) % max(width - 1, 1))])
    while len(waiting) > 1:
        merged = sum(heapq.heappop(waiting) for _ in range(max(width, 2)))
        heapq.heappush(waiting, merged)
        total += merged
    return depth, total


def _overlapping_depth(game: Game, steps: Steps) -> int:
    """["ask", node, query, children] for each node: the most queries asked, whatever numbers are answered."""
    table, worst = game.table, 0
    waiting = {0: (game.everyone, 0)}
    while waiting:
        node, query, children = steps.expect("ask", 3)
        require(integer(node) in waiting, f"nothing leads to node {node}")
        rows, asked = waiting.pop(node)
        entries, groups = game.responses(integer(query, game.queries)), dict[int, int]()
        for row in members(rows):
            groups[entries[row]] = groups.get(entries[row], 0) | 1 << row
        groups.pop(-1, None)
        values, blocks = (
            [table.numbers[entry] for entry in sorted(groups)],
            [groups[e] for e in sorted(groups)],
        )
        require(len(array(children)) == len(values), "a node needs one child for each surviving entry")
        worst = max(worst, asked + 1)
        for low, child in enumerate(children):
            block = sum(blocks[low : bisect_right(values, values[low] + game.window)])
            if child is None:  # Asking a maximum of each row in turn finishes them all.
                worst = max(worst, asked + 1 + block.bit_count())
            else:
                others, before = waiting.get(integer(child), (0, 0))
                waiting[child] = others | block, max(before, asked + 1)
    return worst


def _witnessed_floors(game: Game, listed: Any) -> tuple[Fraction, Fraction]:
    """Bounds on the depth and on the randomized value from a set of rows, which may be empty."""
    rows = members(row_set(listed, game.rows))
    if not rows:
        return Fraction(0), Fraction(0)
    require(game.goal != "identify", "a witness bounds nothing under the goal identify")
    ratio = Fraction(len(rows), game.removal(rows))
    return Fraction(-(-ratio // 1)), sum(
        (max(Fraction(0), 1 - t / ratio) for t in range(len(rows))), Fraction(0)
    )


def check_strategy(table: Table, fields: Fields, steps: Steps) -> str:
    names = "goal", "eps", "objective", "weights", "lower", "upper"
    goal, eps, objective, prior, lower, upper = record(fields, *names)
    game = Game(table, goal, rational(eps), "upper")
    objectives = ["depth"] if game.window else ["depth", "average", "randomized"]
    well_formed(objective in objectives, f"{objective!r:.40} is not an objective here")
    well_formed(prior is None or objective == "average", "weights go with the average only")
    weights = [1] * game.rows if prior is None else integers(prior, length=game.rows)
    well_formed(any(weights), "the weights are all 0")
    witnessed = _witnessed_floors(game, *steps.expect("witness", 1))
    depth, total = _counted_floors(game, weights)
    average = Fraction(total, sum(weights))
    floors = {
        "depth": max(witnessed[0], Fraction(depth)),
        "average": average,
        "randomized": max(witnessed[1], average),
    }
    require(rational(lower) <= floors[objective], f"the lower bound proved is only {floors[objective]}")
    depths = [_overlapping_depth(game, steps)] if game.window else game.replay(*steps.expect("plan", 1))
    cost = Fraction(max(depths))
    if objective == "average":
        cost = Fraction(
            sum(weight * asked for weight, asked in zip(weights, depths, strict=True)), sum(weights)
        )
    require(cost <= rational(upper), f"the strategy costs {cost}")
    steps.expect("qed", 0)
    what = {"depth": "depth", "average": "average", "randomized": "expectation on its worst row"}[objective]
    setting = (
        f"goal {goal}" + (f", ε = {eps}" if game.window else "") + ("" if prior is None else ", given prior")
    )
    return f"A strategy has {what} at most {upper}, and none has less than {lower} ({setting})"


CLAIMS["strategy"] = check_strategy
