"""Sets of rows as Python integers, whose bit f stands for row f."""

import numpy as np

from hdsolve._jit.kernels import Array


def row_sets(members: Array) -> list[int]:
    """The set of each line of a Boolean (sets, rows) array."""
    packed = np.packbits(members, axis=1, bitorder="little")
    return [int.from_bytes(line.tobytes(), "little") for line in packed]


def all_rows(count: int) -> int:
    return (1 << count) - 1
