"""Allocations that a user supplies to the policies, held to the class that they are played on."""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from hdsolve.bandits.allocation.findings import Findings
from hdsolve.bandits.allocation.programs import PROGRAMS, Programs, Vector
from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation
from hdsolve.bandits.noise import Noise
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, spell, to_number
from hdsolve.model.table import Table

# What policies track: γ, φ and ψ in the Gaussian form, and γ under other noise.
TRACKED = (*PROGRAMS, "own_gamma")
_SHAPES = "one number for each arm, or a mapping from the arms' names to numbers"

RowVectors = dict[str, Vector]


class CertifiedAllocations(NamedTuple):
    """The claims that `verify` has proved about the user's table."""

    claims: list[dict[str, Any]]


class SuppliedAllocations(NamedTuple):
    """Some vectors of some rows. With a function, `rows` holds what it has returned so far.

    Attributes:
        psi_rule: the rule under which hdsolve solved them; None if they are the user's own design.
    """

    rows: dict[int, RowVectors]
    psi_rule: str | None = None
    function: Callable[[str], object] | None = None

    def of_row(self, row: int, programs: Programs) -> RowVectors:
        if self.function is not None and row not in self.rows:
            given = self.function(programs.rivals.table.row_names[row])
            self.rows.setdefault(row, _row_vectors(given, row, programs))
        return self.rows.get(row, {})


def read_supplied(given: object, programs: Programs) -> SuppliedAllocations | None:
    """What a user gave as `allocations`. A function is only called when a policy needs a row."""
    if given is None or isinstance(given, SuppliedAllocations):
        return given
    if isinstance(given, CertifiedAllocations):
        return _from_claims(given.claims, programs)
    rows: dict[int, RowVectors] = {}
    if isinstance(given, AllocationResult):
        _require_same_setting(given._findings, programs)
        for (program, row), optimum in given._findings.solved.items():
            if program in TRACKED:
                rows.setdefault(row, {})[program] = optimum.vector
        return SuppliedAllocations(rows, given.psi)
    if isinstance(given, RowAllocation):
        return SuppliedAllocations({given._row: _row_vectors(given, given._row, programs)})
    if isinstance(given, Mapping):
        for name, allocation in given.items():
            row = programs.rivals.table._row_index(name)
            rows[row] = _row_vectors(allocation, row, programs)
        return SuppliedAllocations(rows)
    if callable(given):
        return SuppliedAllocations(rows, function=given)
    raise InputError(
        f"{option('allocations')} is {brief(given)}; give the result of hdsolve.allocations, a certificate's "
        "path, a function of the row's name, or a mapping from the rows' names"
    )


def _from_claims(claims: list[dict[str, Any]], programs: Programs) -> SuppliedAllocations:
    claims = [claim for claim in claims if claim["kind"] in ("allocations", "kl")]
    if not claims:
        raise InputError("the certificate states no allocations; give one that allocate wrote")
    noise = next((claim["noise"] for claim in claims if claim["kind"] == "kl"), "gaussian")
    rows: dict[int, RowVectors] = {}
    psi_rule = "paper"
    for claim in claims:
        _require_same_noise(Noise(noise, Fraction(claim.get("sigma2", programs.sigma2))), programs)
        _require_same_tie_rule(claim.get("ties") == "first" and len(programs.rivals.tied) > 0, programs)
        _require_same_first_best(claim["arm_order"], programs)
        psi_rule = claim.get("psi", psi_rule)
        for optimum in claim["optima"]:
            program = optimum["program"]
            if claim["kind"] == "kl" and program == "gamma":
                program = "own_gamma"
            if program in TRACKED:
                rows.setdefault(optimum["row"], {})[program] = tuple(map(long_ratio, optimum["vector"]))
    return SuppliedAllocations(rows, psi_rule)


def _require_same_setting(findings: Findings, programs: Programs) -> None:
    _require_same_means(findings.rivals.table, programs.rivals.table)
    _require_same_noise(findings.noise, programs)
    _require_same_tie_rule(findings.rivals.takes_first_best, programs)


def _require_same_means(theirs: Table, ours: Table) -> None:
    if theirs is ours:
        return
    if theirs.shape != ours.shape:
        fault = f"it has {theirs._size()}, not {ours._size()}"
    elif theirs.values != ours.values or not np.array_equal(theirs.codes, ours.codes):
        row = next(row for row in range(ours.shape[0]) if theirs.row(row) != ours.row(row))
        arm = next(arm for arm in range(ours.shape[1]) if theirs.row(row)[arm] != ours.row(row)[arm])
        fault = (
            f"row {brief(ours.row_names[row])}, column {brief(ours.query_names[arm])} holds "
            f"{theirs.row(row)[arm]!s:.40} there, not {ours.row(row)[arm]!s:.40}"
        )
    else:
        return
    raise InputError(f"the allocations are those of another table: {fault}; solve them for this one")


