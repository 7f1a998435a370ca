"""Symmetry at the top of the search.

Once a block is refuted, so is its orbit under the symmetries that fix the path. The lightest blocks go first, as
they are the cheapest to refute, and the heavy ones then meet many queries that have few blocks left. The order is
known in advance, so the children's jobs need not wait for each other.
"""

from dataclasses import replace

import numpy as np

from hdsolve._jit.kernels import Array, lean_kernel
from hdsolve.haystack.search.descent import Orders
from hdsolve.haystack.search.jobs import Job, Progress, Symmetric, root_job, run_job, unpack_bans
from hdsolve.haystack.search.state import ASSUME, CASES, Layout, Target
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.proof import encode_step
from hdsolve.symmetry import Group, orbits

# A stabiliser costs about as much as this much work, plus some for each block.
_TRIAL_WORK = 3_000_000
_TRIAL_WORK_A_BLOCK = 400


def symmetric_root(group: Group, fractional: bool) -> Job:
    generators = zip(group.rows, group.queries, strict=True)
    preface = b"".join(encode_step("symmetry", rows, queries) for rows, queries in generators)
    return replace(root_job(group.rows.shape[1], fractional), preface=preface, symmetry=Symmetric(group, 0))


def take_turn(layout: Layout, job: Job, target: Target, orders: Orders, proving: bool) -> Progress:
    """Work on a job. One that has a group, and is not quickly refuted, branches once and hands the group down."""
    if job.symmetry is None:
        return run_job(layout, job, target, orders, proving)
    layout, (group, first), products = with_members(layout), job.symmetry, b""
    kind, query, block = job.moves[0]
    if kind == ASSUME:
        work = min(orders.work, _TRIAL_WORK + _TRIAL_WORK_A_BLOCK * len(layout.low))
        trial = run_job(layout, job, target, orders._replace(work=work), proving)
        if trial.witness is not None:
            return trial._replace(text=b"", jobs=[job])
        if not trial.jobs:
            return trial
        numbers = range(first, first + len(group))
        group = group.stabiliser(_on_blocks(layout, group), int(layout.start[query]) + block)
        if not group:
            return trial
        products = b"".join(encode_step("product", word) for word in group.product_words(numbers))
        first = numbers.stop
    once = run_job(layout, job, target, orders._replace(branches=1), proving)
    if len(once.jobs) != 1 or once.jobs[0].path == job.path or once.jobs[0].moves[-1][0] != CASES:
        return once
    return once._replace(
        text=once.text + products, jobs=_children(layout, once.jobs[0], Symmetric(group, first))
    )


def _children(layout: Layout, node: Job, symmetry: Symmetric) -> list[Job]:
    orbit = orbits(_on_blocks(layout, symmetry.group))
    banned, preface, children = unpack_bans(layout, node.banned), b"", []
    numbers = list(range(symmetry.first, symmetry.first + len(symmetry.group)))
    for move in reversed(node.moves[:-1]):
        at = layout.start[move[1]] + move[2]
        if not banned[at]:
            bits = np.packbits(banned).tobytes()
            children.append(replace(node, moves=(move,), banned=bits, preface=preface, symmetry=symmetry))
            banned[orbit == orbit[at]] = 1
            preface = encode_step("orbit", move[1], move[2], numbers)
    return [*children, replace(node, moves=node.moves[-1:], preface=preface)]


def _on_blocks(layout: Layout, group: Group) -> Array:
    """The group's action on the blocks: a block goes where one of its rows goes."""
    images = np.empty((len(group), len(layout.low)), np.int32)
    _map_blocks(layout.codes, layout.start, layout.members, group.rows, group.queries, images)
    return images


@lean_kernel
def _map_blocks(
    codes: Array, start: Array, members: Array, rows: Array, queries: Array, images: Array
) -> None:
    for g in range(len(images)):
        for x in range(len(codes)):
            image = queries[g, x]
            for at in range(start[x], start[x + 1]):
                images[g, at] = start[image] + max(1, codes[image, rows[g, members[at]]]) - 1


@lean_kernel
def _find_members(codes: Array, start: Array, members: Array) -> None:
    for x in range(len(codes)):
        for f in range(codes.shape[1]):
            if codes[x, f] != FINISHED:
                members[start[x] + codes[x, f] - 1] = f


def with_members(layout: Layout) -> Layout:
    """The layout with one row of each block."""
    if len(layout.members):
        return layout
    members = np.zeros(len(layout.low), np.int32)
    _find_members(layout.codes, layout.start, members)
    return layout._replace(members=members)
