"""The least depth of a tree, straight from its definition, and seeded tasks to compare it on."""

import math
import random
from fractions import Fraction
from functools import cache

from hdsolve import verify
from hdsolve.api.running import open_run
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.trees.costs import cost_of
from hdsolve.trees.depth import DepthParameters, DepthSolver, least_depth
from hdsolve.trees.task import Task
from tests.support.real_tables import RealCase
from tests.support.tables import distinct, seeded_cells, survivors, symmetric_cells

# These make small tables go the ways of large ones: symmetry, witnesses, covers, short slices, turns and helpers.
EAGER = DepthParameters(
    first_allowance=1, specifying_delay=0, slice_work=60, symmetric_depth=1, solo_seconds=0
)


def certified(task, path, parameters=None, workers=1, **options):
    """Solve, and check that the certificate and the plan say what the answer says."""
    problem = task.problem
    run_options = RunOptions(certificate=path, workers=workers, **options)
    with open_run(problem.whole_table, run_options, setting=problem.setting) as run:
        solved = run.finish(least_depth(task, run, parameters))
    (claim,) = verify(path, workers=1)
    sides = [None if side is None else str(side) for side in (solved.lower, solved.upper)]
    assert [claim["lower"], claim["upper"]] == sides
    assert solved.upper == (None if solved.plan is None else cost_of(task, "depth", solved.plan))
    return solved.lower, solved.upper


def statistics(task, parameters=None, run=None):
    run = run or Run()
    solver = DepthSolver(task, run, parameters)
    drive(solver, run)
    return solver.statistics


def larger_real_case(seed, kind, rows=24, queries=14):
    """A case that is beyond the brute force, and takes some search."""
    rng = random.Random(seed)
    doubt = 0 if kind == "costs" else 0.1

    def cell():
        return frozenset([0, 1] if rng.random() < doubt else [rng.randrange(2)])

    cells = tuple(dict.fromkeys(tuple(cell() for _ in range(queries)) for _ in range(rows)))
    costs = None if kind == "uncertain" else tuple(Fraction(rng.randint(3, 9)) for _ in range(queries))
    return RealCase(cells, "identify", costs=costs)


def sparse_real_case(seed, rows=40, queries=24):
    """A fault table: one row passes every test, and the others fail, or may fail, a few."""
    rng = random.Random(seed)
    cells = [(frozenset([0]),) * queries]
    for _ in range(rows):
        row = list(cells[0])
        row[rng.randrange(queries)] = frozenset([0, 1])
        for query in rng.sample(range(queries), rng.randint(1, 3)):
            row[query] = frozenset([1])
        cells.append(tuple(row))
    costs = tuple(Fraction(rng.choice([1, 5, 15, 60])) for _ in range(queries))
    return RealCase(tuple(dict.fromkeys(cells)), "identify", costs=costs)


def symmetric_priced_case(seed):
    """A symmetric table whose costs keep some of its symmetries, or all."""
    rng = random.Random(seed)
    goal = rng.choice(["max", "guess", "identify"])
    rows = distinct(symmetric_cells(seed, 5 if goal == "guess" else 9))
    cells = tuple(tuple(frozenset([cell]) for cell in row) for row in rows)
    costs = (Fraction(2),) * (len(rows[0]) - 1) + (Fraction(rng.choice([1, 3])),)
    if goal == "guess":
        return RealCase(cells, goal, costs=(Fraction(2),) * len(costs), guess_cost=Fraction(3))
    return RealCase(cells, goal, costs=costs, max_depth=rng.choice([None, None, 3]))


def labelled_task(seed, rows=60, queries=12):
    rng = random.Random(seed)
    cells = distinct([[rng.randrange(2 + (x == 0)) for x in range(queries)] for _ in range(rows)])
    table = Table(cells)
    labels = [rng.choice("ab") for _ in cells]
    return Task(Problem(Table._from_codes(table.codes, table.values, labels=labels), "identify"))


def brute_depth(cells, goal, labels=None, first=None):
    queries, labels = survivors(cells, goal), labels or range(len(cells))

    def done(rows):
        return len({labels[f] for f in rows}) <= 1 if goal == "identify" else not rows

    def after(rows, blocks):
        return 1 + max(least(rows & block) for block in blocks)

    @cache
    def least(rows):
        if done(rows):
            return 0
        useful = [blocks for blocks in queries if not any(rows <= block for block in blocks)]
        return min((after(rows, blocks) for blocks in useful), default=math.inf)

    rows = frozenset(range(len(cells)))
    return least(rows) if first is None or done(rows) else after(rows, queries[first])


def seeded_task(seed):
    """A task and its least depth without the cap."""
    rng = random.Random(seed)
    goal = rng.choice(["max", "guess", "identify", "identify"])
    rows = 9 if goal == "guess" else 26
    if seed % 3 == 0:
        cells = symmetric_cells(seed, min(rows, 12))
    elif seed % 3 == 1:
        cells = seeded_cells(seed, rows, 8)
    else:
        cells = [[int(rng.random() < 0.3) for _ in range(7)] for _ in range(rows)]
    cells, labels = distinct(cells), None
    table = Table(cells)
    if goal == "identify" and rng.random() < 0.7:
        kinds = rng.choice([2, 2, 3, 6])
        labels = [str(f % kinds if seed % 3 == 0 else rng.randrange(kinds)) for f in range(len(cells))]
        table = Table._from_codes(table.codes, table.values, labels=labels)
    first = rng.randrange(len(cells[0]) + len(cells) * (goal == "guess")) if rng.random() < 0.3 else None
    depth = brute_depth(cells, goal, labels, first)
    cap = max(0, depth + rng.choice([-2, -1, 0, 1])) if rng.random() < 0.3 else None
    return Task(Problem(table, goal), max_depth=cap, first=first, memory=rng.choice([1, 2**20])), depth
