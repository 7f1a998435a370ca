"""Solve the programs of many rows within a budget, and write their proof."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.allocation.summary import PROGRAMS, Findings
from hdsolve.lp import StoppedError
from hdsolve.runtime.budget import POLL_SECONDS
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run

_SYMBOLS = {"gamma": "γ", "phi": "φ", "psi": "ψ"}


def solve_rows(programs: Programs, rows: Sequence[int], run: Run) -> bool:
    """Solve all that these rows' own figures rest on, and say whether the budget was enough.

    Every γ comes before any φ, and every φ before any ψ: a run that is cut short has what matters most, and
    no two workers need the same unsolved program.
    """
    stages = {"gamma": rows}
    if not programs.rivals.ties:
        kin = _with_equivalents(programs, rows)
        stages = {"gamma": kin, "phi": kin, "psi": rows}
    return all(_solve_stage(programs, program, wanted, run) for program, wanted in stages.items())


def _with_equivalents(programs: Programs, rows: Sequence[int]) -> list[int]:
    keys = list(zip(programs.rivals.best_arm.tolist(), programs.rivals.top.tolist(), strict=True))
    wanted = {keys[row] for row in rows}
    return list(dict.fromkeys([*rows, *(row for row, key in enumerate(keys) if key in wanted)]))


def _solve_stage(programs: Programs, program: str, rows: Sequence[int], run: Run) -> bool:
    waiting, solve = iter(rows), getattr(programs, program)

    def report() -> None:
        done = sum((program, row) in programs.solved for row in rows)
        run.budget.report(f"Solving {_SYMBOLS[program]}: {done} of {len(rows)} rows")

    if run.pool is None or not run.pool.local:
        _drain(solve, waiting)
    else:
        # Only ψ has enough rivals to spend its time in kernels, where threads run side by side.
        workers = run.pool.size if program == "psi" and programs.engine == "simplex" else 1
        jobs = [run.pool.executor.submit(_drain, solve, waiting) for _ in range(min(workers, len(rows)))]
        while wait(jobs, 10 * POLL_SECONDS).not_done:
            report()
        for job in jobs:
            job.result()
    return all((program, row) in programs.solved for row in rows)


def _drain(solve: Callable[[int], object], waiting: Iterator[int]) -> None:
    with suppress(StoppedError):
        for row in waiting:
            solve(row)


def write_claim(proof: Proof, findings: Findings, psi_rule: str) -> None:
    """State every optimum found, each after those that it rests on, and give its basis."""
    keys = sorted(findings.solved, key=lambda key: (PROGRAMS.index(key[0]), key[1]))
    optima = [findings.solved[key] for key in keys]
    stated = [
        {"program": program, "row": row, "value": ratio(best.value), "vector": list(map(ratio, best.vector))}
        for (program, row), best in zip(keys, optima, strict=True)
    ]
    fields = {"sigma2": findings.sigma2, "psi": psi_rule, "k_psi": findings.k_psi, "optima": stated}
    with proof.claim("allocations", fields):
        for best in optima:
            proof.step("basis", *best.basis)


def ratio(number: Fraction) -> str:
    """`str(number)`, which Python itself refuses past 4300 digits."""
    top, bottom = Decimal(number.numerator), Decimal(number.denominator)
    return str(top) if bottom == 1 else f"{top}/{bottom}"
