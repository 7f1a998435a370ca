"""The claim `allocations`: optima of the programs γ, φ, ψ and T* under Gaussian noise, and K_ψ."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from hdsolve.certificates.source.claims.allocations.basis import StatedOptimum, allocations_basis
from hdsolve.certificates.source.claims.allocations.programs import ALLOCATION_PROGRAMS, StatedBandit
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, integer, integers, rational, record


def check_allocations(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """One basis proves each optimum, given the earlier optima that its program rests on."""
    stated, takes_first_best = fields_and_ties(table, fields, "sigma2", "psi", "k_psi", "optima")
    sigma2, psi_variant, k_psi, optima = stated
    new_bandit = table.new_bandit or StatedBandit
    bandit = new_bandit(table, takes_first_best, rational(sigma2), psi_variant)
    programs = ("gamma", "phi", "psi") if table.version == 1 else tuple(ALLOCATION_PROGRAMS)
    for listed in array(optima):
        optimum = read_optimum(table, listed, programs)
        bandit.state(optimum.program, optimum.row, optimum.vector)
        rivals, arms = steps.expect("basis", 2)
        rivals = integers(rivals, table.rows)
        arms = integers(arms, table.queries)
        well_formed(
            len(set(arms)) == len(arms) == len(rivals), "a basis needs one distinct arm for each rival"
        )
        if steps.next_part_is_mine():
            allocations_basis(bandit, optimum, rivals, arms)
    steps.expect("qed", 0)
    if k_psi is not None:
        allocations_k_psi(bandit, k_psi)


def allocations_k_psi(bandit: StatedBandit, k_psi: Any) -> None:
    """K_ψ is the number of arms on which the ψ of some row is positive."""
    vectors = [bandit.stated("psi", row) for row in range(len(bandit.means))]
    used = sum(1 for pulls in zip(*vectors, strict=True) if any(pulls))
    require(integer(k_psi) == used, f"K_psi is {used}")


def fields_and_ties(table: StatedTable, fields: Any, *names: str) -> tuple[list[Any], bool]:
    """The named fields of a claim, and whether it also has the field `ties`, which can only be "first"."""
    if table.version > 1 and type(fields) is dict and fields.get("ties") == "first":
        return record(fields, *names, "ties")[:-1], True
    return record(fields, *names), False


def read_optimum(table: StatedTable, listed: Any, programs: tuple[str, ...], *more: str) -> StatedOptimum:
    """`more` names the further fields that it must have."""
    program, row, value, vector, *_ = record(listed, "program", "row", "value", "vector", *more)
    well_formed(program in programs, f"{program!r:.40} is not one of {', '.join(programs)}")
    return StatedOptimum(
        program=program,
        row=integer(row, table.rows),
        value=long_rational(value),
        vector=[long_rational(entry) for entry in array(vector, table.queries)],
    )


def long_rational(value: Any) -> Fraction:
    """A rational from 0. An optimum can have more digits than `int` reads; `Decimal` is exact too."""
    if value == "0":  # Most entries are.
        return Fraction(0)
    spelled = type(value) is str and re.fullmatch(r"[0-9]{1,500000}(/[1-9][0-9]{0,499999})?", value)
    well_formed(spelled, f'{value!r:.40} is not a rational from 0, such as "5/2"')
    return Fraction(*(int(Decimal(digits)) for digits in value.split("/")))