def _require_same_noise(theirs: Noise, programs: Programs) -> None:
    if theirs.name != programs.noise.name:
        raise _other_setting(option("noise", theirs.name), option("noise", programs.noise.name))
    if theirs.sigma2 != programs.sigma2:
        raise _other_setting(option("sigma2", str(theirs.sigma2)), option("sigma2", str(programs.sigma2)))


def _require_same_tie_rule(takes_first_best: bool, programs: Programs) -> None:
    rules = {True: option("ties", "first"), False: "no rule for ties"}
    if takes_first_best != programs.rivals.takes_first_best:
        raise _other_setting(rules[takes_first_best], rules[not takes_first_best])


def _other_setting(theirs: str, ours: str) -> InputError:
    return InputError(
        f"the allocations were solved with {theirs:.60}, and the policy has {ours:.60}; give both the same"
    )


def _require_same_first_best(arm_order: list[int], programs: Programs) -> None:
    """A certificate may list the arms in another order, in which another of a row's best arms is first."""
    rivals = programs.rivals
    if not rivals.takes_first_best:
        return
    firsts = np.array(arm_order)[rivals.table.codes[:, arm_order].argmax(axis=1)]
    others = np.flatnonzero(firsts != rivals.best_arm)
    if len(others):
        raise InputError(
            f"the certificate has the arms in another order, in which row {brief(rivals.table.row_names[others[0]])} "
            "has another first best arm; solve the allocations for this table"
        )


def _row_vectors(given: object, row: int, programs: Programs) -> RowVectors:
    """One row's allocation, in any of the forms that users may give it."""
    table = programs.rivals.table
    if isinstance(given, RowAllocation):
        _require_same_setting(given._findings, programs)
        if given._row != row:
            raise InputError(
                f"row {brief(table.row_names[row])} was given the allocation of row {brief(given.name)}; "
                "give it its own"
            )
        solved = given._findings.solved
        return {program: solved[program, row].vector for program in TRACKED if (program, row) in solved}
    place = f"row {brief(table.row_names[row])}"
    vectors = {
        program: _vector(vector, f"the supplied {program} of {place}", table.query_names)
        for program, vector in _fields(given, place, table.query_names).items()
        if vector is not None
    }
    if "gamma" in vectors and not programs.noise.is_gaussian:
        vectors["own_gamma"] = vectors["gamma"]
    return vectors


def _fields(given: object, place: str, arms: tuple[str, ...]) -> Mapping[str, object]:
    """Whatever names none of the programs is γ itself."""
    if isinstance(given, Mapping) and any(program in given for program in PROGRAMS):
        if all(key in arms for key in given) and not any(map(_is_collection, given.values())):
            return {"gamma": given}
        for key in given:
            if key not in PROGRAMS:
                raise InputError(
                    f"the allocation of {place} has the key {brief(key)}; use gamma, phi and psi"
                )
        return given
    fields = {program: getattr(given, program) for program in PROGRAMS if hasattr(given, program)}
    return fields or {"gamma": given}


def _is_collection(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | bytes)


def _vector(given: Any, place: str, arms: tuple[str, ...]) -> Vector:
    if hasattr(given, "to_dict") and all(isinstance(name, str) for name in given.to_dict()):
        given = given.to_dict()  # A pandas series that names its arms.
    if isinstance(given, Mapping):
        for name in given:
            if name not in arms:
                raise InputError(
                    f"{place} names the arm {brief(name)}, which the table lacks; give {_SHAPES}"
                )
        entries = [given.get(name, 0) for name in arms]
    else:
        entries = _entries(given, place)
    if len(entries) != len(arms):
        raise InputError(f"{place} has a length of {len(entries)}, not {len(arms)}; give {_SHAPES}")
    vector = []
    for name, entry in zip(arms, entries, strict=True):
        pulls = to_number(f"{place} at the arm {brief(name)}", entry)
        if pulls < 0:
            raise InputError(f"{place} is {spell(pulls):.40} at the arm {brief(name)}; give 0 or more")
        vector.append(pulls)
    return tuple(vector)


def _entries(given: Any, place: str) -> list[object]:
    if not isinstance(given, str | bytes | Set):
        with suppress(TypeError):
            return list(given)
    raise InputError(f"{place} is {brief(given)}; give {_SHAPES}")


def long_ratio(given: object) -> Fraction:
    """`Fraction(given)` for a whole number or a ratio, which Python itself refuses past 4300 digits."""
    text = str(given)
    if not re.fullmatch(r"[0-9]+(/[0-9]+)?", text):
        raise ValueError(text)
    numerator, _, denominator = text.partition("/")
    return Fraction(int(Decimal(numerator)), int(Decimal(denominator or 1)))
