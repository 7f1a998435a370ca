"""Lemmas, written as the lines of a certificate while the search runs."""

from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.trees.average.kernels.layout import HIDDEN, Board, Stack

_NEEDS, _HIDES = (np.frombuffer(text, np.uint8) for text in (b'["needs",', b'["hides",'))
_OPEN, _CLOSE, _COMMA, _NEWLINE, _ZERO = b"[],\n0"


@inner_kernel
def _number(log: Array, at: int, number: int) -> int:
    """Write a number and a comma."""
    end, rest = at + 1, number
    while rest >= 10:
        end, rest = end + 1, rest // 10
    for i in range(end - 1, at - 1, -1):
        log[i], number = _ZERO + number % 10, number // 10
    log[end] = _COMMA
    return end + 1


@inner_kernel
def _close(log: Array, at: int) -> int:
    at -= log[at - 1] == _COMMA
    log[at], log[at + 1] = _CLOSE, _COMMA
    return int(at + 2)


@inner_kernel
def log_lemma(board: Board, stack: Stack, frame: Any) -> None:
    """["needs", value, depth, rows, symmetries] or ["hides", value, depth, rows, rows of the witness]"""
    log, ints, at = stack.log, stack.ints, stack.registers[0].logged
    by_witness = frame.stage == HIDDEN
    for i in range(len(_NEEDS)):
        log[at + i] = _HIDES[i] if by_witness else _NEEDS[i]
    at = _number(log, _number(log, at + len(_NEEDS), frame.floor), frame.depth)
    log[at], at = _OPEN, at + 1
    for i in range(frame.rows, frame.rows + frame.size):
        at = _number(log, at, int64(ints[i]))
    at = _close(log, at)
    log[at], at = _OPEN, at + 1
    start, count = (frame.rows, frame.size) if by_witness else (frame.symmetries, frame.used_count)
    for i in range(start, start + count):
        if not by_witness or board.witness[ints[i]]:
            at = _number(log, at, int64(ints[i]))
    at = _close(log, _close(log, at))
    log[at - 1] = _NEWLINE
    stack.registers[0].logged = at
