"""The checker's section for allocations."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from operator import mul
from typing import Any

from hdsolve.certificates.checker import (
    CLAIMS,
    Fields,
    Steps,
    Table,
    array,
    integer,
    integers,
    rational,
    record,
    require,
    well_formed,
)

# ---- Allocations ----

ALLOCATION_PROGRAMS = ("gamma", "phi", "psi")
MAX_SCALE = 10**2000


def long_rational(value: Any) -> Fraction:
    """A rational from 0. An optimum can have more digits than `int` reads; `Decimal` is exact too."""
    match = re.fullmatch(
        r"([0-9]{1,500000})(?:/([1-9][0-9]{0,499999}))?", value if type(value) is str else ""
    )
    well_formed(match, f'{value!r:.40} is not a rational from 0, such as "5/2"')
    return Fraction(*(int(Decimal(digits)) for digits in value.split("/")))


def common_scale(numbers: Sequence[Fraction]) -> tuple[list[int], int]:
    """The numbers times their least common denominator, and that denominator."""
    scale = math.lcm(*(number.denominator for number in numbers))
    return [number.numerator * (scale // number.denominator) for number in numbers], scale


class Bandit:
    """A table as means times `scale`, and the optima stated so far."""

    def __init__(self, table: Table, sigma2: Fraction, rule: Any) -> None:
        well_formed(not table.texts and table.labels is None, "allocations need a table of numbers alone")
        well_formed(sigma2 > 0 and rule in ("paper", "other-best"), "bad sigma2 or psi")
        self.scale = 1
        for number in table.numbers:
            self.scale = math.lcm(self.scale, number.denominator)
            well_formed(self.scale <= MAX_SCALE, "the table's common denominator is past 10^2000")
        levels, _ = common_scale(table.numbers)
        self.means = [[levels[entry] for entry in row] for row in zip(*table.columns, strict=True)]
        self.tops = [max(row) for row in self.means]
        self.best = [
            [a for a, mean in enumerate(row) if mean == self.tops[f]] for f, row in enumerate(self.means)
        ]
        self.tied = any(len(arms) > 1 for arms in self.best)
        self.need, self.rule = 2 * sigma2 * self.scale**2, rule
        self.vectors: dict[tuple[str, int], list[Fraction]] = {}
        self.directions: dict[int, list[int]] = {}

    def state(self, program: str, row: int, vector: list[Fraction]) -> None:
        well_formed((program, row) not in self.vectors, f"{program} of row {row} is stated twice")
        self.vectors[program, row] = vector
        if program == "gamma":
            whole, _ = common_scale(vector)
            divisor = math.gcd(*whole) or 1
            self.directions[row] = [entry // divisor for entry in whole]

    def stated(self, program: str, row: int) -> list[Fraction]:
        require((program, row) in self.vectors, f"it rests on {program} of row {row}, which is not proved")
        return self.vectors[program, row]

    def define(self, program: str, f: int) -> tuple[list[int], list[int], list[Fraction]]:
        """The rivals, the costs and the floor of a program."""
        top, best = self.tops[f], self.best[f]
        costs, floor = [top - mean for mean in self.means[f]], [Fraction(0)] * len(self.means[f])
        if program == "gamma":
            higher = (g for g, other in enumerate(self.tops) if other > top)
            return [g for g in higher if all(self.means[g][arm] == top for arm in best)], costs, floor
        require(not self.tied, "phi and psi need one best arm in every row")
        equivalent = {g for g, other in enumerate(self.tops) if other == top and self.best[g] == best}
        if program == "phi":
            for g in equivalent:
                self.stated("gamma", g)
            return [g for g in equivalent if self.directions[g] != self.directions[f]], costs, floor
        rivals = [g for g, other in enumerate(self.tops) if other >= top and g not in equivalent]
        if self.rule == "other-best":
            rivals = [g for g in rivals if self.best[g] != best]
        costs[best[0]] = min(filter(None, costs), default=0)
        return rivals, costs, list(map(max, self.stated("gamma", f), self.stated("phi", f)))

    def squares(self, f: int, g: int) -> list[int]:
        return [(ours - theirs) ** 2 for ours, theirs in zip(self.means[f], self.means[g], strict=True)]

    def check(self, program: str, f: int, value: Fraction, tight: list[int], raised: list[int]) -> None:
        """The stated vector is feasible, costs `value`, and is a vertex that no edge improves."""
        vector, (rivals, costs, floor) = self.vectors[program, f], self.define(program, f)
        whole, unit = common_scale(vector)
        require(
            Fraction(sum(map(mul, costs, whole)), unit * self.scale) == value, "the value is not the cost"
        )
        for arm, (pulls, low) in enumerate(zip(vector, floor, strict=True)):
            require(pulls >= low, f"arm {arm} is below its floor")
            require(pulls == low or arm in raised, f"arm {arm} is above its floor but not in the basis")
        need = self.need * unit
        gathered = {g: sum(map(mul, self.squares(f, g), whole)) * need.denominator for g in rivals}
        for g, information in gathered.items():
            require(information >= need.numerator, f"rival {g} is not covered")
        for g in tight:
            require(gathered.get(g) == need.numerator, f"row {g} is in the basis but is no rival that binds")
        require_no_better_edge([*(self.squares(f, g) for g in tight), costs], raised)


def require_no_better_edge(rows: list[list[int]], raised: list[int]) -> None:
    """Leaving the vertex, by loosening one tight rival or raising one arm, must raise (cost, x₁, x₂, …).

    `rows` holds the tight constraints and then the costs. Each step solves a constraint for a raised arm,
    whose column then stands for that constraint's slack. Entries are minors, so each division is exact.
    """
    det, solved = 1, dict[int, int]()
    for i in range(len(raised)):
        arm = next((arm for arm in raised if rows[i][arm] and arm not in solved), -1)
        require(arm >= 0, "the basis is singular")
        sign = 1 if rows[i][arm] > 0 else -1
        pivot = [sign * entry for entry in rows[i]]
        for r, row in enumerate(rows):
            lead = row[arm]
            rows[r] = [
                (ours * pivot[arm] - lead * theirs) // det for ours, theirs in zip(row, pivot, strict=True)
            ]
            rows[r][arm] = sign * lead
        rows[i] = [-entry for entry in pivot]
        rows[i][arm] = sign * det
        det, solved[arm] = pivot[arm], i
    for column, cost in enumerate(rows[-1]):
        require(cost >= 0, "an edge lowers the cost")
        if cost == 0:
            changes = {column: det} | {arm: rows[i][column] for arm, i in solved.items()}
            first = min(arm for arm, change in changes.items() if change)
            require(changes[first] > 0, "an optimum is lexicographically smaller")


def check_allocations(table: Table, fields: Fields, steps: Steps) -> str:
    sigma2, rule, k_psi, optima = record(fields, "sigma2", "psi", "k_psi", "optima")
    bandit, shown = Bandit(table, rational(sigma2), rule), list[str]()
    for optimum in array(optima):
        program, row, value, vector = record(optimum, "program", "row", "value", "vector")
        well_formed(program in ALLOCATION_PROGRAMS, f"{program!r:.40} is not gamma, phi or psi")
        row, cost = integer(row, table.rows), long_rational(value)
        bandit.state(program, row, [long_rational(entry) for entry in array(vector, table.queries)])
        tight, raised = steps.expect("basis", 2)
        tight, raised = integers(tight, table.rows), integers(raised, table.queries)
        well_formed(
            len(set(raised)) == len(raised) == len(tight), "a basis needs one distinct arm for each rival"
        )
        if steps.mine():
            bandit.check(program, row, cost, tight, raised)
        if program == "gamma" and len(shown) < 4 and len(value) < 40:
            shown.append(f"; c({table.row_names[row]}) = {value}")
    steps.expect("qed", 0)
    if k_psi is not None:
        used = sum(map(any, zip(*(bandit.stated("psi", row) for row in range(table.rows)), strict=True)))
        require(integer(k_psi) == used, f"K_psi is {used}")
        shown.append(f"; K_psi = {used}")
    counts = [sum(stated == program for stated, _ in bandit.vectors) for program in ALLOCATION_PROGRAMS]
    return (
        f"with sigma2 = {sigma2}, the stated gamma of {counts[0]} rows, phi of {counts[1]} and psi ({rule}) "
        f"of {counts[2]} are the lexicographically smallest optima" + "".join(shown)
    )


CLAIMS["allocations"] = check_allocations
