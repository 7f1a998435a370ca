"""Symmetry at the top of the search, in the manner of orbital branching (Ostrowski, Linderoth, Rossi and Smriglio).

Once a block is refuted, so is its orbit under the symmetries that fix the path. The lightest blocks go first, as
they are the cheapest to refute, and the heavy ones then meet many queries that have few blocks left. The order is
known in advance, so the children's jobs need not wait for each other.
"""

from dataclasses import replace

import numpy as np

from hdsolve._jit.kernels import Array, lean_kernel
from hdsolve.haystack.parameters import HaystackStatistics
from hdsolve.haystack.search.arrays import ASSUME, CASES
from hdsolve.haystack.search.jobs import (
    JobSymmetry,
    RefutationJob,
    TurnOutcome,
    TurnRequest,
    root_job,
    run_job,
    unpack_bans,
)
from hdsolve.haystack.search.layout import BlockLayout, with_members
from hdsolve.runtime.proof import encode_step
from hdsolve.symmetry import Group, orbits


def symmetric_root(group: Group, fractional: bool) -> RefutationJob:
    """The whole search as one job, whose proof starts by declaring the group."""
    generators = zip(group.rows, group.queries, strict=True)
    return replace(
        root_job(group.rows.shape[1], fractional),
        preface=b"".join(encode_step("symmetry", rows, queries) for rows, queries in generators),
        symmetry=JobSymmetry(group=group, first=0),
    )


def take_turn(layout: BlockLayout, job: RefutationJob, request: TurnRequest) -> TurnOutcome:
    """Work on a job. One that has a group, and is not quickly refuted, branches once and hands the group down."""
    if job.symmetry is None:
        return run_job(layout, job, request)
    layout = with_members(layout)
    move = job.moves[0]
    if move.kind != ASSUME:
        return _branch_once(layout, job, request, job.symmetry, b"")

    parameters = request.parameters
    trial_work = parameters.trial_work + parameters.trial_work_per_block * len(layout.low)
    trial = run_job(layout, job, request._replace(work=min(request.work, trial_work)))
    if trial.witness_rows is not None:
        # The job keeps its group for the next turn, which has a better bound.
        return replace(trial, text=b"", jobs=[job])
    if not trial.jobs:
        return trial

    group = job.symmetry.group
    stabiliser = group.stabiliser(
        _action_on_blocks(layout, group), int(layout.start[move.subject]) + move.block
    )
    if not stabiliser:
        return trial
    numbers = job.symmetry.numbers
    products = b"".join(encode_step("product", word) for word in stabiliser.product_words(numbers))
    return _branch_once(layout, job, request, JobSymmetry(group=stabiliser, first=numbers.stop), products)


def _branch_once(
    layout: BlockLayout, job: RefutationJob, request: TurnRequest, symmetry: JobSymmetry, declarations: bytes
) -> TurnOutcome:
    """Make the job's move. If its node branches on a query, leave one job for each orbit of the blocks."""
    outcome = run_job(layout, job, request._replace(branchings=1))
    if len(outcome.jobs) != 1:
        return outcome
    (node,) = outcome.jobs
    if node.path == job.path or node.moves[-1].kind != CASES:
        return outcome
    children = _one_job_per_orbit(layout, node, symmetry, outcome.statistics)
    return replace(outcome, text=outcome.text + declarations, jobs=children)


def _one_job_per_orbit(
    layout: BlockLayout, node: RefutationJob, symmetry: JobSymmetry, statistics: HaystackStatistics
) -> list[RefutationJob]:
    """Each job starts by banning the orbit of the one before. The last holds only the node's CASES."""
    orbit = orbits(_action_on_blocks(layout, symmetry.group))
    banned = unpack_bans(node.banned, len(layout.low))
    preface = b""
    children = []
    for move in reversed(node.moves[:-1]):
        block = layout.start[move.subject] + move.block
        if banned[block]:
            continue
        bits = np.packbits(banned).tobytes()
        children.append(replace(node, moves=(move,), banned=bits, preface=preface, symmetry=symmetry))
        images = np.flatnonzero(orbit == orbit[block])
        banned[images] = 1
        statistics.symmetric_blocks += len(images) - 1
        preface = encode_step("orbit", move.subject, move.block, list(symmetry.numbers))
    children.append(replace(node, moves=node.moves[-1:], preface=preface))
    return children


def _action_on_blocks(layout: BlockLayout, group: Group) -> Array:
    """The group's action on the blocks: a block goes where one of its rows goes."""
    images = np.empty((len(group), len(layout.low)), np.int32)
    _map_blocks(layout.codes, layout.start, layout.members, group.rows, group.queries, images)
    return images


@lean_kernel
def _map_blocks(
    codes: Array, start: Array, members: Array, rows: Array, queries: Array, images: Array
) -> None:
    for generator in range(len(images)):
        for query in range(len(codes)):
            image = queries[generator, query]
            for block in range(start[query], start[query + 1]):
                # A query that finishes every row has one empty block, which counts as code 1.
                code = max(1, codes[image, rows[generator, members[block]]])
                images[generator, block] = start[image] + code - 1
