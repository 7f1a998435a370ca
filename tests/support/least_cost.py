"""The least average and the randomized game, by brute force from their definitions."""

import random
from fractions import Fraction
from functools import cache
from itertools import product

import hdsolve
from hdsolve.certificates import checker
from hdsolve.lp import solve_covering
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from hdsolve.trees.task import Task
from tests.support.real_tables import RealCase
from tests.support.runs import certificate_file
from tests.support.tables import distinct, seeded_cells, survivors, symmetric_cells


class Case:
    """A table with a goal, and maybe labels, a prior, a depth cap and a first query."""

    def __init__(self, cells, goal="max", labels=None, weights=None, max_depth=None, first=None):
        self.cells, self.goal, self.weights = distinct(cells), goal, weights
        self.max_depth, self.first = max_depth, first
        self.labels = labels or range(len(self.cells))
        self.table = Table(self.cells)
        if labels:
            self.table = Table(
                [[label, *row] for label, row in zip(labels, self.cells, strict=True)]
            )._labelled("@1")
        self.queries = [[frozenset(block) for block in query] for query in survivors(self.cells, goal)]

    def task(self, **options):
        return Task(Problem(self.table, self.goal), self.weights, self.max_depth, self.first, **options)

    def _done(self, rows):
        return len({self.labels[row] for row in rows}) <= (self.goal == "identify")

    def _search(self, leaf, combine, start=None):
        """Fold over all trees. `combine` gets a set and, for each query, the results for its blocks."""

        @cache
        def fold(rows, depth, first=None):
            if self._done(rows):
                return leaf
            choices = self.queries if first is None else [self.queries[first]]
            splits = {frozenset(rows & block for block in query) for query in choices if depth}
            useful = [split for split in splits if first is not None or rows not in split]
            return combine(rows, [[fold(block, depth - 1) for block in split] for split in useful])

        count = len(self.cells)
        cap = count + 1 if self.max_depth is None else self.max_depth
        return fold(*start or (frozenset(range(count)), cap, self.first))

    def least_cost(self, rows=None, depth=None):
        """The least sum of weight × queries, for the whole case or for some rows within a depth."""
        weights = self.weights or [1] * len(self.cells)

        def combine(rows, splits):
            costs = [sum(split) for split in splits if None not in split]
            return sum(weights[row] for row in rows) + min(costs) if costs else None

        return self._search(0, combine, rows and (frozenset(rows), depth))

    def least_average(self):
        total = self.least_cost()
        return None if total is None else Fraction(total, sum(self.weights or [1] * len(self.cells)))

    def least_randomized(self):
        count = len(self.cells)

        def combine(rows, splits):
            own = tuple(int(row in rows) for row in range(count))
            trees = {
                tuple(map(sum, zip(own, *below, strict=True)))
                for split in splits
                for below in product(*split)
            }
            front = []
            for tree in sorted(trees, key=sum):
                if not any(all(map(int.__le__, other, tree)) for other in front):
                    front.append(tree)
            return front

        trees = self._search([(0,) * count], combine)
        if not trees or not any(trees[0]):
            return Fraction(0) if trees else None
        return 1 / solve_covering([1] * count, trees, [1] * len(trees)).value


def seeded_case(seed, priors=True, max_rows=10):
    rng = random.Random(seed)
    symmetric = seed % 4 == 0
    cells = distinct(symmetric_cells(seed, max_rows) if symmetric else seeded_cells(seed, max_rows, 7))
    count, goal = len(cells), ("max", "guess", "identify")[seed % 3]
    labels = weights = None
    if goal == "identify" and rng.random() < 0.5:
        labels = [row % 2 if symmetric else rng.randrange(3) for row in range(count)]
    if priors and rng.random() < 0.6:
        values = rng.choice(
            [[0, 1], [0, 1, 2, 3], [1, 5, 40], range(10**9), [10**30 + i for i in range(4)], [1, 2, 10**40]]
        )
        weights = [rng.choice(values) for _ in range(count)]
        weights = tuple(weights[row % 2] if symmetric else weights[row] for row in range(count))
        weights = weights if any(weights) else None
    max_depth = rng.randint(0, 5) if rng.random() < 0.4 else None
    first = rng.randrange(len(cells[0]) + count * (goal == "guess")) if rng.random() < 0.25 else None
    return Case(cells, goal, labels, weights, max_depth, first)


def certified(solver, task, path, parameters=None, **options):
    """A solver's answer, after checking that its certificate verifies and states the same bounds."""
    with certificate_file(path, task.problem.whole_table, task.problem.setting) as proof:
        solved = solver(task, Run(proof=proof, **options), parameters)
    (claim,) = checker.check(path)[1]
    assert [claim["lower"], claim["upper"]] == [
        None if side is None else str(side) for side in (solved.lower, solved.upper)
    ]
    return solved


def mastermind(pegs, colours, **options):
    return Task(Problem(hdsolve.family(f"mastermind:{pegs},{colours}"), "max"), **options)


class Countdown(Budget):
    """A budget that ends after being asked so many times, whatever the clock says."""

    def __init__(self, polls):
        super().__init__()
        self._polls = polls

    def spent(self):
        self._polls -= 1
        if self._polls < 0:
            self.stop()
        return super().spent()


def diagnosis(seed, rows, queries, *, responses=2, dearest=1, labels=0):
    """A random table with a skewed prior of 17 digits."""
    rng = random.Random(seed)
    lines = (tuple(frozenset([rng.randrange(responses)]) for _ in range(queries)) for _ in range(rows))
    cells = tuple(dict.fromkeys(lines))
    return RealCase(
        cells,
        "identify",
        labels=tuple(str(rng.randrange(labels)) for _ in cells) if labels else None,
        costs=tuple(Fraction(rng.randint(1, dearest)) for _ in range(queries)),
        weights=tuple(int(rng.random() ** 3 * 10**17) for _ in cells),
    )


# Values for the search's parameters with which a tiny table meets every bound that large ones wait for.
EAGER = {
    "slice_work": 5000,
    "first_round_work": 5000,
    "closing_share": 1,
    "job_work": 0,
    "first_spine_work": 0,
    "least_spine_gain": 0,
    "least_spine_labels": 3,
    "spine_turns": 4,
    "first_path_work": 0,
    "least_needle_rows": 0,
}


def sparse_case(seed, rows=12, queries=8, limits=False):
    """Under `identify`, with one likely response to each query. `limits` may add a cap or a first query."""
    rng = random.Random(seed)
    responses = [0] * rng.choice([3, 6]) + [1] + [2] * (seed % 5 == 0)
    cells = distinct([[rng.choice(responses) for _ in range(queries)] for _ in range(rows)])
    label_count = (0, 2, rows // 2)[seed % 3]
    labels = [rng.randrange(label_count) for _ in cells] if label_count else None
    values = rng.choice(
        [[1], [0, 1, 1, 3], [1, 5, 200], range(1, 10**6), *[range(10**30, 10**30 + 3)] * limits]
    )
    weights = (1 + rng.choice(values), *(rng.choice(values) for _ in cells[1:]))
    max_depth = rng.randint(3, 6) if limits and rng.random() < 0.3 else None
    first = rng.randrange(queries) if limits and rng.random() < 0.2 else None
    return Case(cells, "identify", labels, weights, max_depth, first)
