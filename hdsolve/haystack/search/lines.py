"""Proof steps, written by the kernels as the lines of a certificate. With no room for text, nothing is written."""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.haystack.search.state import (
    ASSUME,
    CASES,
    CONSTRAINTS,
    UPTO,
    WITH,
    WRITTEN,
    Multipliers,
    Nodes,
    Stack,
)

_NAMES = ("assume", "upto", "with", "cases", "bound", "drop")
_OPENINGS = np.array([list(f'["{name}",'.encode().ljust(12, b"\0")) for name in _NAMES], np.uint8)
_ASSUME, _UPTO, _WITH, _CASES, _BOUND, _DROP = range(len(_NAMES))
_COMMA, _OPEN, _CLOSE, _NEWLINE, _ZERO = b",[]\n0"


@inner_kernel
def _open(text: Array, at: int, name: int) -> int:
    for letter in _OPENINGS[name]:
        text[at] = letter
        at += letter != 0
    return at


@inner_kernel
def _number(text: Array, at: int, number: int) -> int:
    """A whole number and a comma."""
    end, power = at + 1, 10
    while power <= number:
        end, power = end + 1, power * 10
    left = np.uint64(number)
    for i in range(end - 1, at - 1, -1):
        text[i] = np.uint64(_ZERO) + left % np.uint64(10)
        left //= np.uint64(10)
    text[end] = _COMMA
    return end + 1


@inner_kernel
def _close(text: Array, at: int, then: int) -> int:
    at -= text[at - 1] == _COMMA
    text[at], text[at + 1] = _CLOSE, then
    return int(at + 2)


@inner_kernel
def _multipliers(text: Array, at: int, nodes: Nodes, whole: Multipliers, level: int) -> int:
    at = _number(text, at, whole.totals[0])
    text[at] = _OPEN
    at += 1
    for i in range(nodes.sizes[level, CONSTRAINTS]):
        if whole.values[i]:
            at = _number(text, _number(text, at, nodes.queries[i]), whole.values[i])
    return _close(text, _close(text, at, _COMMA), _NEWLINE)


@inner_kernel
def write_move(stack: Stack, move: Array) -> None:
    """The other moves follow from what has been refuted, and need no step."""
    kind, text = move[0], stack.text
    if len(text) and kind in (ASSUME, UPTO, WITH, CASES):
        name = _ASSUME if kind == ASSUME else _UPTO if kind == UPTO else _WITH if kind == WITH else _CASES
        at = _number(text, _open(text, stack.counters[WRITTEN], name), move[1])
        stack.counters[WRITTEN] = _close(text, _number(text, at, move[2]) if kind == ASSUME else at, _NEWLINE)


@inner_kernel
def write_bound(stack: Stack, nodes: Nodes, whole: Multipliers, level: int, upto: int) -> None:
    if len(stack.text):
        at = _number(stack.text, _open(stack.text, stack.counters[WRITTEN], _BOUND), upto)
        stack.counters[WRITTEN] = _multipliers(stack.text, at, nodes, whole, level)


@inner_kernel
def write_drop(stack: Stack, nodes: Nodes, whole: Multipliers, level: int, blocks: Array) -> None:
    """Blocks of the query that the node at `level` branches on, which its child's multipliers refute."""
    text, newest = stack.text, nodes.sizes[level, CONSTRAINTS]
    if len(text):
        at = _number(text, _open(text, stack.counters[WRITTEN], _DROP), nodes.queries[newest])
        text[at] = _OPEN
        at += 1
        for block in blocks:
            at = _number(text, at, block)
        at = _number(text, _close(text, at, _COMMA), whole.values[newest])
        stack.counters[WRITTEN] = _multipliers(text, at, nodes, whole, level)
