"""The steps of a proof about covers, written while the search runs. docs/certificates/covers.md defines them."""

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.covering.layout import CliqueCuts, CoverData, CoverRegisters, CoverState
from hdsolve.runtime.proof_text import (
    close_list,
    close_step,
    open_list,
    open_step,
    step_opening,
    write_number,
)

_ASK = step_opening("ask")
_LAST = step_opening("last")
_BAN = step_opening("ban")
_REFUTE = step_opening("refute")
_DROP = step_opening("drop")


@inner_kernel
def write_ask(state: CoverState, query: int) -> None:
    """["ask", query]"""
    if len(state.text) == 0:
        return
    registers: CoverRegisters = state.registers[0]
    at = open_step(state.text, registers.text_bytes, _ASK)
    at = write_number(state.text, at, query)
    registers.text_bytes = close_step(state.text, at)


@inner_kernel
def write_last(data: CoverData, state: CoverState, pairs: Array) -> None:
    """["last", rows], with two rows for each pair."""
    if len(state.text) == 0:
        return
    registers: CoverRegisters = state.registers[0]
    at = open_list(state.text, open_step(state.text, registers.text_bytes, _LAST))
    for pair in pairs:
        at = _write_pair(data, state.text, at, int64(pair))
    registers.text_bytes = close_step(state.text, close_list(state.text, at))


@inner_kernel
def write_drop(state: CoverState, queries: Array) -> None:
    """["drop", queries], in which each dropped query is followed by its replacement."""
    if len(state.text) == 0:
        return
    registers: CoverRegisters = state.registers[0]
    at = open_list(state.text, open_step(state.text, registers.text_bytes, _DROP))
    for query in queries:
        at = write_number(state.text, at, int64(query))
    registers.text_bytes = close_step(state.text, close_list(state.text, at))


@inner_kernel
def write_multipliers(data: CoverData, state: CoverState, is_refutation: bool) -> None:
    """["refute", scale, rows, multipliers] or ["ban", …], for the lines whose multiplier is not 0.

    If there are cuts, their rows and their multipliers follow, as two more lists.
    """
    text = state.text
    if len(text) == 0:
        return
    registers: CoverRegisters = state.registers[0]
    numbers = state.relaxation.numbers
    pairs = numbers[: registers.pair_lines]
    at = registers.text_bytes
    at = open_step(text, at, _REFUTE) if is_refutation else open_step(text, at, _BAN)
    at = open_list(text, write_number(text, at, data.scale))
    for pair in pairs:
        if state.multipliers[pair] > 0:
            at = _write_pair(data, text, at, int64(pair))
    at = open_list(text, close_list(text, at))
    for pair in pairs:
        if state.multipliers[pair] > 0:
            at = write_number(text, at, state.multipliers[pair])
    at = close_list(text, at)
    if registers.lines > registers.pair_lines:
        at = _write_cuts(state.cuts, numbers[registers.pair_lines : registers.lines], text, at)
    registers.text_bytes = close_step(text, at)


@inner_kernel
def _write_cuts(cuts: CliqueCuts, numbers: Array, text: Array, at: int) -> int:
    at = open_list(text, at)
    for cut in numbers:
        if cuts.multipliers[cut] > 0:
            at = open_list(text, at)
            for place in range(cuts.needs[cut] + 1):
                at = write_number(text, at, cuts.rows[cut, place])
            at = close_list(text, at)
    at = open_list(text, close_list(text, at))
    for cut in numbers:
        if cuts.multipliers[cut] > 0:
            at = write_number(text, at, cuts.multipliers[cut])
    return close_list(text, at)


@inner_kernel
def _write_pair(data: CoverData, text: Array, at: int, pair: int) -> int:
    at = write_number(text, at, data.pairs[pair, 0])
    return write_number(text, at, data.pairs[pair, 1])
