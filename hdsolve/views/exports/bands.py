"""The heights in a picture of a tree that reads from left to right."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

from hdsolve.views.text.folding import TreeLine

Length = TypeVar("Length", int, float)


def band_middles(
    lines: Sequence[TreeLine],
    room_above: Sequence[Length],
    room_below: Sequence[Length],
    gap: Length,
    halve: Callable[[Length], Length],
) -> tuple[list[Length], Length]:
    """The middle of each box, and the height of the whole. Each line needs some room around its middle.

    Each subtree has a band of the picture to itself, and a parent sits midway between its first and its last child.
    A parent that is taller than its children widens the band. `halve` may round, to keep to whole pixels.
    """
    children: list[list[int]] = [[] for _ in lines]
    for at, line in enumerate(lines[1:], 1):
        children[line.parent].append(at)
    above = list(room_above)  # How far each band reaches from the middle of its box.
    below = list(room_below)
    offsets: list[Length] = [0] * len(lines)  # From the middle of the parent.
    for at in reversed(range(len(lines))):
        if not children[at]:
            continue
        for earlier, later in pairwise(children[at]):
            offsets[later] = offsets[earlier] + below[earlier] + gap + above[later]
        first = children[at][0]
        last = children[at][-1]
        centre = halve(offsets[last])
        for child in children[at]:
            offsets[child] -= centre
        above[at] = max(above[at], above[first] - offsets[first])
        below[at] = max(below[at], offsets[last] + below[last])
    middles = [above[0]]
    for at, line in enumerate(lines[1:], 1):
        middles.append(middles[line.parent] + offsets[at])
    return middles, above[0] + below[0]
