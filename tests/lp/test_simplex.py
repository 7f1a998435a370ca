"""The exact simplex against vertex enumeration, and against duality where that would take too long."""

import random
from fractions import Fraction

import numpy as np
import pytest

from hdsolve.lp import Basis, InfeasibleError, StoppedError, solve_covering
from hdsolve.lp.modular import _primes, solve_square
from hdsolve.lp.program import Program
from hdsolve.lp.tableau import Tableau
from tests.support.vertices import best_vertex, dot, solve_system


def seeded_program(seed):
    rng = random.Random(seed)
    width, height = rng.randint(1, 4), rng.randint(0, 5)
    odd = rng.choice([[], [], [-1, -2], [Fraction(1, 10**18)], [Fraction(2, 3), 10**400]])
    matrix = [[rng.choice([0, 1, 1, 2, *odd]) for _ in range(width)] for _ in range(height)]
    costs = [abs(rng.choice([0, 1, 1, 2, *odd])) for _ in range(width)]
    needs = [rng.choice([0, 1, 1, 2, *odd]) for _ in range(height)]
    floor = rng.choice([None, [Fraction(rng.randint(0, 2), 7) for _ in range(width)]])
    return costs, matrix, needs, floor


def assert_dual(found, costs, matrix, needs, floor=None):
    reduced = [cost - dot(found.duals, [row[j] for row in matrix]) for j, cost in enumerate(costs)]
    assert min([*reduced, *found.duals]) >= 0
    assert dot(found.duals, needs) + dot(reduced, floor or [0] * len(costs)) == found.value


@pytest.mark.parametrize("guided", [False, True])
def test_equals_vertex_enumeration(guided):
    infeasible = 0
    for seed in range(500):
        costs, matrix, needs, floor = seeded_program(seed)
        expected = best_vertex(costs, matrix, needs, floor)
        if expected is None:
            infeasible += 1
            with pytest.raises(InfeasibleError):
                solve_covering(costs, matrix, needs, floor=floor, guided=guided)
        else:
            found = solve_covering(costs, matrix, needs, floor=floor, guided=guided)
            assert (found.value, found.primal) == expected, seed
            assert_dual(found, costs, matrix, needs, floor)
            assert found.tight == tuple(
                i for i, row in enumerate(matrix) if dot(row, found.primal) == needs[i]
            )
    assert 20 < infeasible < 250


def test_any_guess_at_the_basis_is_corrected():
    rng = random.Random(0)
    for _ in range(150):
        matrix = np.array([[rng.randint(0, 3) for _ in range(6)] for _ in range(8)])
        matrix[:, rng.randrange(6)] += 1
        costs, size = [rng.randint(0, 2) for _ in range(6)], rng.randint(0, 6)
        program = Program(costs, matrix, [1] * 8, None, None)
        guess = Basis(tuple(rng.sample(range(8), size)), tuple(rng.sample(range(6), size)))
        basis, det, rises, *_ = Tableau(program).solve(guess)
        point = tuple(Fraction(entry, det) for entry in program.point(basis.variables, rises, det))
        assert point == solve_covering(costs, matrix, [1] * 8, guided=False).primal


@pytest.mark.parametrize("scale", [1, 10**25])
@pytest.mark.parametrize("seed", range(4))
def test_floats_find_the_basis_of_a_generic_program(seed, scale):
    rng = random.Random(seed)
    matrix = [[rng.randrange(100 * scale) for _ in range(15)] for _ in range(60)]
    costs, needs = [rng.randint(50, 99) for _ in range(15)], [1] * 60
    found, plain = (solve_covering(costs, matrix, needs, guided=guided) for guided in (True, False))
    assert found.pivots == 0 < plain.pivots
    assert found[:4] == plain[:4]
    assert all(dot(row, found.primal) >= 1 for row in matrix)
    assert_dual(found, costs, matrix, needs)


def test_a_violation_too_small_for_floats_is_found():
    needs = [1, 1 + Fraction(1, 10**30)]
    assert solve_covering([1], np.array([[1], [1]]), needs, guided=True).primal == (needs[1],)


def test_modular_elimination_equals_rational_elimination():
    rng = random.Random(1)
    for _ in range(200):
        order, size = rng.randint(1, 5), rng.choice([1, 9, 10**30])
        rows = [[rng.randint(-size, size) for _ in range(order + 1)] for _ in range(order)]
        system = np.array(rows, object)
        found = solve_square(system[:, :-1].astype(object if size > 9 else int), system[:, -1], None)
        assert (found and [Fraction(entry, found[0]) for entry in found[1]]) == solve_system(rows)


def test_a_prime_that_divides_the_determinant_leaves_it_to_the_tableau():
    prime = int(_primes()[0])
    found = solve_covering([1], np.array([[prime]]), [1], guided=True)
    assert (found.primal, found.pivots) == ((Fraction(1, prime),), 1)


@pytest.mark.parametrize("guided", [False, True])
def test_stops_when_asked(guided):
    with pytest.raises(StoppedError):
        solve_covering([1, 1], [[1, 2], [2, 1]], [1, 1], stop=lambda: True, guided=guided)


def test_refuses_a_negative_cost():
    with pytest.raises(ValueError, match="negative cost"):
        solve_covering([-1], [[1]], [1])
