"""An average search between two turns: the parts of its stacks that are in use, and the jobs that split off them."""

import math
from typing import Any

import numpy as np

from hdsolve.trees.average.jobs import AverageJob, AverageOrigin, AverageOutcome, FrameSpine
from hdsolve.trees.average.kernels.frames import PLAN_ROOM_PER_ROW
from hdsolve.trees.average.kernels.layout import (
    FINISHERS,
    FULL_ROUND,
    GIVEN,
    NO_NAME,
    NONE,
    SHARES_ROUND,
    AverageState,
)
from hdsolve.trees.average.kernels.memory import EXACT_ROWS
from hdsolve.trees.average.parameters import AverageParameters

_PARTS_PER_JOB = 8


class AverageStack:
    """A `PausedStack`.

    Attributes:
        arrays: by their names in `AverageState`, the beginnings of its stacks.
        spine_steps: as its job has them.
        serial: that of the latest frame.
        work: its engine's, when it was paused.
    """

    def __init__(
        self, state: AverageState, parameters: AverageParameters, *, is_done: bool, is_waiting: bool
    ) -> None:
        self.serial = int(state.registers[0]["serial"])
        self.spine_steps = int(state.registers[0]["spine_steps"])
        self.work = int(state.counters[0]["work"])
        self.arrays = {name: getattr(state, name)[:length].copy() for name, length in _lengths(state).items()}
        self.has_begun = len(self.arrays["frames"]) > 0
        self.is_waiting = is_waiting
        self.incumbent = self._best_so_far()
        self.outcome: AverageOutcome | None = None
        self._least_split_rows = parameters.least_split_rows
        self._slice_work = parameters.slice_work
        self._shape = self._list_shape()
        if is_done:
            plan = None if self.incumbent is None else self.incumbent.plan
            top = self.arrays["frames"][0]
            self.outcome = AverageOutcome(int(top["value"]), plan, int(top["lemma"]))
            self._shape = []

    def _best_so_far(self) -> AverageOutcome | None:
        frames = self.arrays["frames"]
        if len(frames) == 0 or frames[0]["plan_length"] == NONE:
            return None
        start = frames[0]["plan_at"]
        plan = self.arrays["plans"][start : start + frames[0]["plan_length"]]
        return AverageOutcome(int(frames[0]["best"]), plan.copy())

    def _list_shape(self) -> list[tuple[int, int]]:
        """The serial and the query of each frame, which say what jobs are still of use."""
        frames = self.arrays["frames"]
        return list(zip(frames["serial"].tolist(), _open_query(frames).tolist(), strict=True))

    def split_off(self, most: int, least_slices: float, *, is_speculating: bool) -> list[AverageJob]:
        """Jobs from the largest set that has any to give.

        Once a set's first option has been tried, its beta rarely falls again, and all the others must be tried too.
        That is the rule of Young Brothers Wait (Feldmann and others). Blocks are speculation, since one may refute
        the query alone, and so are the options of a set that is still at its first.
        """
        for level, frame in enumerate(self.arrays["frames"]):
            if frame["size"] < self._least_split_rows:
                break
            # What is left of a frame is guessed from what it has taken so far.
            jobs_so_far = (self.work - int(frame["opened_at"])) / (least_slices * self._slice_work)
            if frame["stage"] == FINISHERS:
                continue
            is_past_first = frame["next_option"] >= frame["first_option"] + 2
            # Options that were split off already have waited for their first.
            is_sure = is_past_first or frame["stage"] == GIVEN
            jobs = self._split_off_options(level, most, jobs_so_far) if is_sure else []
            if is_speculating and not jobs:
                jobs = self._split_off_blocks(level, most, jobs_so_far)
                jobs = jobs or self._split_off_options(level, most, jobs_so_far)
            if jobs:
                return jobs
        return []

    def _split_off_options(self, level: int, most: int, jobs_so_far: float) -> list[AverageJob]:
        """Deal out the most promising options, so that all are tried in about the order that one worker would take.

        The jobs are a small part of what is left, as in guided self-scheduling (Polychronopoulos and Kuck).
        """
        frame = self.arrays["frames"][level]
        if frame["beam_width"] > 0 or frame["next_option"] == frame["end_option"]:
            return []
        untried = self.arrays["options"][frame["next_option"] : frame["end_option"]]
        tried = max(1, int(frame["next_option"] - frame["first_option"]))
        most = min(most, int(jobs_so_far * len(untried) / tried))
        if most == 0:
            return []
        places = np.flatnonzero(untried["bound"] < frame["beta"])
        places = places[np.argsort(untried["key"][places], kind="stable")]
        # A frame that has nothing else to do keeps one, or the options would be handed on for ever.
        count = min(most, len(places) - int(_open_query(frame) == NONE))
        if count <= 0:
            return []
        pile_size = math.ceil(max(tried / jobs_so_far, len(places) / (_PARTS_PER_JOB * count)))
        dealt = places[: min(count * pile_size, max(count, len(places) * count // (count + 1)))]
        piles = [dealt[first::count] for first in range(count)]
        job = AverageJob(
            rows=self._rows(frame["rows_at"], frame["size"]),
            depth=int(frame["depth"]),
            beta=int(frame["beta"]),
            origin=self._origin(level),
            spine_steps=self.spine_steps,
        )
        jobs = [job._replace(queries=untried["query"][pile]) for pile in piles]
        kept = np.delete(untried, dealt)
        untried[: len(kept)] = kept
        frame["end_option"] = frame["next_option"] + len(kept)
        frame["options_away"] += count
        return jobs

    def _split_off_blocks(self, level: int, most: int, jobs_so_far: float) -> list[AverageJob]:
        """The largest blocks that the frame has not reached, each asked for what this round would ask of it."""
        frame = self.arrays["frames"][level]
        lack = int(frame["beta"] - frame["query_bound"])
        if frame["query"] == NONE or frame["round"] < SHARES_ROUND or lack <= 0:
            return []
        if frame["spine_scale"] > 0:
            # Its large block needs far less once the small ones are solved.
            return []
        blocks = self.arrays["blocks"]
        unsolved = self.arrays["unsolved"][frame["first_block"] :][: frame["unsolved_count"]]
        turn = int(frame["turn"])
        ahead = unsolved[turn:] if frame["round"] == FULL_ROUND else unsolved[: len(unsolved) - turn]
        ahead = ahead[ahead != frame["block"]]
        ahead = ahead[(blocks["plan_length"][ahead] == NONE) & (blocks["is_away"][ahead] == 0)]
        waiting_weight = int(blocks["weight"][ahead].sum())
        # The work on a block grows with the square of its size, or faster.
        sizes = blocks["size"][ahead]
        reached = np.sum(blocks["size"][unsolved] ** 2) - np.sum(sizes**2)
        is_worth_a_job = (sizes >= self._least_split_rows) & (jobs_so_far * sizes**2 >= reached)
        jobs = []
        for at in ahead[is_worth_a_job][:most].tolist():
            block = blocks[at]
            size = int(block["size"])
            rise = lack
            if frame["round"] == SHARES_ROUND and waiting_weight > 0:
                rise = min(lack, 1 + lack * int(block["weight"]) // waiting_weight)
            job = AverageJob(
                rows=self._rows(frame["sorted_rows_at"] + block["start"], size),
                depth=min(int(frame["depth"]) - 1, size),
                beta=int(block["value"]) + rise,
                beam_width=int(frame["beam_width"]) if size > EXACT_ROWS else 0,
                origin=self._origin(level)._replace(query=int(frame["query"]), block=at),
                spine_steps=self.spine_steps,
            )
            block["is_away"] = 1
            jobs.append(job)
        frame["blocks_away"] += len(jobs)
        return jobs

    def _rows(self, start: int, size: int) -> Any:
        return self.arrays["rows"][start : start + size].copy()

    def _origin(self, level: int) -> AverageOrigin:
        frame = self.arrays["frames"][level]
        origin = AverageOrigin(
            level=level,
            serial=int(frame["serial"]),
            attempt=int(frame["attempt"]),
            branching=int(frame["branching"]),
            finishing=int(frame["finishing"]),
        )
        if frame["spine_scale"] <= 0:
            return origin
        spine = FrameSpine(
            scale=int(frame["spine_scale"]),
            tail=int(frame["spine_tail"]),
            prices=self.arrays["prices"][level, self._rows(frame["rows_at"], frame["size"])],
            kraft=self.arrays["kraft"][level, : frame["spine_steps"]].copy(),
        )
        return origin._replace(spine=spine)

    def needs(self, job: AverageJob) -> bool:
        origin = job.origin
        if origin is None or origin.level >= len(self._shape):
            return False
        serial, query = self._shape[origin.level]
        return serial == origin.serial and origin.query in (None, query)

    def merge(self, job: AverageJob, outcome: AverageOutcome, *, is_final: bool) -> None:
        if job.origin is None:
            return
        level = job.origin.level
        frame = self.arrays["frames"][level]
        if job.origin.block is None:
            self._merge_options(level, outcome, is_final=is_final)
        elif is_final:
            self._merge_block(frame, self.arrays["blocks"][job.origin.block], outcome)
        if frame["query"] != NONE and frame["query_bound"] >= frame["beta"]:
            # The query is refuted, so the search of its blocks is of no more use. The kernel will cite and leave it.
            self.arrays["frames"] = self.arrays["frames"][: level + 1]
            self._shape = self._list_shape()
            self.is_waiting = False
        elif level == len(self._shape) - 1:
            is_expecting = frame["options_away" if frame["query"] == NONE else "blocks_away"] > 0
            if not is_expecting or (is_final and job.origin.block is not None and outcome.plan is None):
                self.is_waiting = False

    def _merge_options(self, level: int, outcome: AverageOutcome, *, is_final: bool) -> None:
        frame = self.arrays["frames"][level]
        if is_final:
            frame["options_away"] -= 1
            frame["has_cited"] |= outcome.name != NO_NAME
            frame["least_pruned"] = min(frame["least_pruned"], outcome.value)
        if outcome.plan is None or outcome.value >= frame["beta"]:
            return
        self.arrays["plans"][frame["plan_at"] :][: len(outcome.plan)] = outcome.plan
        frame["plan_length"] = len(outcome.plan)
        frame["best"] = outcome.value
        frame["beta"] = outcome.value
        if level == 0:
            self.incumbent = outcome

    def _merge_block(self, frame: Any, block: Any, outcome: AverageOutcome) -> None:
        frame["blocks_away"] -= 1
        if outcome.value > block["value"]:
            block["lemma"] = outcome.name
        frame["query_bound"] += outcome.value - block["value"]
        block["value"] = outcome.value
        block["is_away"] = 0
        if outcome.plan is not None:
            start = frame["block_plans_at"] + PLAN_ROOM_PER_ROW * block["start"]
            self.arrays["plans"][start : start + len(outcome.plan)] = outcome.plan
            block["plan_length"] = len(outcome.plan)
        elif frame["round"] == FULL_ROUND:
            # The round may have passed the block by.
            frame["turn"] = 0

    def updated(self, job: AverageJob) -> AverageJob:
        if job.origin is None or job.origin.block is not None or not self.needs(job):
            return job
        beta = int(self.arrays["frames"][job.origin.level]["beta"])
        return job._replace(beta=beta) if beta < job.beta else job

    def follow(self, job: AverageJob) -> None:
        """Another job has found a plan that costs the new beta. One that is dearer is then just a bound."""
        frame = self.arrays["frames"][0]
        if job.beta >= frame["beta"]:
            return
        frame["beta"] = job.beta
        if frame["plan_length"] != NONE:
            frame["least_pruned"] = min(frame["least_pruned"], frame["best"])
            frame["plan_length"] = NONE
            self.incumbent = None


def _open_query(frames: Any) -> Any:
    """The query of a frame, or of each, unless it is refuted; else NONE."""
    return np.where(frames["query_bound"] < frames["beta"], frames["query"], NONE)


def _lengths(state: AverageState) -> dict[str, int]:
    """How much of each stack is in use. The ranges of the top frame come last."""
    frames = int(state.registers[0]["top"]) + 1
    if frames == 0:
        return {"frames": 0}
    top = state.frames[frames - 1]
    size = top["size"]
    blocks = top["first_block"] if top["query"] == NONE else top["end_block"]
    spines = frames if state.registers[0]["spine_steps"] > 0 else 0
    return {
        "frames": frames,
        "prices": spines,
        "kraft": spines,
        "options": top["end_option"],
        "blocks": blocks,
        "unsolved": blocks,
        "rows": top["sorted_rows_at"] + size,
        "levels": top["levels_at"] + size,
        "cheapest": top["levels_at"] + size,
        "plans": top["block_plans_at"] + PLAN_ROOM_PER_ROW * size,
        "symmetries": top["symmetries_at"] + top["symmetry_count"],
    }
