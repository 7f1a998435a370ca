"""Linear programs by listing every vertex, and the three allocations written out as they are defined."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def solve_system(rows):
    """The only solution of the equations [coefficients | right side], or None."""
    rows = [[Fraction(entry) for entry in row] for row in rows]
    for i in range(len(rows)):
        source = next((r for r in range(i, len(rows)) if rows[r][i]), None)
        if source is None:
            return None
        rows[i], rows[source] = rows[source], rows[i]
        pivot = [entry / rows[i][i] for entry in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def best_vertex(costs, matrix, needs, floor=None):
    """The least (cost, x) over all vertices, or None if there is none."""
    floor, found = floor or [0] * len(costs), []
    left = [need - dot(row, floor) for row, need in zip(matrix, needs, strict=True)]
    for size in range(min(len(matrix), len(costs)) + 1):
        for tight in combinations(range(len(matrix)), size):
            for raised in combinations(range(len(costs)), size):
                rises = solve_system([[*(matrix[i][j] for j in raised), left[i]] for i in tight])
                if rises is not None and all(rise >= 0 for rise in rises):
                    x = [low + dict(zip(raised, rises, strict=True)).get(j, 0) for j, low in enumerate(floor)]
                    if all(dot(row, x) >= need for row, need in zip(matrix, needs, strict=True)):
                        found.append((dot(costs, x), tuple(x)))
    return min(found, default=None)


class Literal:
    """Equations 2, 4 and 5 on a list of distinct rows. Each method returns (value, vector)."""

    def __init__(self, cells, sigma2=1, psi="paper", ties=None):
        self.rows, self.sigma2, self.rule = [tuple(map(Fraction, row)) for row in cells], sigma2, psi
        self.ties = ties
        self.gamma, self.phi = cache(self.gamma), cache(self.phi)

    def information(self, f, g):
        return [(a - b) ** 2 / (2 * self.sigma2) for a, b in zip(f, g, strict=True)]

    def program(self, f, rivals, costs=None, floor=None):
        costs = costs or [max(f) - mean for mean in f]
        return best_vertex(costs, [self.information(f, g) for g in rivals], [1] * len(rivals), floor)

    def competing(self, f):
        best = [a for a, mean in enumerate(f) if mean == max(f)][: 1 if self.ties else None]
        return [g for g in self.rows if all(g[a] == f[a] for a in best) and max(g) > max(f)]

    def equivalent(self, f):
        return [g for g in self.rows if (best_arm(g), max(g)) == (best_arm(f), max(f))]

    def gamma(self, f):
        return self.program(f, self.competing(f))

    def phi(self, f):
        own = self.gamma(f)[1]
        return self.program(f, [g for g in self.equivalent(f) if not proportional(self.gamma(g)[1], own)])

    def psi(self, f):
        rivals = [g for g in self.rows if max(g) >= max(f) and g not in self.equivalent(f)]
        if self.rule == "other-best":
            rivals = [g for g in rivals if best_arm(g) != best_arm(f)]
        costs = [max(f) - mean for mean in f]
        costs[best_arm(f)] = min((gap for gap in costs if gap), default=int(len(f) > 1))
        return self.program(f, rivals, costs, list(map(max, self.gamma(f)[1], self.phi(f)[1])))

    def t_star(self, f):
        return self.program(f, [g for g in self.rows if g[best_arm(f)] < max(g)], [1] * len(f))


def best_arm(f):
    return f.index(max(f))


def proportional(x, y):
    if not any(x) or not any(y):
        return not any(x) and not any(y)
    return all(a * sum(y) == b * sum(x) for a, b in zip(x, y, strict=True))


def seeded_class(seed):
    """Distinct rows with few levels, so that optima are degenerate; some have gaps of 10⁻⁹, or ties."""
    rng = random.Random(seed)
    arms, tied, tiny = rng.choice([1, 2, 3, 3, 4, 4]), rng.random() < 0.15, rng.random() < 0.3
    rows = []
    for _ in range(rng.choice([1, 3, 4, 5, 5, 6])):
        top = rng.choice([2, 2, 3, 4])
        row = [Fraction(rng.choice([0, 1, *[2] * 2 * (top > 2 or tied)])) for _ in range(arms)]
        row[0 if top == 2 else rng.randrange(arms)] = Fraction(top)
        if tiny:
            row[rng.randrange(arms)] += Fraction(rng.choice([-1, 1]), 10**9)
        rows.append(tuple(row))
    if tiny:
        rows = [tuple(2 + (mean - 2) / 10**9 if mean > 3 else mean for mean in row) for row in rows]
    return list(dict.fromkeys(rows))


def seeded_tied_class(seed):
    rng = random.Random(seed)
    arms = rng.randint(2, 4)
    rows = [(1,) * arms] * (seed % 2) + [(2, 2, *(rng.randint(0, 2) for _ in range(arms - 2)))]
    rows += [tuple(rng.randint(0, 3) for _ in range(arms)) for _ in range(rng.randint(2, 4))]
    return list(dict.fromkeys(rows))
