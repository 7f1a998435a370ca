"""The symmetries that the average search uses, and the steps that declare them in its proof.

Lemmas cite symmetries by number. So when a resumed run finds a larger group, the steps of the earlier one stay,
and those of the new one follow them.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.runtime.checkpoint import Saved
from hdsolve.runtime.proof import encode_step
from hdsolve.runtime.run import Run
from hdsolve.runtime.spool import Spool
from hdsolve.symmetry import Group, find_symmetry
from hdsolve.trees.average.kernels.layout import AverageData
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.task import Task

# A checkpoint of version 1 holds no steps, and its lemmas cite the very list that these limits give.
_MOST_OPENINGS = 24
_MOST_ELEMENTS = 200
_MOST_IMAGES = 2**23
# If the mean orbit has fewer queries, keeping track of many elements costs more than it saves.
_LEAST_MEAN_ORBIT = 2


class DeclaredSymmetries(NamedTuple):
    """Elements of a group, its generators first. The proof numbers them from `first_number`."""

    group: Group
    row_images: Array
    query_images: Array
    first_number: int
    steps: Spool  # They declare these, after those of earlier groups. Empty if no proof is wanted.

    def added_to(self, data: AverageData) -> AverageData:
        return data._replace(
            row_images=self.row_images, query_images=self.query_images, first_symmetry=self.first_number
        )


def find_symmetries(
    task: Task, run: Run, parameters: AverageParameters, colours: Sequence[Hashable] | None
) -> DeclaredSymmetries:
    """The symmetries that keep the task's first query and each row's colour."""
    return _declare(task, run, _find_group(task, run, parameters, colours), Spool())


def resume_symmetries(
    task: Task, run: Run, parameters: AverageParameters, colours: Sequence[Hashable] | None, saved: Saved
) -> tuple[DeclaredSymmetries, bool]:
    """A checkpoint's symmetries, completed if their search was cut short, and whether their group has grown."""
    if saved.version == 1:
        rows, queries, base, order = saved.state["group"]
        fields = {"rows": rows, "queries": queries, "base": base, "order": order, "complete": False}
        group = Group.from_json(fields, task.problem)
        steps = _declare(task, run, group, Spool(), lists_all=True).steps
    else:
        group = Group.from_json(saved.state["group"], task.problem)
        steps = Spool(saved.proof("symmetries"))
    has_grown = False
    if not group.complete:
        found = _find_group(task, run, parameters, colours)
        has_grown = _is_larger(found, group)
        group = found if has_grown else replace(group, complete=found.complete)
    return _declare(task, run, group, steps), has_grown


def _find_group(
    task: Task, run: Run, parameters: AverageParameters, colours: Sequence[Hashable] | None
) -> Group:
    if not parameters.symmetry:
        return replace(Group.trivial(task.problem), complete=False)
    budget = run.budget.part(run.budget.remaining * parameters.symmetry_share)
    fixed = () if task.first is None else (task.first,)
    return find_symmetry(task.problem, budget, colours=colours, fixed=fixed)


def _is_larger(found: Group, saved: Group) -> bool:
    """Its orbits must also be unions of the saved ones, so that a mix of trees is no worse when shuffled by it."""
    return found.order > saved.order and bool((found.row_orbits[saved.rows] == found.row_orbits).all())


def _declare(
    task: Task, run: Run, group: Group, steps: Spool, *, lists_all: bool = False
) -> DeclaredSymmetries:
    """List a group's elements, and add their steps to the earlier ones unless those end with them already."""
    words: list[list[int]] = []
    row_images = group.rows
    query_images = group.queries
    has_large_orbits = task.problem.queries >= _LEAST_MEAN_ORBIT * len(np.unique(group.query_orbits))
    if lists_all or has_large_orbits or not task.problem.rules.stops_at_one_label:
        row_images, query_images, words = _list_elements(group, task.first)
    if run.proof is None:
        return DeclaredSymmetries(group, row_images, query_images, first_number=0, steps=steps)
    earlier_steps = b"".join(steps.chunks())
    declared = earlier_steps.count(b"\n")
    first_number = declared - len(row_images)
    if first_number >= 0 and earlier_steps.endswith(_steps(group, words, first_number)):
        return DeclaredSymmetries(group, row_images, query_images, first_number, steps)
    steps.add(_steps(group, words, declared))
    return DeclaredSymmetries(group, row_images, query_images, first_number=declared, steps=steps)


