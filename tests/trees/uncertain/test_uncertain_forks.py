"""Tolls that depend on a response: against brute force, against plain tolls, and wrong uses."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

from hdsolve.certificates import checker
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.uncertain.parameters import UncertainParameters
from hdsolve.trees.uncertain.solver import UncertainSolver
from tests.support.least_cost import certified
from tests.support.mutation import read_steps, write_steps
from tests.support.real_tables import RealCase


def with_lucky_tests(seed, faults=3):
    """Each fault has a dear test that finds it, and a cheap one that may. The last row has no fault."""
    rng = random.Random(seed)
    lines = []
    for row in range(faults + 1):
        cheap = [rng.choice([{0, 1}, {0, 1, 2}, {0, 2}]) if row == x else {0} for x in range(faults)]
        dear = [{int(row == x)} for x in range(faults)]
        lines.append(tuple(map(frozenset, [*cheap, *dear])))
    costs = [rng.randint(1, 4) for _ in range(faults)] + [rng.randint(20, 60) for _ in range(faults)]
    weights = tuple(rng.randint(1, 30) for _ in lines)
    return RealCase(tuple(lines), "identify", costs=tuple(map(Fraction, costs)), weights=weights)


def proof_of(case, path):
    solved = certified(least_average, case.task(memory=2**24), path)
    return solved, read_steps(path)


@pytest.mark.parametrize("seed", range(8))
def test_equals_brute_force(seed, tmp_path):
    case = replace(with_lucky_tests(seed), first=seed if seed < 2 else None)
    solved, steps = proof_of(case, tmp_path / "a.cert")
    assert any(step[0] == "forks" for step in steps)
    assert solved.lower == solved.upper == case.least_average_cost()


def test_forks_save_nodes_and_keep_the_value():
    outcomes = []
    for parameters in (UncertainParameters(), UncertainParameters(forks=False)):
        run = Run()
        solver = UncertainSolver(with_lucky_tests(0, faults=6).task(), run, parameters)
        outcomes.append((drive(solver, run).lower, solver.statistics))
    (value, statistics), (value_without, without) = outcomes
    assert value == value_without
    assert without.forked_rows == 0 < statistics.forked_rows
    assert statistics.nodes < without.nodes


FAULTS = {
    "swapped cases": (lambda row, fork, cases: (row, fork, cases[::-1]), "removes more tolls than it costs"),
    "a missing case": (lambda row, fork, cases: (row, fork, cases[:-1]), "a case for each"),
    "no case": (lambda row, fork, _: (row, fork, []), "a case for each"),
    "a certain cell": (lambda row, _, cases: (row, 3, cases[:1]), "a case for each"),
    "no such query": (lambda row, _, cases: (row, 6, cases), "is not a whole number"),
    "the row itself": (lambda row, fork, cases: (row, fork, [[[row], [1]]] * len(cases)), "the row's leaf"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_wrong_forks_are_rejected(fault, tmp_path):
    _, steps = proof_of(with_lucky_tests(0), tmp_path / "a.cert")
    damage, message = FAULTS[fault]
    step = next(step for step in steps if step[0] == "forks")
    step[1:] = damage(*step[1:])
    with pytest.raises(checker.CertificateError, match=message):
        checker.check(write_steps(tmp_path / "a.cert", steps))


def test_a_fork_that_is_not_yet_asked_counts_for_its_mean(tmp_path):
    """After a useless first query, row 0 has the cases 50 and 1, and row 1 the toll 50. That proves 155/4."""
    cells = tuple(tuple(map(frozenset, line)) for line in [({0, 1}, {0, 1}, {1}), ({0, 1}, {0}, {0})])
    case = RealCase(cells, "identify", costs=tuple(map(Fraction, [1, 1, 50])), first=0)
    solved, steps = proof_of(case, tmp_path / "a.cert")
    assert solved.lower == Fraction(79, 2)
    steps = [step for step in steps if step[0] not in ("spends", "plan")]
    (fields,) = (step[2] for step in steps if step[0] == "claim")
    fields.update(lower="155/4", upper=None)
    checker.check(write_steps(tmp_path / "a.cert", steps))
    fields.update(lower="39")
    with pytest.raises(checker.WrongProofError, match="do not reach the lower bound"):
        checker.check(write_steps(tmp_path / "a.cert", steps))
