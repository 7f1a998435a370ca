"""What kernels may assume of their integers."""

import numba
import pytest

from hdsolve._jit.pipeline import KernelCompiler

LARGEST = 2**63 - 1


def _grows_in_place(x):
    y = x
    y += 1
    return y > x


@pytest.mark.parametrize(
    ("holds_without_overflow", "edge"),
    [
        (lambda x: x + 1 > x, LARGEST),
        (lambda x: x - 1 < x, -LARGEST - 1),
        (lambda x: x * 2 > 0, LARGEST),
        (_grows_in_place, LARGEST),
    ],
)
def test_overflow_wraps_around(holds_without_overflow, edge):
    compiled = numba.njit(holds_without_overflow, pipeline_class=KernelCompiler)
    assert compiled(5)
    assert not compiled(edge)
