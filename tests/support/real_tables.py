"""Tables with costs and uncertain cells, solved by brute force from the definitions alone."""

import random
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, product

from hdsolve.lp import solve_covering
from hdsolve.model.problem import Problem
from hdsolve.model.setting import Setting
from hdsolve.model.table import Table
from hdsolve.trees.task import Task

KINDS = ("costs", "uncertain", "both")


@dataclass(frozen=True)
class RealCase:
    """Distinct rows whose cells are frozensets. Guess f is the query `len(cells[0]) + f`."""

    cells: tuple
    goal: str
    labels: tuple | None = None
    costs: tuple | None = None
    guess_cost: Fraction = Fraction(1)
    weights: tuple | None = None
    max_depth: int | None = None
    first: int | None = None

    @property
    def table(self):
        if self.labels is None:
            return Table(self.cells)
        return Table([[label, *row] for label, row in zip(self.labels, self.cells, strict=True)])._labelled(
            "@1"
        )

    def problem(self):
        return Problem(self.table, self.goal, setting=Setting(costs=self.costs, guess_cost=self.guess_cost))

    def task(self, **options):
        return Task(self.problem(), self.weights, self.max_depth, self.first, **options)

    @property
    def rows(self):
        return frozenset(range(len(self.cells)))

    @property
    def columns(self):
        return len(self.cells[0])

    @property
    def queries(self):
        return range(self.columns + (len(self.cells) if self.goal == "guess" else 0))

    def cost(self, query):
        if query >= self.columns:
            return self.guess_cost
        return Fraction(1) if self.costs is None else self.costs[query]

    def cell(self, row, query):
        return self.cells[row][query] if query < self.columns else frozenset([row == query - self.columns])

    def finishes(self, query, row):
        if query >= self.columns:
            return row == query - self.columns
        return self.goal == "max" and max(self.cells[row][query]) == max(map(max, self.cells[row]))

    def blocks(self, query, rows):
        """The survivors of each response that some row allows, in the order of the responses."""
        alive = [row for row in rows if not self.finishes(query, row)]
        responses = sorted({response for row in alive for response in self.cell(row, query)})
        return [
            frozenset(row for row in alive if response in self.cell(row, query)) for response in responses
        ]

    def done(self, rows):
        if self.goal != "identify":
            return not rows
        if len({row if self.labels is None else self.labels[row] for row in rows}) <= 1:
            return True
        return all(rows in self.blocks(query, rows) for query in self.queries)

    def hd(self):
        def rate(rows):
            removals = (len(rows) - max(map(len, self.blocks(x, rows)), default=0) for x in self.queries)
            return max(k / self.cost(query) for query, k in enumerate(removals))

        sizes = range(1, len(self.cells) + 1)
        return max(size / rate(rows) for size in sizes for rows in combinations(self.rows, size))

    def _choices(self, asked):
        """Any query that was not asked yet, within the cap. Asking again would tell nothing."""
        if self.max_depth is not None and len(asked) >= self.max_depth:
            return []
        if not asked and self.first is not None:
            return [self.first]
        return [query for query in self.queries if query not in asked]

    def _is_idle(self, query, rows, asked):
        """A query that leaves one block, the set itself, only costs. It is asked only if it must be first."""
        return set(self.blocks(query, rows)) == {rows} and (asked or self.first is None)

    def least_worst_cost(self):
        """None if no tree fits the cap."""

        @cache
        def least(rows, asked):
            if self.done(rows):
                return 0
            totals = []
            for query in self._choices(asked):
                if not self._is_idle(query, rows, asked):
                    below = [least(block, asked | {query}) for block in self.blocks(query, rows)]
                    if None not in below:
                        totals.append(self.cost(query) + max(below, default=0))
            return min(totals, default=None)

        return least(self.rows, frozenset())

    def _chance(self, row, asked):
        """That a row gave the responses of a path that it is still on."""
        chance = Fraction(1)
        for query in asked:
            chance /= len(self.cell(row, query))
        return chance

    def least_average_cost(self):
        weights = self.weights or [1] * len(self.cells)

        @cache
        def least(rows, asked):
            if self.done(rows):
                return 0
            weight = sum(weights[row] * self._chance(row, asked) for row in rows)
            totals = []
            for query in self._choices(asked):
                if not self._is_idle(query, rows, asked):
                    below = [least(block, asked | {query}) for block in self.blocks(query, rows)]
                    if None not in below:
                        totals.append(weight * self.cost(query) + sum(below))
            return min(totals, default=None)

        total = least(self.rows, frozenset())
        return None if total is None else Fraction(total) / sum(weights)

    def least_randomized_cost(self):
        """The value of the game between all trees that no other beats on every row, and the rows."""
        count = len(self.cells)

        @cache
        def front(rows, asked):
            if self.done(rows):
                return [(0,) * count]
            trees = set()
            for query in self._choices(asked):
                if not self._is_idle(query, rows, asked):
                    own = [
                        self.cost(query) * self._chance(row, asked) * (row in rows) for row in range(count)
                    ]
                    for below in product(
                        *(front(block, asked | {query}) for block in self.blocks(query, rows))
                    ):
                        trees.add(tuple(map(sum, zip(own, *below, strict=True))))
            kept = []
            for tree in sorted(trees, key=sum):
                if not any(all(a <= b for a, b in zip(other, tree, strict=True)) for other in kept):
                    kept.append(tree)
            return kept

        trees = front(self.rows, frozenset())
        if not trees or not any(trees[0]):
            return Fraction(0) if trees else None
        return 1 / solve_covering([1] * count, trees, [1] * len(trees)).value

    def play(self, plan):
        """The depth of a plan, its worst cost, and each row's mean cost."""
        queries = iter(plan)
        means = [Fraction(0)] * len(self.cells)

        def visit(rows, asked):
            if self.done(rows):
                return 0, 0
            query = int(next(queries))
            assert query not in asked
            for row in rows:
                means[row] += self.cost(query) * self._chance(row, asked)
            below = [(0, 0), *(visit(block, asked | {query}) for block in self.blocks(query, rows))]
            return 1 + max(depth for depth, _ in below), self.cost(query) + max(cost for _, cost in below)

        depth, worst = visit(self.rows, frozenset())
        assert next(queries, None) is None
        return depth, worst, means


