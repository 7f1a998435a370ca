"""Symmetry in the search: queries that a symmetry of the set exchanges cost the same."""

from typing import Any

from hdsolve._jit.kernels import inner_kernel
from hdsolve.trees.average.kernels.layout import Board, Stack

_GENERATORS = 16  # They head the list.


@inner_kernel
def keep_symmetries(board: Board, stack: Stack, frame: Any) -> None:
    """Of the symmetries listed for a frame, keep those that map its set to itself."""
    ints, stamp = stack.ints, stack.registers[0].stamp + 1
    if frame.size == len(board.weights):
        return
    stack.registers[0].stamp = stamp
    for i in range(frame.rows, frame.rows + frame.size):
        stack.marks[ints[i]] = stamp
    listed, frame.symmetry_count = frame.symmetry_count, 0
    for at in range(frame.symmetries, frame.symmetries + listed):
        images, i = board.row_images[ints[at]], 0
        while i < frame.size and stack.marks[images[ints[frame.rows + i]]] == stamp:
            i += 1
        if i == frame.size:
            ints[frame.symmetries + frame.symmetry_count] = ints[at]
            frame.symmetry_count += 1


@inner_kernel
def drop_images(board: Board, stack: Stack, frame: Any) -> None:
    """Keep one option of each orbit.

    Orbits are closed under the first `used_count` symmetries, which the proof cites. Another joins those
    only if it takes the option kept to somewhere new.
    """
    ints, queue, marks, stamp = stack.ints, stack.queue, stack.marks, stack.registers[0].stamp + 1
    stack.registers[0].stamp, frame.used_count = stamp, min(frame.symmetry_count, _GENERATORS)
    end, frame.end_option = frame.end_option, frame.first_option
    for at in range(frame.first_option, end):
        query = stack.options[at].query
        if marks[query] == stamp:
            continue
        stack.options[frame.end_option] = stack.options[at]
        frame.end_option += 1
        marks[query], queue[0], head, tail = stamp, query, 0, 1
        for i in range(frame.used_count - 1, frame.symmetry_count):
            symmetry = ints[frame.symmetries + i]
            if i >= frame.used_count and marks[board.query_images[symmetry, query]] != stamp:
                ints[frame.symmetries + i] = ints[frame.symmetries + frame.used_count]
                ints[frame.symmetries + frame.used_count] = symmetry
                frame.used_count, head = frame.used_count + 1, 0
            while head < tail:
                for used in range(frame.symmetries, frame.symmetries + frame.used_count):
                    image = board.query_images[ints[used], queue[head]]
                    if marks[image] != stamp:
                        marks[image], queue[tail] = stamp, image
                        tail += 1
                head += 1
