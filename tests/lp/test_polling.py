"""A stop is heard soon in every phase of a solve: the work between two polls does not grow with the program."""

import sys
from fractions import Fraction

import numpy as np
import pytest

from hdsolve.lp import StoppedError, modular, polling, solve_covering


class LineCounter:
    """A `stop` that never stops, and notes the most lines of Python that ran between two of its calls."""

    def __init__(self):
        self.lines = self.most = 0

    def __call__(self):
        self.most = max(self.most, self.lines)
        self.lines = 0
        return False

    def trace(self, *_):
        self.lines += 1
        return self.trace


def wide(size):
    """Like the randomized game: equal costs and small entries, so that ratio tests are full of ties."""
    return [1] * size, np.random.default_rng(0).integers(1, 4, (3, size)), [1] * 3


def tall(size):
    return [3, 4, 5], np.random.default_rng(0).integers(1, 4, (size, 3)), [Fraction(1, 3)] * size


def free(size):
    return [Fraction(0)] * size, np.random.default_rng(0).integers(1, 4, (3, size)).tolist(), [1] * 3


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize("shape", [wide, tall, free])
def test_the_lines_between_polls_do_not_grow_with_the_program(shape, guided, monkeypatch):
    expected = solve_covering(*shape(3000), guided=guided)
    monkeypatch.setattr(polling, "_WORK_PER_POLL", 1000)
    program, counter, tracer = shape(3000), LineCounter(), sys.gettrace()
    sys.settrace(counter.trace)
    try:
        found = solve_covering(*program, stop=counter, guided=guided)
    finally:
        sys.settrace(tracer)
    counter()
    assert found == expected
    assert counter.most < 5000


class Counted(int):
    """An integer that counts its multiplications, which NumPy does without running a line of the solver."""

    products = 0

    def __mul__(self, other):
        Counted.products += 1
        return int(self) * other


@pytest.mark.parametrize("shape", [(2, 5000), (5000, 2)])
def test_products_of_long_numbers_are_cut_along_either_side(shape):
    seen = [Counted.products]
    matrix, work = np.empty(shape, object), polling.long_work(10_000)
    matrix.fill(Counted(3))
    total = polling.product(matrix, np.ones(shape[1], object), work, lambda: seen.append(Counted.products))
    assert total.tolist() == [3 * shape[1]] * shape[0]
    assert 0 < max(np.diff([*seen, Counted.products])) * work <= polling._WORK_PER_POLL


def test_one_elimination_is_cut_into_slices(monkeypatch):
    rng = np.random.default_rng(0)
    matrix, right = rng.integers(-9, 9, (30, 30)), np.ones(30, object)
    columns, eliminate = [], modular._eliminate_all
    monkeypatch.setattr(modular, "_CELLS_PER_SLICE", 2000)
    monkeypatch.setattr(modular, "_KEPT_PRIMES", 0)
    monkeypatch.setattr(modular, "_eliminate_all", lambda *a: columns.append(a[4] - a[3]) or eliminate(*a))
    det, solution = modular.solve_square(matrix, right, lambda: columns.append(0))
    assert (matrix @ solution).tolist() == [det] * 30
    assert max(np.add(columns[1:], columns[:-1])) == 3


@pytest.mark.parametrize("guided", [False, True])
def test_a_stop_at_any_poll_is_obeyed(guided):
    polls = []
    solve_covering(*wide(20), stop=lambda: polls.append(False), guided=guided)
    for count in range(len(polls)):
        with pytest.raises(StoppedError):
            solve_covering(*wide(20), stop=iter([*polls[:count], True]).__next__, guided=guided)
