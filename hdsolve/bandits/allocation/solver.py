"""Solving the programs of many rows within a budget.

Every γ comes before any φ, every φ before any ψ, and T* comes last: a run that is cut short has what matters most,
and no two workers need the same unsolved program.

Certifying and printing a row can take longer than solving it, since its JSON may name every row of the class.
So the solver keeps an estimate of that work, and stops while there is still time for it.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import length_hint
from typing import Literal, NamedTuple

import numpy as np

from hdsolve._jit.clock import CLOCK
from hdsolve.bandits.allocation.claim import write_allocations
from hdsolve.bandits.allocation.findings import Findings
from hdsolve.bandits.allocation.parameters import AllocationParameters
from hdsolve.bandits.allocation.programs import Optimum, Programs
from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation
from hdsolve.bandits.noise import UNIT_GAUSSIAN, Noise
from hdsolve.lp.polling import StoppedError, long_work, poll
from hdsolve.model.errors import option
from hdsolve.model.table import Table
from hdsolve.runtime.driver import Solver, Steps
from hdsolve.runtime.jobs import JobQueue
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run

# How the answer will be printed within the time limit, if at all.
Printed = Literal["text", "json", "json with rivals"] | None

_SYMBOLS = {"own_gamma": "γ", "gamma": "γ", "phi": "φ", "psi": "ψ", "t_star": "T*"}
# K_ψ, P₃ and Q₁ rest on every row's ψ. Up to this many rows, they are solved even if one row is asked for.
_ALWAYS_WHOLE = 64


class _AllocationStage(NamedTuple):
    program: str
    rows: Sequence[int]


class AllocationSolver(Solver[AllocationResult[RowAllocation]]):
    """γ, φ, ψ and T* of every row, or all that one `row` rests on."""

    def __init__(
        self,
        table: Table,
        run: Run,
        *,
        noise: Noise = UNIT_GAUSSIAN,
        ties: str | None = None,
        row: str | int | None = None,
        psi: str = "paper",
        engine: str = "simplex",
        printed: Printed = None,
        parameters: AllocationParameters | None = None,
    ) -> None:
        self._table = table
        self._run = run
        self._started_at = run.budget.seconds
        self._printed = printed
        self._parameters = parameters or AllocationParameters()
        self._programs = Programs(table, noise, psi, engine, self._must_stop, self._parameters, ties)
        self.statistics = self._programs.statistics
        self._wanted: Sequence[int] = range(table.shape[0]) if row is None else [table._row_index(row)]
        self._stages: list[_AllocationStage] = []
        self._stage = _AllocationStage("gamma", self._wanted)
        self._stage_solved = 0
        self._output_seconds = 0.0
        self._is_stopped = False

    def start(self) -> None:
        rivals = self._programs.rivals
        rivals.warn_near_equal(self._run.budget.spent)
        is_gaussian = self._programs.noise.is_gaussian
        self._stages = [_AllocationStage("gamma" if is_gaussian else "own_gamma", self._wanted)]
        rows = self._table.shape[0]
        if not rivals.ties:
            self._stages += self._crop_stages(self._wanted)
            if len(self._wanted) < rows <= _ALWAYS_WHOLE:
                self._stages += self._crop_stages(range(rows))
        self._stages.append(_AllocationStage("t_star", np.setdiff1d(self._wanted, rivals.tied).tolist()))

    def _crop_stages(self, rows: Sequence[int]) -> list[_AllocationStage]:
        """All that φ and ψ of one row, or of all rows, rest on."""
        rivals = self._programs.rivals
        with_equivalents = rows
        if len(rows) == 1:
            others = np.setdiff1d(rivals.equivalent(rows[0]), rows)
            with_equivalents = [*rows, *others.tolist()]
        return [
            _AllocationStage("gamma", with_equivalents),
            _AllocationStage("phi", with_equivalents),
            _AllocationStage("psi", rows),
        ]

    def search(self) -> Steps[None]:
        jobs: JobQueue[None] = JobQueue(self._run.workers)
        try:
            for stage in self._stages:
                yield from self._solve_stage(stage, jobs)
        finally:
            self._is_stopped = True
            jobs.wait_here()

    def _solve_stage(self, stage: _AllocationStage, jobs: JobQueue[None]) -> Steps[None]:
        """The jobs share one iterator of rows, and the solved programs."""
        unsolved = [row for row in stage.rows if (stage.program, row) not in self._programs.solved]
        stage = stage._replace(rows=unsolved)
        self._stage = stage
        self._stage_solved = 0
        waiting = iter(stage.rows)
        # Only ψ and T* have enough rivals to spend their time in kernels, where threads run side by side.
        threads = 1
        if stage.program in ("psi", "t_star") and self._programs.engine == "simplex":
            threads = min(self._run.workers.cores, len(stage.rows))
        while self._stage_solved < len(stage.rows) and not self._must_stop():
            while len(jobs) < threads and length_hint(waiting):
                jobs.submit_here(None, self._solve_some, stage.program, waiting)
            for _, solved in jobs.collect():
                self._stage_solved += solved
            yield

    def _solve_some(self, program: str, waiting: Iterator[int]) -> int:
        """Solve rows for one slice of time, and return how many."""
        solve = getattr(self._programs, program)
        deadline = CLOCK.now() + self._parameters.slice_seconds
        solved = 0
        with suppress(StoppedError):
            for row in waiting:
                poll(self._must_stop)
                self._output_seconds += self._seconds_to_output(program, solve(row))
                solved += 1
                if CLOCK.now() >= deadline:
                    break
        return solved

    def _seconds_to_output(self, program: str, optimum: Optimum) -> float:
        parameters = self._parameters
        numbers = len(optimum.vector) + len(optimum.prices)
        long_numbers = 2 * len(optimum.basis.variables)
        seconds = parameters.seconds_per_optimum + numbers * parameters.seconds_per_number
        seconds += long_numbers * self._seconds_to_spell(optimum.value.denominator)
        if (
            program == self._stages[0].program
            and self._printed == "json with rivals"
            and len(self._wanted) > 1
        ):
            seconds += self._table.shape[0] * parameters.seconds_per_name
        return seconds

    def _seconds_to_spell(self, denominator: int) -> float:
        return long_work(denominator.bit_length()) * self._parameters.seconds_per_long_work

    def _has_time_for(self, output_seconds: float) -> bool:
        return output_seconds <= self._run.budget.remaining + self._parameters.spare_seconds

    def _must_stop(self) -> bool:
        """Once true, it stays true: a row that a job has given up is never taken again."""
        if self._run.budget.spent() or not self._has_time_for(self._output_seconds):
            self._is_stopped = True
        return self._is_stopped

    def progress(self) -> str:
        program, rows = self._stage
        return f"Solving {_SYMBOLS[program]}: {self._stage_solved} of {len(rows)} rows"

    def answer(self) -> AllocationResult[RowAllocation]:
        findings = Findings(self._programs)
        is_solved = all((program, row) in findings.solved for program, rows in self._stages for row in rows)
        findings.omits_p3 = not self._has_time_for_p3(findings)
        gammas = {row: findings.own_gamma(row) for row in self._wanted}
        return AllocationResult(
            allocations=tuple(
                RowAllocation._found(findings, row, gamma) for row, gamma in gammas.items() if gamma
            ),
            rows=self._table.shape[0],
            arms=self._table.query_names,
            noise=findings.noise.name,
            sigma2=findings.sigma2,
            ties="first" if findings.rivals.takes_first_best else None,
            psi=self._programs.psi_rule,
            k_psi=findings.k_psi,
            reason=self._reason(findings, is_solved),
            complete=is_solved and not findings.omits_p3,
            interrupted=self._run.budget.interrupted,
            seconds=self._run.budget.seconds - self._started_at,
            _findings=findings,
        )

    def _has_time_for_p3(self, findings: Findings) -> bool:
        """P₃ has the common denominator of many programs, so it is far longer than any of their numbers."""
        if self._printed is None or self._run.budget.remaining == math.inf or findings.psi_of_class is None:
            return True
        _, denominator = findings.psi_of_class
        p3_seconds = len(self._wanted) * self._seconds_to_spell(denominator)
        return p3_seconds <= self._parameters.spare_seconds or self._has_time_for(
            self._output_seconds + p3_seconds
        )

    def _reason(self, findings: Findings, is_solved: bool) -> str | None:
        reasons = []
        if findings.rivals.ties:
            reasons.append(
                f"{findings.rivals.ties}, so φ, ψ and K_ψ are not defined; "
                f"add {option('ties', 'first')} to take each row's first"
            )
        if not is_solved:
            counts = Counter(program for program, _ in findings.solved)
            cause = "Interrupted" if self._run.budget.interrupted else "Stopped at the time limit"
            reasons.append(
                f"{cause}, with γ of {counts[self._stages[0].program]}, ψ of {counts['psi']} and "
                f"T* of {counts['t_star']} of the {self._table.shape[0]} rows solved"
            )
        if findings.omits_p3:
            reasons.append("P₃ is left out, because there was no time to print its long ratios")
        if findings.k_psi is None and not reasons:
            reasons.append(f"K_ψ, P₃ and Q₁ rest on ψ of every row; leave out {option('row')} to get them")
        return ". ".join(reasons) or None

    def write_claim(self, proof: Proof, answer: AllocationResult[RowAllocation]) -> None:
        write_allocations(proof, answer._findings, answer.psi)
