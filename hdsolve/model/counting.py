"""Lower bounds that need no search: they count how many rows a tree of some depth can finish or tell apart."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import or_

from hdsolve.model.problem import Problem


def counting_bounds(
    problem: Problem, weights: Sequence[int], parted: Sequence[int] = ()
) -> tuple[Fraction, Fraction]:
    """A bound on the worst case, and one on the average under `weights`, both in `Problem.cost_unit`.

    Under `identify` with uncertain cells only the rows of `parted` are counted; `parted_rows` finds some.
    """
    most_blocks = max(1, int(problem.responses.max()))
    if problem.rules.stops_at_one_label:
        labels = problem.labels.tolist()
        label_weights: dict[int, int] = defaultdict(int)
        for row in range(problem.rows) if problem.rules.certain_cells else parted:
            label_weights[labels[row]] += weights[row]
        depth, total = _code_lengths(list(label_weights.values()), most_blocks)
    else:
        most_finished = max(1, int(problem.finished_counts.max()))
        depth, total = _fill_levels(sorted(weights, reverse=True), most_finished, most_blocks)
    return _path_cost(problem, Fraction(depth)), _path_cost(problem, Fraction(total, sum(weights)))


def _path_cost(problem: Problem, length: Fraction) -> Fraction:
    """The least cost of so many different queries, of which one is a guess if the goal has any.

    Between whole lengths it is linear. It is then convex, so a mean length bounds the mean cost (Jensen).
    """
    if problem.rules.unit_cost:
        return length
    costs = problem.costs.tolist()
    ending = [costs.pop()] if problem.rules.has_guesses else []
    steps = [*ending, *sorted(costs), 0]
    whole = int(length)
    cost: Fraction = sum(steps[:whole]) + (length - whole) * steps[whole]
    return cost


def parted_rows(problem: Problem, candidates: Iterable[int]) -> list[int]:
    """Each candidate in turn, if some query parts it from each earlier one of another label.

    Such rows never share a leaf, as other rows with uncertain cells may.
    """
    table = problem.table
    kept: list[int] = []
    # Masks over `kept`: the rows of each label, and for each query the rows that allow each response.
    of_label: dict[int, int] = defaultdict(int)
    allowing: list[dict[int, int]] = [defaultdict(int) for _ in range(problem.queries)]
    for row in candidates:
        label = int(problem.labels[row])
        cells = [table._responses_of(code) for code in table.codes[row].tolist()]
        bit = 1 << len(kept)
        unparted = (bit - 1) & ~of_label[label]
        for masks, cell in zip(allowing, cells, strict=True):
            unparted &= reduce(or_, (masks[response] for response in cell))
        if unparted:
            continue
        kept.append(row)
        of_label[label] |= bit
        for masks, cell in zip(allowing, cells, strict=True):
            for response in cell:
                masks[response] |= bit
    return sorted(kept)


def _fill_levels(weights: list[int], most_finished: int, most_blocks: int) -> tuple[int, int]:
    """Level d has at most most_blocks^(d − 1) queries. Let each finish the most rows possible, heaviest first."""
    depth = 0
    total = 0
    placed = 0
    room = most_finished
    while placed < len(weights):
        depth += 1
        total += depth * sum(weights[placed : placed + room])
        placed += room
        room *= most_blocks
    return depth, total


def _code_lengths(weights: list[int], most_blocks: int) -> tuple[int, int]:
    """A tree is a prefix code for the labels, so it beats neither the shortest code nor Huffman's."""
    if len(weights) <= 1:
        return 0, 0
    depth = 0
    while most_blocks**depth < len(weights):
        depth += 1
    # With these labels of weight 0, every merge takes a full set of blocks.
    padding = (1 - len(weights)) % (most_blocks - 1)
    heap = sorted(weights + [0] * padding)
    total = 0
    while len(heap) > 1:
        merged = sum(heapq.heappop(heap) for _ in range(most_blocks))
        heapq.heappush(heap, merged)
        total += merged
    return depth, total
