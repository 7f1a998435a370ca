"""Small seeded tables, as lists of rows, and the definitions of survival written out literally."""

import random
from fractions import Fraction


def parse(text):
    """`1,0; 0,1` as a list of rows."""
    return [[Fraction(cell.strip()) for cell in row.split(",")] for row in text.split(";")]


def distinct(cells):
    return [list(row) for row in dict.fromkeys(map(tuple, cells))]


def seeded_cells(seed, max_rows=8, max_queries=6):
    """A table with ties, repeated rows and several maxima; now and then one row or one column."""
    rng = random.Random(seed)
    rows, queries = (rng.choice([1, *range(1, most + 1), *[most] * 3]) for most in (max_rows, max_queries))
    top, sparse = rng.choice([1, 1, 2, 3, 5]), rng.choice([0, 0, 0.5, 0.7])
    cells = [
        [0 if rng.random() < sparse else rng.randint(0, top) for _ in range(queries)] for _ in range(rows)
    ]
    if rng.random() < 0.5:
        for row in cells:
            row[rng.randrange(queries)] = top + 1
    if rng.random() < 0.2:
        cells.append(list(rng.choice(cells)))
    return cells


def symmetric_cells(seed, max_rows=8):
    """A table that a rotation of its rows maps to itself."""
    rng = random.Random(seed)
    rows, top = rng.randint(2, max_rows), rng.choice([1, 2, 3])
    patterns = [[rng.randint(0, top) for _ in range(rows)] for _ in range(rng.randint(1, 2))]
    patterns[0][0] += rng.choice([0, top + 1])
    return [[pattern[(f + x) % rows] for pattern in patterns for x in range(rows)] for f in range(rows)]


def survivors(cells, goal):
    """For each query, guesses included, the sets of rows that survive it together."""
    rows, queries = range(len(cells)), []
    for x in range(len(cells[0])):
        alive = [f for f in rows if goal != "max" or cells[f][x] != max(cells[f])]
        queries.append([{f for f in alive if cells[f][x] == y} for y in {row[x] for row in cells}])
    if goal == "guess":
        queries += [[set(rows) - {f}] for f in rows]
    return queries
