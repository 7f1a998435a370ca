"""A search's state in a checkpoint. The kernels keep nothing between turns, so there is no cache."""

import base64
import json
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.search.jobs import BranchMove, JobSymmetry, RefutationJob
from hdsolve.haystack.search.partial_proof import PartialProof
from hdsolve.haystack.search.state import ProofRole, SearchState
from hdsolve.haystack.witness import Witness, measure
from hdsolve.model.plan import checked_plan
from hdsolve.model.problem import Problem
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.pieces import Piece
from hdsolve.symmetry import Group


def snapshot_of(state: SearchState) -> Snapshot:
    proofs = {role.value: proof for role, proof in state.proofs.items() if role != ProofRole.WITNESS_SEARCH}
    witness = state.witness
    return Snapshot(
        state={
            "witness": {"rows": witness.rows.tolist(), "k": witness.k, "weights": witness.weights},
            "upper": str(state.upper),
            "plan": None if state.plan is None else state.plan.tolist(),
            "group": None if state.group is None else state.group.to_json(),
            "proofs": {name: _proof_to_json(proof) for name, proof in proofs.items()},
        },
        proofs={name: proof.texts() for name, proof in proofs.items()},
    )


def _proof_to_json(proof: PartialProof) -> dict[str, Any]:
    pieces = [None if job is None else _job_to_json(job) for job in proof.outline()]
    return {"bound": str(proof.bound), "work": proof.work, "pieces": pieces}


def _job_to_json(job: RefutationJob) -> dict[str, Any]:
    symmetry = None
    if job.symmetry is not None:
        symmetry = {"group": job.symmetry.group.to_json(), "first": job.symmetry.first}
    return {
        "path": job.path,
        "moves": job.moves,
        "low": job.low,
        "high": job.high,
        "banned": base64.b64encode(job.banned).decode(),
        "preface": job.preface.decode(),
        "symmetry": symmetry,
    }


def restored_state(saved: Saved, problem: Problem, proving: bool) -> SearchState:
    """The state that was saved. Version 1 has neither the plan nor the group."""
    data = _from_version_1(saved.state) if saved.version == 1 else saved.state
    weights = data["witness"]["weights"]
    witness = Witness(
        rows=np.array(data["witness"]["rows"], np.int64),
        k=data["witness"]["k"],
        weights=None if weights is None else tuple(weights),
    )
    if not problem.rules.unit_cost:
        # Its rate is not saved.
        witness = measure(problem, _checked_rows(witness.rows, problem))
    state = SearchState(witness=witness, upper=Fraction(data["upper"]))
    if data["plan"] is not None:
        state.plan = checked_plan(problem, data["plan"])
    if data["group"] is not None:
        state.group = Group.from_json(data["group"], problem)
    for name, proof in data["proofs"].items():
        pieces = _pieces(proof["pieces"], saved.proof(name), problem)
        state.put(
            ProofRole(name),
            PartialProof(Fraction(proof["bound"]), pieces, proving=proving, work=proof["work"]),
        )
    return state


def _checked_rows(rows: Array, problem: Problem) -> Array:
    """Kernels check no index."""
    if rows.ndim != 1 or rows.min() < 0 or rows.max() >= problem.rows:
        raise ValueError("the witness names a row that there is not")
    return rows


def _pieces(outline: list[Any], texts: Iterator[Piece], problem: Problem) -> Iterator[RefutationJob | Piece]:
    for job in outline:
        if job is not None:
            yield _job_from_json(job, problem)
        elif (text := next(texts, None)) is not None:
            yield text
        else:
            raise ValueError("a part of the proof is missing")


def _job_from_json(data: Mapping[str, Any], problem: Problem) -> RefutationJob:
    symmetry = None
    if data["symmetry"] is not None:
        group = Group.from_json(data["symmetry"]["group"], problem)
        symmetry = JobSymmetry(group=group, first=data["symmetry"]["first"])
    return RefutationJob(
        path=tuple(BranchMove(*move) for move in data["path"]),
        moves=tuple(BranchMove(*move) for move in data["moves"]),
        low=data["low"],
        high=data["high"],
        banned=base64.b64decode(data["banned"]),
        preface=data["preface"].encode(),
        symmetry=symmetry,
    )


def _from_version_1(data: Mapping[str, Any]) -> dict[str, Any]:
    """Version 1 has lists where version 2 has names."""
    rows, k, weights = data["witness"]
    proofs = {}
    for name, proof in data["attempts"].items():
        pieces = [None if job is None else _job_from_version_1(job) for job in proof["pieces"]]
        proofs[name] = {**proof, "pieces": pieces}
    witness = {"rows": rows, "k": k, "weights": weights}
    return {"witness": witness, "upper": data["upper"], "plan": None, "group": None, "proofs": proofs}


def _job_from_version_1(fields: list[Any]) -> dict[str, Any]:
    job = dict(zip(("path", "moves", "low", "high", "banned", "preface", "symmetry"), fields, strict=True))
    if job["symmetry"] is not None:
        rows, queries, _guess, base, order, first = job["symmetry"]
        group = {"rows": rows, "queries": queries, "base": base, "order": order, "complete": False}
        job["symmetry"] = {"group": group, "first": first}
    return job


def has_smaller_group(proof: PartialProof, group: Group) -> bool:
    """Whether a proof began with less symmetry than `group`, judged by its open jobs alone.

    This is for version 1, which did not save the group. The root's children carry it for as long as they wait. After
    that the root's last job still names its generators, and a search that was cut short has found fewer of those.
    """
    jobs = [job for job in proof.outline() if job is not None]
    for job in jobs:
        if job.symmetry is not None and job.symmetry.first == 0:
            return job.symmetry.group.order < group.order
    for job in jobs:
        if len(job.path) == 1 and job.preface:
            _orbit, _query, _block, generators = json.loads(job.preface)
            return len(generators) < len(group)
    # Several workers may have finished that job too. Only symmetry bans blocks, so bans show that there was a group.
    return bool(group) and not any(job.banned for job in jobs)
