"""Symmetry in the search: queries that a symmetry of the set exchanges cost the same, as in orbital branching."""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.trees.average.kernels.frames import new_stamp
from hdsolve.trees.average.kernels.layout import AverageData, AverageFrame, AverageState

# The group's generators head the list, and are never more.
_ALWAYS_CITED = 16


@inner_kernel
def keep_symmetries(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """Of the symmetries listed for a frame, keep those that map its set to itself."""
    if frame.size == len(data.weights):
        return
    rows = state.rows
    stamp = new_stamp(state)
    for at in range(frame.rows_at, frame.rows_at + frame.size):
        state.row_marks[rows[at]] = stamp
    kept = 0
    for at in range(frame.symmetries_at, frame.symmetries_at + frame.symmetry_count):
        symmetry = state.symmetries[at]
        images = data.row_images[symmetry]
        inside = 0
        while inside < frame.size and state.row_marks[images[rows[frame.rows_at + inside]]] == stamp:
            inside += 1
        if inside == frame.size:
            state.symmetries[frame.symmetries_at + kept] = symmetry
            kept += 1
    frame.symmetry_count = kept


@inner_kernel
def drop_images(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """Keep one option of each orbit."""
    stamp = new_stamp(state)
    frame.cited_count = min(frame.symmetry_count, _ALWAYS_CITED)
    end = frame.end_option
    frame.end_option = frame.first_option
    for at in range(frame.first_option, end):
        query = state.options[at].query
        if state.query_marks[query] != stamp:
            state.options[frame.end_option] = state.options[at]
            frame.end_option += 1
            _mark_orbit(data, state, frame, query, stamp)
    state.counters[0].symmetric_queries += end - frame.end_option


@inner_kernel
def _mark_orbit(data: AverageData, state: AverageState, frame: AverageFrame, query: int, stamp: int) -> None:
    """Mark a query's orbit under the cited symmetries. Another joins them only if it takes the query somewhere new."""
    symmetries = state.symmetries
    state.query_marks[query] = stamp
    state.orbit[0] = query
    size = _close_orbit(data, state, frame, int64(1), stamp)
    for at in range(frame.symmetries_at + frame.cited_count, frame.symmetries_at + frame.symmetry_count):
        symmetry = symmetries[at]
        if state.query_marks[data.query_images[symmetry, query]] != stamp:
            first_uncited = frame.symmetries_at + frame.cited_count
            symmetries[at] = symmetries[first_uncited]
            symmetries[first_uncited] = symmetry
            frame.cited_count += 1
            size = _close_orbit(data, state, frame, size, stamp)


@inner_kernel
def _close_orbit(data: AverageData, state: AverageState, frame: AverageFrame, size: int, stamp: int) -> int:
    """Extend `orbit[:size]` by all that the cited symmetries reach, breadth first; return its new size."""
    visited = 0
    while visited < size:
        for at in range(frame.symmetries_at, frame.symmetries_at + frame.cited_count):
            image = data.query_images[state.symmetries[at], state.orbit[visited]]
            if state.query_marks[image] != stamp:
                state.query_marks[image] = stamp
                state.orbit[size] = image
                size += 1
        visited += 1
    return size
