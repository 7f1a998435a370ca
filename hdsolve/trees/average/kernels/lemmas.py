"""Lemmas, written as the lines of a certificate while the search runs."""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.runtime.proof_text import (
    close_list,
    close_step,
    open_list,
    open_step,
    step_opening,
    write_number,
)
from hdsolve.trees.average.kernels.layout import WITNESSED, AverageData, AverageFrame, AverageState

_NEEDS = step_opening("needs")
_HIDES = step_opening("hides")


@inner_kernel
def write_lemma(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """["needs", value, depth, rows, symmetries] or ["hides", value, depth, rows, rows of the witness]"""
    text = state.lemmas
    rows = state.rows[frame.rows_at : frame.rows_at + frame.size]
    is_witnessed = frame.stage == WITNESSED
    at = open_step(text, state.registers[0].lemma_bytes, _HIDES if is_witnessed else _NEEDS)
    at = write_number(text, at, frame.value)
    at = write_number(text, at, frame.depth)
    at = open_list(text, at)
    for row in rows:
        at = write_number(text, at, int64(row))
    at = close_list(text, at)
    at = open_list(text, at)
    if is_witnessed:
        for row in rows:
            if data.witness[row] > 0:
                at = write_number(text, at, int64(row))
    else:
        for i in range(frame.cited_count):
            at = write_number(text, at, data.first_symmetry + state.symmetries[frame.symmetries_at + i])
    at = close_list(text, at)
    state.registers[0].lemma_bytes = close_step(text, at)
