"""Greedy, ε-greedy and the least costs, written out literally, and a player who answers from a row."""

from fractions import Fraction
from functools import cache

import hdsolve
from tests.support.tables import distinct, seeded_cells, survivors


def seeded_case(seed, max_rows=8):
    """Distinct rows, a goal, labels or None, and the keywords that pose that question."""
    cells = distinct(seeded_cells(seed, max_rows))
    goal = ("max", "guess", "identify", "identify")[seed % 4]
    if seed % 4 < 3:
        return cells, goal, None, {"table": cells, "goal": goal}
    labels = [(f * f + seed) % 5 % 3 for f in range(len(cells))]
    table = [[*row, label] for row, label in zip(cells, labels, strict=True)]
    return cells, goal, labels, {"table": table, "goal": goal, "label": f"@{len(table[0])}"}


def open_blocks(cells, goal, labels=None):
    """A function from a set of rows to, for each query, the blocks that need more queries."""
    queries, labels = survivors(cells, goal), labels or range(len(cells))

    def is_open(rows):
        return len({labels[f] for f in rows}) > (goal == "identify")

    return is_open, lambda rows: [[rows & b for b in blocks if is_open(rows & b)] for blocks in queries]


def literal_greedy(cells, goal, labels=None):
    """The query that greedy asks of each set that it reaches."""
    is_open, blocks_of = open_blocks(cells, goal, labels)
    asked, waiting = {}, [*filter(is_open, [frozenset(range(len(cells)))])]
    while waiting:
        rows = waiting.pop()
        splits = blocks_of(rows)
        left = [0 if goal == "identify" else sum(map(len, blocks)) for blocks in splits]
        asked[rows] = min(range(len(splits)), key=lambda x: (max(map(len, splits[x]), default=0), left[x]))
        waiting += splits[asked[rows]]
    return asked


def literal_least(cells, goal, labels=None, weights=None):
    """A function from a set of rows, and perhaps a first query, to its least depth and least total."""
    is_open, blocks_of = open_blocks(cells, goal, labels)

    @cache
    def least(rows, first=None):
        if not is_open(rows):
            return 0, 0
        splits = blocks_of(rows)
        options = [b for b in splits if rows not in b] if first is None else [splits[first]]
        depth = 1 + min(max((least(block)[0] for block in blocks), default=0) for blocks in options)
        total = min(sum(least(block)[1] for block in blocks) for blocks in options)
        return depth, total + sum(weights[f] if weights else 1 for f in rows)

    return least


def eps_survivors(cells, rows, x, y, eps):
    return frozenset(f for f in rows if abs(cells[f][x] - y) <= eps and cells[f][x] != max(cells[f]))


def eps_answers(cells, x, eps):
    """An answer in every stretch of the line over which the survivors can differ."""
    points = {row[x] + side * eps for row in cells for side in (-1, 1)}
    return sorted(point + Fraction(nudge, 1000) for point in points for nudge in (-1, 0, 1))


def eps_choice(cells, rows, eps):
    def score(x):
        largest = max(len(eps_survivors(cells, rows, x, y, eps)) for y in eps_answers(cells, x, eps))
        return largest, -sum(cells[f][x] == max(cells[f]) for f in rows)

    return min(range(len(cells[0])), key=score)


def literal_eps_depth(cells, eps):
    @cache
    def depth(rows):
        if not rows:
            return 0
        x = eps_choice(cells, rows, eps)
        return 1 + max(depth(eps_survivors(cells, rows, x, y, eps)) for y in eps_answers(cells, x, eps))

    return depth(frozenset(range(len(cells))))


def play(walk, entries, name=None):
    """Answer every query from `entries`, those of the row `name`, on a table whose queries are x1, x2, …"""
    while not walk.done:
        walk.answer(walk.query == name if walk.is_guess else entries[int(walk.query[1:]) - 1])
    return walk


def needles(count):
    return hdsolve.family(f"needles:{count}")
