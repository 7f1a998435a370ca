"""The covering solver against brute force, with every proof checked."""

import io
import itertools
import random
from dataclasses import replace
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
EAGER = CoverParameters(slice_work=300, call_work=100, first_local_work=0, uncut_work=0, batch=2)
PLAIN_SEARCH = CoverParameters().without(*CoverParameters.switches())


def seeded_problem(seed, rows=12, queries=9, least=1):
    rng = random.Random(seed)
    queries = rng.randint(least, queries)
    doubt = rng.choice([0, 0, 0.2])
    density = rng.choice([0.15, 0.5])

    def cell():
        return set(rng.sample(range(3), 2)) if rng.random() < doubt else int(rng.random() < density)

    cells = [[cell() for _ in range(queries)] + [rng.choice("abc")] for _ in range(rng.randint(least, rows))]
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
@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 150), marks=pytest.mark.thorough)])
def test_panels_equal_brute_force(seeds, off, tmp_path):
    for seed in seeds:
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


@pytest.mark.parametrize("seeds", [range(100), pytest.param(range(100, 400), marks=pytest.mark.thorough)])
def test_specifying_sets_equal_brute_force(seeds, tmp_path):
    for seed in seeds:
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


def random_problem(seed, rows, queries, density):
    cells = np.random.default_rng(seed).random((rows, queries)) < density
    return Problem(Table(cells.astype(int)), "identify")


@pytest.mark.parametrize(
    ("name", "counter"),
    [
        ("local_search", "swaps"),
        ("multipliers", "relaxations"),
        ("bans", "bans_by_cost"),
        ("last_query", "last_queries"),
        ("symmetry", "bans_by_symmetry"),
        ("dominance", "drops"),
        ("forced_queries", "forced_queries"),
        ("cuts", "cuts"),
        ("fractional_branching", "fractional_branches"),
        ("rounding", "roundings"),
    ],
)
def test_each_switch_changes_the_search(name, counter):
    problem = cube(5) if name in ("symmetry", "last_query") else random_problem(1, 40, 30, 0.15)
    group = find_symmetry(problem, Budget())
    parameters = CoverParameters(uncut_work=0, slice_work=10_000, cuts=name in ("cuts", "rounding"))
    used = solved(Parting(problem), parameters, group)
    unused = solved(Parting(problem), parameters.without(name), group)
    assert used.upper == unused.upper
    assert getattr(used.statistics, counter) > getattr(unused.statistics, counter)


def test_implied_pairs_stay_out_of_the_pool():
    demands = Parting(random_problem(1, 40, 30, 0.1))
    used = solved(demands, CoverParameters())
    unused = solved(demands, CoverParameters(minimal_pairs=False))
    assert used.upper == unused.upper
    assert used.statistics.pairs < unused.statistics.pairs


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 150), marks=pytest.mark.thorough)])
def test_proofs_with_cuts_and_drops_agree_with_the_plain_search(seeds, tmp_path):
    """These tables are too large for brute force, and large enough for cuts to reach the inner nodes."""
    with_cuts = 0
    for seed in seeds:
        problem = seeded_problem(seed, rows=40, queries=22, least=14)
        solver = solved(Parting(problem), replace(EAGER, slice_work=5000, batch=8))
        assert solver.upper == solved(Parting(problem), PLAIN_SEARCH).upper
        game = stated_game(problem, tmp_path)
        check(game, b"".join(solver.evidence.chunks()), checker.parting(game), solver.lower)
        with_cuts += solver.statistics.cuts > 0
    assert with_cuts > 0


def test_a_search_may_stop_at_a_cover_that_is_good_enough():
    solver = CoverSolver(Parting(cube(6)))
    complete(solver.find_first_cover())
    complete(solver.search(enough=5))
    assert solver.lower < solver.upper == 5
