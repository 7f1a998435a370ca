"""Formulas beside the exact solver, which sees only numbers."""

import random

import sympy
from sympy import Rational

import hdsolve
from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.noise import read_noise


def exact(matrix, row, point, sigma2=1):
    """c and then γ of the row at that position from 1, or None at a pole."""
    rows = sympy.Matrix(matrix).tolist()
    numbers = {entry: entry.xreplace(point) for entry in set().union(*rows)}
    if not all(number.is_Rational for number in numbers.values()):
        return None
    texts = {entry: str(number) for entry, number in numbers.items()}
    table = hdsolve.Table([[texts[entry] for entry in entries] for entries in rows])
    optimum = Programs(table, read_noise("gaussian", str(sigma2))).gamma(int(table.source_rows[row - 1]))
    return [Rational(each) for each in (optimum.value, *optimum.vector)]


def holds(conditions, point):
    return all(bool(condition.xreplace(point)) for condition in conditions)


def values(formulas, point):
    """c and then γ of a result or a piece."""
    return [each.xreplace(point) for each in (formulas.c, *formulas.gamma)]


def branch(piecewise, point):
    """The value of the one branch that applies, or None. Two that apply are an error."""
    found = [value.xreplace(point) for value, condition in piecewise.args if condition.xreplace(point)]
    assert len(found) <= 1
    return found[0] if found else None


def rationals_to_try(result, low, high, count):
    """Seeded points, the ends, each rational breakpoint, and a point very near each side of every breakpoint."""
    rng = random.Random(0)
    points = [low, high, *(low + (high - low) * Rational(rng.randrange(1, 9973), 9973) for _ in range(count))]
    for breakpoint in result.breakpoints:
        near = breakpoint if breakpoint.is_Rational else Rational(str(breakpoint.evalf(25)))
        points += [near - Rational(1, 10**15), near, near + Rational(1, 10**15)]
    return points


def check_range(matrix, row, symbol, low, high, fixed=None, count=100):
    """The formula over a range, after holding its Piecewise and its pieces to the exact solver."""
    fixed = fixed or {}
    result = hdsolve.allocation_formulas(matrix, row, over=(symbol, low, high), at=fixed)
    for value in rationals_to_try(result, Rational(low), Rational(high), count):
        point = {symbol: value}
        wanted = exact(matrix, row, point | fixed)
        pieces = [values(piece, point) for piece in result.pieces if holds(piece.conditions, point)]
        assert pieces == ([wanted] if wanted else []), point
        branches = [branch(each, point) for each in (result.c, *result.gamma)]
        assert branches == (wanted or [None] * len(branches)), point
        assert holds(result.conditions, point) == bool(wanted)
    return result


def random_matrix(seed, symbols, degree=1, poles=False):
    """Few different entries, so that ties, merged rows and changes of rivals are common."""
    rng = random.Random(seed)

    def entry():
        value = sympy.Integer(rng.randint(0, 3))
        if rng.random() < 0.4:
            value += rng.choice([-1, 1, 2]) * rng.choice(symbols) ** rng.randint(1, degree)
        if poles and rng.random() < 0.1:
            value /= symbols[0] - 1
        return value

    arms = rng.randint(2, 4)
    first = [sympy.Integer(3), *(entry() - 1 for _ in range(arms - 1))]
    rows = [first]
    for _ in range(rng.randint(1, 5)):
        rows.append(
            [mean if rng.random() < (0.3 if arm else 0.8) else entry() + 1 for arm, mean in enumerate(first)]
        )
    return sympy.Matrix(rows)
