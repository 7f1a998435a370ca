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
_SPINE = step_opening("spine")


@inner_kernel
def write_lemma(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """["needs", value, depth, rows, symmetries] or ["hides", value, depth, rows, rows of the witness]

    With multipliers it is ["spine", value, depth, rows, symmetries, scale, prices, Kraft's multipliers].
    """
    text = state.lemmas
    rows = state.rows[frame.rows_at : frame.rows_at + frame.size]
    is_witnessed = frame.stage == WITNESSED
    has_spine = frame.spine_scale > 0 and not is_witnessed
    opening = _SPINE if has_spine else _NEEDS
    at = open_step(text, state.registers[0].lemma_bytes, _HIDES if is_witnessed else opening)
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
    if has_spine:
        at = _write_multipliers(state, frame, at)
    state.registers[0].lemma_bytes = close_step(text, at)


@inner_kernel
def _write_multipliers(state: AverageState, frame: AverageFrame, at: int) -> int:
    text = state.lemmas
    level = state.registers[0].top
    at = write_number(text, at, frame.spine_scale)
    at = open_list(text, at)
    for row in state.rows[frame.rows_at : frame.rows_at + frame.size]:
        at = write_number(text, at, state.prices[level, row])
    at = close_list(text, at)
    at = open_list(text, at)
    for step in range(frame.spine_steps):
        at = write_number(text, at, state.kraft[level, step])
    return close_list(text, at)
