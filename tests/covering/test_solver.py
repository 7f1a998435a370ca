"""The covering solver against brute force, with every proof checked."""

import io
import itertools
import random
from fractions import Fraction

import numpy as np
import pytest

from hdsolve.certificates import checker
from hdsolve.covering.demands import Specifying
from hdsolve.covering.parameters import CoverParameters
from hdsolve.covering.parting import Parting
from hdsolve.covering.solver import CoverSolver
from hdsolve.model.problem import Problem
from hdsolve.model.setting import Setting
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import complete
from hdsolve.symmetry import find_symmetry
from tests.support.runs import stated_table

# Tiny slices and batches reach every pause, and add pairs in the middle of a search.
EAGER = CoverParameters(slice_work=300, call_work=100, first_local_work=0, batch=2)


def seeded_problem(seed, rows=12, queries=9):
    rng = random.Random(seed)
    queries = rng.randint(1, queries)
    doubt = rng.choice([0, 0, 0.2])
    density = rng.choice([0.15, 0.5])

    def cell():
        return set(rng.sample(range(3), 2)) if rng.random() < doubt else int(rng.random() < density)

    cells = [[cell() for _ in range(queries)] + [rng.choice("abc")] for _ in range(rng.randint(1, rows))]
    table = Table(cells, queries=[*map(str, range(queries)), "kind"])
    if seed % 3 == 0:
        table = table._labelled("kind")
    costs = [rng.choice([1, 2, 5, 17]) for _ in table.query_names] if seed % 2 else None
    return Problem(table, "identify", setting=Setting(costs=costs and tuple(map(Fraction, costs))))


def solved(demands, parameters, group=None):
    solver = CoverSolver(demands, parameters, is_proving=True)
    solver.group = group
    complete(solver.find_first_cover())
    complete(solver.search())
    assert solver.lower == solver.upper == demands.costs[solver.best].sum()
    return solver


def check(game, text, settling, target):
    steps = checker.StepReader(io.BytesIO(text), 0, 1, checker.MAX_BYTES)
    checker.check_cover_bound(game, steps, settling, target, is_symmetric=True)
    assert not steps.raw()


def stated_game(problem, folder):
    return checker.StatedGame(stated_table(problem.table, folder, problem.setting), "identify")


def assert_cheapest(solver, game, settles):
    """`settles(query, row, other)` is the definition."""
    queries = range(game.table.queries)
    pairs = [
        (f, g) for f, g in itertools.combinations(range(game.rows), 2) if game.labels[f] != game.labels[g]
    ]
    needs = [{x for x in queries if settles(x, *pair)} for pair in pairs]
    subsets = (
        set(each) for size in range(len(queries) + 1) for each in itertools.combinations(queries, size)
    )
    covers = [each for each in subsets if all(need & each for need in needs if need)]
    assert set(solver.best.tolist()) in covers
    assert solver.upper == min(sum(game.costs[x] for x in each) for each in covers)


def allowed(game, query, row):
    return set(game.table.allowed(game.table.columns[query][row]))


@pytest.mark.parametrize("off", [(), *((name,) for name in EAGER.switches()), EAGER.switches()], ids="+".join)
def test_panels_equal_brute_force(off, tmp_path):
    for seed in range(60 if off else 300):
        problem = seeded_problem(seed)
        game = stated_game(problem, tmp_path)
        solver = solved(Parting(problem), EAGER.without(*off), find_symmetry(problem, Budget()))
        assert_cheapest(
            solver, game, lambda x, f, g, game=game: not allowed(game, x, f) & allowed(game, x, g)
        )
        text = b"".join(solver.evidence.chunks())
        check(game, text, checker.parting(game), solver.lower)
        with pytest.raises(checker.CertificateError):
            check(game, text, checker.parting(game), solver.lower + 1)


def test_specifying_sets_equal_brute_force(tmp_path):
    for seed in range(300):
        problem = seeded_problem(seed)
        game = stated_game(problem, tmp_path)
        rng = random.Random(seed)
        queries = range(problem.queries)
        responses = [min(allowed(game, x, rng.randrange(game.rows) if seed % 5 else 0)) for x in queries]
        removes = np.array(
            [[responses[x] not in allowed(game, x, f) for x in queries] for f in range(game.rows)]
        )
        solver = solved(Specifying(removes, problem.labels, problem.costs), EAGER)
        assert_cheapest(solver, game, lambda x, f, g, removes=removes: removes[f, x] or removes[g, x])
        check(game, b"".join(solver.evidence.chunks()), checker.specifying(game, responses), solver.lower)


def cube(n):
    points = np.arange(2**n)
    return Problem(Table(np.bitwise_count(points[:, None] ^ points)), "identify")


@pytest.mark.parametrize(("n", "least"), [(1, 1), (2, 2), (3, 3), (4, 4), (5, 4), (6, 5), (7, 6)])
def test_the_metric_dimension_of_a_cube(n, least, tmp_path):
    problem = cube(n)
    solver = solved(Parting(problem), CoverParameters(), find_symmetry(problem, Budget()))
    assert solver.upper == least
    game = stated_game(problem, tmp_path)
    check(game, b"".join(solver.evidence.chunks()), checker.parting(game), least)


@pytest.mark.parametrize(
    ("name", "counter"),
    [
        ("local_search", "swaps"),
        ("multipliers", "ascents"),
        ("bans", "bans_by_cost"),
        ("last_query", "last_queries"),
        ("symmetry", "bans_by_symmetry"),
    ],
)
def test_each_switch_changes_the_search(name, counter):
    cells = np.random.default_rng(1).random((40, 30)) < 0.3
    problem = cube(5) if name == "symmetry" else Problem(Table(cells.astype(int)), "identify")
    group = find_symmetry(problem, Budget())
    used = solved(Parting(problem), CoverParameters(), group)
    unused = solved(Parting(problem), CoverParameters().without(name), group)
    assert used.upper == unused.upper
    assert getattr(used.statistics, counter) > getattr(unused.statistics, counter)