def seeded_real_case(seed, kind, *, goals=None, max_rows=7, max_queries=5, extras=True):
    """A case of one of the KINDS. With `extras`, some have a prior, a depth cap or a first query."""
    rng = random.Random(f"{kind} {seed}")
    goals = goals or ("identify", "guess", "max")
    goal = rng.choice([goal for goal in goals if kind == "costs" or goal != "max"])
    queries = rng.randint(1, max_queries)
    levels = rng.choice([2, 2, 3, 4])
    doubt = 0 if kind == "costs" else rng.choice([0.1, 0.25, 0.5])

    def cell():
        return frozenset(rng.sample(range(levels), rng.randint(2, levels) if rng.random() < doubt else 1))

    rows = [[cell() for _ in range(queries)] for _ in range(rng.randint(2, max_rows))]
    if doubt:
        rng.choice(rows)[rng.randrange(queries)] = frozenset([0, 1])
    cells = tuple(dict.fromkeys(map(tuple, rows)))
    fields = {}
    if goal == "identify" and rng.random() < 0.5:
        fields["labels"] = tuple(rng.choice("abc") for _ in cells)
    if kind != "uncertain":
        prices = rng.choice(
            [[1, 2], [1, 2, 3, 7], [1, 50], ["1/2", "1/3", "5/4"], [6], [1, 10**9 + 7, 10**9]]
        )
        fields["costs"] = tuple(Fraction(rng.choice(prices)) for _ in range(queries))
        if goal == "guess":
            fields["guess_cost"] = Fraction(rng.choice(prices))
    if extras and rng.random() < 0.6:
        values = rng.choice(
            [[0, 1, 2], [1, 5, 40], range(10**9), [10**30 + i for i in range(4)], [1, 2, 10**40]]
        )
        weights = tuple(rng.choice(values) for _ in cells)
        fields["weights"] = weights if any(weights) else None
    if extras and rng.random() < 0.35:
        fields["max_depth"] = rng.randint(0, 5)
    if extras and rng.random() < 0.2:
        fields["first"] = rng.randrange(queries)
    return RealCase(cells, goal, **fields)