def _steps(group: Group, words: list[list[int]], first_number: int) -> bytes:
    generators = zip(group.rows, group.queries, strict=True)
    steps = [encode_step("symmetry", rows, queries) for rows, queries in generators]
    steps += [encode_step("product", [letter + 2 * first_number for letter in word]) for word in words]
    return b"".join(steps)


def _list_elements(group: Group, first: int | None) -> tuple[Array, Array, list[list[int]]]:
    """The generators, then the elements that fix each first query: those are what fix most symmetric sets.

    Returns their images of the rows and of the queries, and for each after the generators a word in earlier ones.
    """
    if not group:
        return group.rows, group.queries, []
    rows = list(group.rows)
    queries = list(group.queries)
    words: list[list[int]] = []
    room = _MOST_IMAGES // (group.rows.shape[1] + group.queries.shape[1])
    openings = [first] if first is not None else np.unique(group.query_orbits)[:_MOST_OPENINGS].tolist()
    for query in openings:
        stabiliser = group.fix_query(query)
        start = len(rows)
        rows += list(stabiliser.rows)
        queries += list(stabiliser.queries)
        words += stabiliser.product_words(range(len(group)))
        # Multiply out breadth first. An element is known by its images of the base.
        seen = {group.base.tobytes(), *(images[group.base].tobytes() for images in stabiliser.rows)}
        at = start
        while at < len(rows) < min(room, start + _MOST_ELEMENTS):
            for generator, images in enumerate(stabiliser.rows[:, rows[at][group.base]]):
                if images.tobytes() not in seen:
                    seen.add(images.tobytes())
                    rows.append(stabiliser.rows[generator].take(rows[at]))
                    queries.append(stabiliser.queries[generator].take(queries[at]))
                    words.append([2 * at, 2 * (start + generator)])
            at += 1
    _add_conjugates(group, rows, queries, words, min(room, len(rows) + _MOST_ELEMENTS))
    return np.array(rows, np.int32), np.array(queries, np.int32), words


def _add_conjugates(
    group: Group, rows: list[Array], queries: list[Array], words: list[list[int]], room: int
) -> None:
    """Add the elements that are like the one which fixes the most queries, such as all swaps of two colours.

    They fix the most paths of queries too, and so the sets that lie deeper in the tree.
    """
    subgroup = group
    numbers = range(len(group))
    # Each stabiliser is that of the smallest orbit, so that the last one fixes much.
    while len(rows) < room:
        orbit_sizes = np.bincount(subgroup.query_orbits[: group.queries.shape[1]])
        moved = np.flatnonzero(orbit_sizes > 1)
        if len(moved) == 0:
            break
        smaller = subgroup.fix_query(int(moved[orbit_sizes[moved].argmin()]))
        if not smaller:
            break
        words += smaller.product_words(numbers)
        numbers = range(len(rows), len(rows) + len(smaller))
        rows += list(smaller.rows)
        queries += list(smaller.queries)
        subgroup = smaller
    fixed = [np.count_nonzero(images == np.arange(len(images))) for images in queries]
    waiting = [int(np.argmax(fixed))]
    seen = {rows[waiting[0]].tobytes()}
    row_inverses = np.argsort(group.rows, axis=1)
    query_inverses = np.argsort(group.queries, axis=1)
    for at in waiting:
        for generator in range(len(group)):
            images = group.rows[generator][rows[at][row_inverses[generator]]]
            if images.tobytes() not in seen and len(rows) < room:
                seen.add(images.tobytes())
                waiting.append(len(rows))
                rows.append(images)
                queries.append(group.queries[generator][queries[at][query_inverses[generator]]])
                words.append([2 * generator + 1, 2 * at, 2 * generator])
