"""The growing program in floats, against the exact solver."""

import numpy as np
import pytest

from hdsolve.lp import solve_covering
from hdsolve.lp.growing import GrowingProgram
from hdsolve.runtime.driver import complete


@pytest.mark.parametrize(("width", "largest"), [(1, 9), (4, 2), (12, 3), (12, 1000)])
def test_each_optimum_is_near_the_exact_one(width, largest):
    """Small entries make many ties."""
    matrix = np.random.default_rng(width).integers(1, largest + 1, (80, width))
    program = GrowingProgram(width)
    for height, line in enumerate(matrix, 1):
        program.add(line / largest)
        complete(program.solve())
        if height % 10 == 0:
            exact = float(solve_covering([1] * width, matrix[:height], [largest] * height).value)
            assert program.point.sum() == pytest.approx(exact)
            assert sum(program.duals.values()) == pytest.approx(exact)
            assert program.left_sides(program.point).min() == pytest.approx(1)


def test_a_point_that_has_drifted_is_found_afresh():
    program = GrowingProgram(2)
    program.add(np.array([1, 0.5]))
    program.add(np.array([0.5, 1]))
    complete(program.solve())
    program.point += 0.01
    complete(program.solve())
    assert program.point == pytest.approx([2 / 3, 2 / 3])
