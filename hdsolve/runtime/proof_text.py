"""Proof steps, written by kernels into an array of bytes, exactly as `proof.encode_step` spells them.

Each function writes at `text[at]` and returns where the next thing goes. Every item is followed by a comma,
which the bracket that closes its list overwrites. The caller must make sure that there is room.
"""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel

_OPEN, _CLOSE, _COMMA, _NEWLINE, _ZERO = b"[],\n0"


def step_opening(name: str) -> Array:
    """The start of a step, for `open_step`. Keep it in a constant of the module."""
    return np.frombuffer(f'["{name}",'.encode(), np.uint8)


@inner_kernel
def open_step(text: Array, at: int, opening: Array) -> int:
    for i in range(len(opening)):
        text[at + i] = opening[i]
    return at + len(opening)


@inner_kernel
def write_number(text: Array, at: int, number: int) -> int:
    """Write a whole number that is not negative. Unsigned division is the faster."""
    ten = np.uint64(10)
    end = at + 1
    rest = np.uint64(number) // ten
    while rest:
        end += 1
        rest //= ten
    rest = np.uint64(number)
    for place in range(end - 1, at - 1, -1):
        text[place] = np.uint64(_ZERO) + rest % ten
        rest //= ten
    text[end] = _COMMA
    return end + 1


@inner_kernel
def open_list(text: Array, at: int) -> int:
    text[at] = _OPEN
    return at + 1


@inner_kernel
def close_list(text: Array, at: int) -> int:
    if text[at - 1] == _COMMA:
        at -= 1
    text[at] = _CLOSE
    text[at + 1] = _COMMA
    return at + 2


@inner_kernel
def close_step(text: Array, at: int) -> int:
    at = close_list(text, at)
    text[at - 1] = _NEWLINE
    return at
