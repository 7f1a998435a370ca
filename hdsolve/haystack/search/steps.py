"""The proof steps that kernels write. With no room for text, nothing is written."""

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.haystack.search.arrays import (
    ASSUME,
    CASES,
    UPTO,
    WITH,
    DescentCounters,
    DescentStack,
    NodeArrays,
    StackedMove,
    WholeMultipliers,
)
from hdsolve.runtime.proof_text import (
    close_list,
    close_step,
    open_list,
    open_step,
    step_opening,
    write_number,
)

_ASSUME_STEP = step_opening("assume")
_UPTO_STEP = step_opening("upto")
_WITH_STEP = step_opening("with")
_CASES_STEP = step_opening("cases")
_BOUND_STEP = step_opening("bound")
_DROP_STEP = step_opening("drop")


@inner_kernel
def write_move(stack: DescentStack, move: StackedMove) -> None:
    text = stack.text
    if len(text) == 0:
        return
    counters: DescentCounters = stack.counters[0]
    if move.kind == ASSUME:
        opening = _ASSUME_STEP
    elif move.kind == UPTO:
        opening = _UPTO_STEP
    elif move.kind == WITH:
        opening = _WITH_STEP
    elif move.kind == CASES:
        opening = _CASES_STEP
    else:
        # The other moves follow from what has been refuted, and need no step.
        return
    at = open_step(text, counters.written, opening)
    at = write_number(text, at, move.subject)
    if move.kind == ASSUME:
        at = write_number(text, at, move.block)
    counters.written = close_step(text, at)


@inner_kernel
def write_bound(
    stack: DescentStack, nodes: NodeArrays, whole: WholeMultipliers, level: int, upto: int
) -> None:
    """The multipliers refute every k of the node up to `upto`."""
    text = stack.text
    if len(text) == 0:
        return
    counters: DescentCounters = stack.counters[0]
    at = open_step(text, counters.written, _BOUND_STEP)
    at = write_number(text, at, upto)
    at = _write_multipliers(text, at, nodes, whole, level)
    counters.written = close_step(text, at)


@inner_kernel
def write_drop(
    stack: DescentStack, nodes: NodeArrays, whole: WholeMultipliers, level: int, count: int
) -> None:
    """The node at `level` branches on a query, and one child's multipliers refute `count` of its blocks."""
    text = stack.text
    if len(text) == 0:
        return
    counters: DescentCounters = stack.counters[0]
    newest = nodes.frames[level].constraints
    at = open_step(text, counters.written, _DROP_STEP)
    at = write_number(text, at, nodes.queries[newest])
    at = open_list(text, at)
    for i in range(count):
        at = write_number(text, at, int64(stack.dropped_blocks[i]))
    at = close_list(text, at)
    at = write_number(text, at, whole.values[newest])
    at = _write_multipliers(text, at, nodes, whole, level)
    counters.written = close_step(text, at)


@inner_kernel
def _write_multipliers(text: Array, at: int, nodes: NodeArrays, whole: WholeMultipliers, level: int) -> int:
    at = write_number(text, at, whole.totals[0].scale)
    at = open_list(text, at)
    for i in range(nodes.frames[level].constraints):
        if whole.values[i]:
            at = write_number(text, at, nodes.queries[i])
            at = write_number(text, at, whole.values[i])
    return close_list(text, at)
