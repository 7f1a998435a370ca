"""γ, φ and ψ against vertex enumeration, on both engines, with their certificates."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.api.allocate import solve_allocations
from hdsolve.bandits.allocation import programs as programs_module
from hdsolve.bandits.allocation.oracle import AllocationOracle
from hdsolve.bandits.allocation.parameters import AllocationParameters
from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.allocation.solver import AllocationSolver
from hdsolve.certificates import checker
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run
from tests.support.runs import certificate_file
from tests.support.vertices import Literal, dot, proportional, seeded_class

SEEDS = range(250)


def options(seed):
    return {"sigma2": [1, Fraction(1, 4), Fraction(7, 3)][seed % 3], "psi": ["paper", "other-best"][seed % 2]}


@pytest.fixture(scope="module")
def expected():
    """For each seed and row, the (value, vector) of each program that is defined."""
    answers = {}
    for seed in SEEDS:
        literal = Literal(seeded_class(seed), **options(seed))
        unique = all(f.count(max(f)) == 1 for f in literal.rows)
        names = ["gamma", "phi", "psi"] if unique else ["gamma"]
        answers[seed] = [{name: getattr(literal, name)(f) for name in names} for f in literal.rows]
        for f, row in zip(literal.rows, answers[seed], strict=True):
            if f.count(max(f)) == 1:
                row["t_star"] = literal.t_star(f)
    return answers


def test_the_seeded_classes_cover_the_hard_kinds(expected):
    kinds = Counter()
    for seed, rows in expected.items():
        cells = seeded_class(seed)
        kinds["one row"] += len(cells) == 1
        kinds["one arm"] += len(cells[0]) == 1
        kinds["tied"] += "psi" not in rows[0]
        for row in rows:
            kinds["phi"] += any(row.get("phi", (0, []))[1])
            for _, vector in row.values():
                kinds["with rivals" if any(vector) else "without rivals"] += 1
                kinds["tiny gaps"] += max(vector) > 10**17
    assert kinds["with rivals"] >= 500
    assert min(kinds.values()) >= 8, kinds


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("engine", "parameters"),
    [
        ("simplex", AllocationParameters(float_guide=False)),
        ("simplex", AllocationParameters(guided_from=1)),
        ("sympy", None),
    ],
)
def test_equals_vertex_enumeration_and_verifies(engine, parameters, expected, tmp_path):
    path = tmp_path / "a.cert"
    for seed, rows in expected.items():
        table = hdsolve.Table(seeded_class(seed))
        with certificate_file(path, table) as proof:
            result = solve_allocations(
                table, Run(proof=proof), engine=engine, parameters=parameters, **options(seed)
            )
        (claim,) = checker.check(path)[1]
        proved = {(o["row"], o["program"]): (o["value"], o["vector"]) for o in claim["optima"]}
        assert len(proved) == sum(map(len, rows))
        for at, (found, row) in enumerate(zip(result, rows, strict=True)):
            assert found.c == row["gamma"][0] == sum(found.binding.values()), seed
            for name in ("gamma", "phi", "psi"):
                assert getattr(found, name) == row.get(name, (None, None))[1], (seed, name)
            t_star, pulls = row.get("t_star", (None, None))
            assert found.t_star == found.t_star_upper == t_star
            assert found.w_star == (tuple(each / t_star for each in pulls) if t_star else None)
            for name, (value, vector) in row.items():
                assert proved[at, name] == (str(value), list(map(str, vector)))


def test_rivals_prices_and_the_oracles_tests_follow_their_definitions():
    for seed in SEEDS[:80]:
        literal = Literal(seeded_class(seed))
        table = hdsolve.Table(literal.rows)
        programs, named = Programs(table), dict(zip(table.row_names, literal.rows, strict=True))
        result = hdsolve.allocations(table, workers=1)
        for at, (f, row) in enumerate(zip(literal.rows, result, strict=True)):
            assert [named[g] for g in row.competing] == literal.competing(f)
            assert sorted(row.competing + row.equivalent + row.docile) == sorted(named)
            if result.k_psi is not None:
                assert [named[g] for g in row.equivalent] == literal.equivalent(f)
            gathered = {name: dot(row.gamma, literal.information(f, g)) for name, g in named.items()}
            assert list(row.binding) == [g for g in row.competing if gathered[g] == 1]
            for arm, mean in enumerate(f):
                paid = sum(price * literal.information(f, named[g])[arm] for g, price in row.binding.items())
                assert paid <= max(f) - mean
            oracle = AllocationOracle(programs, None, None)
            for other, name in enumerate(named):
                assert oracle.covers(row.gamma, at, np.array([other]))[0] == (gathered[name] >= 1)
                same = programs.direction(at) == programs.direction(other)
                assert same == proportional(row.gamma, result[other].gamma)


def test_the_oracle_solves_each_program_once_and_only_when_needed(monkeypatch):
    calls, solve = [], programs_module.solve_covering
    monkeypatch.setattr(programs_module, "solve_covering", lambda *a, **k: calls.append(a) or solve(*a, **k))
    programs = Programs(hdsolve.family("staircase-plus"))
    assert not calls
    for _ in range(2):
        programs.psi(1)
        programs.gamma(1)
    assert list(programs.solved) == [("gamma", 1), ("gamma", 3), ("phi", 1), ("psi", 1)]
    assert len(calls) == 4


def test_a_larger_class_is_the_same_with_and_without_floats_and_workers(tmp_path):
    table = hdsolve.family("random-bandit:80,16,seed=1")
    guided = hdsolve.allocations(table, workers=2, certificate=tmp_path / "a.cert")
    assert checker.check(tmp_path / "a.cert")[1][0]["k_psi"] == guided.k_psi
    assert solve_allocations(table, Run(), parameters=AllocationParameters(float_guide=False)) == guided


def test_the_float_guide_saves_exact_pivots():
    def exact_pivots(parameters):
        solver = AllocationSolver(hdsolve.family("random-bandit:30,8,seed=1"), Run(), parameters=parameters)
        drive(solver, Run())
        return solver.statistics.exact_pivots

    guided = AllocationParameters(guided_from=1)
    assert 2 * exact_pivots(guided) < exact_pivots(guided.without("float_guide"))
