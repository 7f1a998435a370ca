"""Kernels spell a step exactly as Python does."""

import numba
import numpy as np
import pytest

from hdsolve.runtime import proof_text
from hdsolve.runtime.proof import encode_step

OPENING = proof_text.step_opening("needs")


@numba.njit
def write(text, number, numbers):
    at = proof_text.write_number(text, proof_text.open_step(text, np.int64(0), OPENING), number)
    at = proof_text.open_list(text, at)
    for each in numbers:
        at = proof_text.write_number(text, at, each)
    return proof_text.close_step(text, proof_text.close_list(text, at))


@pytest.mark.parametrize(("number", "numbers"), [(0, []), (9, [10, 0, 99, 100]), (2**63 - 1, [10**18])])
def test_a_step(number, numbers):
    text = np.zeros(200, np.uint8)
    end = write(text, number, np.array(numbers, np.int64))
    assert text[:end].tobytes() == encode_step("needs", number, numbers)
