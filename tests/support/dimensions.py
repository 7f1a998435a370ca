"""The dimensions by their definitions, on lists of distinct rows."""

import random
from itertools import combinations, product

from tests.support.tables import distinct


def binary_cells(seed, max_rows=14, max_queries=6):
    """A 0/1 table: sparse, dense or even, now and then with one row, one column or repeats."""
    rng = random.Random(seed)
    rows, queries = (rng.choice([*range(1, most + 1), *[most] * 4]) for most in (max_rows, max_queries))
    density = rng.choice([0.15, 0.3, 0.5, 0.5, 0.8])
    return distinct([[int(rng.random() < density) for _ in range(queries)] for _ in range(rows)])


def subsets(cells):
    queries = range(len(cells[0]))
    return (subset for size in range(len(queries) + 1) for subset in combinations(queries, size))


def shatters(cells, queries):
    return len({tuple(row[x] for x in queries) for row in cells}) == 2 ** len(queries)


def specifies(cells, responses, queries):
    return sum(all(row[x] == responses[x] for x in queries) for row in cells) <= 1


def specifying_size(cells, responses):
    return next(len(queries) for queries in subsets(cells) if specifies(cells, responses, queries))


def vc(cells):
    return max(len(queries) for queries in subsets(cells) if shatters(cells, queries))


def teaching(cells):
    return max(specifying_size(cells, row) for row in cells)


def xtd(cells):
    return max(specifying_size(cells, responses) for responses in product((0, 1), repeat=len(cells[0])))


def littlestone(cells):
    splits = ([[row for row in cells if row[x] == y] for y in (0, 1)] for x in range(len(cells[0])))
    return max((1 + min(map(littlestone, sides)) for sides in splits if all(sides)), default=0)


def every_path_fits(cells, by_level, node=0):
    if not cells or node >= len(by_level):
        return bool(cells)
    sides = ([row for row in cells if row[by_level[node]] == y] for y in (0, 1))
    return all(every_path_fits(side, by_level, 2 * node + 1 + y) for y, side in enumerate(sides))
