"""What follows from the solved programs: K_ψ, and the terms of CROP's regret bound for each row.

The lists of rivals take room quadratic in the rows, and P₃ can have thousands of digits, so a row works
these out when it is asked for them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from hdsolve.bandits.allocation.programs import Optimum, Programs, Vector
from hdsolve.lp.polling import Array
from hdsolve.lp.program import over_one_denominator

PROGRAMS = ("gamma", "phi", "psi")


class Findings:
    """The optima of a finished run, without the solver."""

    def __init__(self, programs: Programs) -> None:
        self.rivals, self.sigma2, self.solved = programs.rivals, programs.sigma2, dict(programs.solved)
        self._envelopes: dict[int, tuple[Array, int] | None] = {}

    def vector(self, program: str, row: int) -> Vector | None:
        optimum = self.solved.get((program, row))
        return None if optimum is None else optimum.vector

    def _envelope(self, program: str, rows: Iterable[int]) -> Vector | None:
        """The largest entry of each arm over these rows. None if one of them is unsolved."""
        vectors = [self.vector(program, row) for row in rows]
        return None if None in vectors else tuple(map(max, zip(*filter(None, vectors), strict=True)))

    @cached_property
    def psi_of_class(self) -> Vector | None:
        """ψ(F)."""
        return self._envelope("psi", range(len(self.rivals.top)))

    @cached_property
    def k_psi(self) -> int | None:
        """The number of arms that some ψ uses."""
        vectors = [self.vector("psi", row) for row in range(len(self.rivals.top))]
        return None if None in vectors else sum(map(any, zip(*filter(None, vectors), strict=True)))

    @cached_property
    def _psi_integers(self) -> tuple[Array, int] | None:
        return None if self.psi_of_class is None else over_one_denominator(self.psi_of_class)

    def p2(self, row: int) -> Fraction | None:
        equivalent = self.rivals.equivalent(row).tolist()
        if equivalent[0] not in self._envelopes:
            envelope = self._envelope("phi", equivalent)
            self._envelopes[equivalent[0]] = None if envelope is None else over_one_denominator(envelope)
        return self._regret(row, self._envelopes[equivalent[0]])

    def p3(self, row: int) -> Fraction | None:
        return self._regret(row, self._psi_integers)

    def q1(self, row: int) -> Fraction | None:
        if self.psi_of_class is None or self.k_psi is None:
            return None
        gap = self.rivals.docile_gap(row)
        return (0 if gap is None else self.sigma2 / gap**2) + self.k_psi * (1 + max(self.psi_of_class))

    def _regret(self, row: int, pulls: tuple[Array, int] | None) -> Fraction | None:
        if pulls is None:
            return None
        gaps, unit = over_one_denominator(self.rivals.gaps(row))
        return Fraction(int(gaps @ pulls[0]), unit * pulls[1])


@dataclass(frozen=True, repr=False)
class RowSummary:
    """One row's allocations, in column order. `phi` and `psi` are None if undefined or unsolved."""

    name: str
    c: Fraction
    gamma: Vector
    phi: Vector | None
    psi: Vector | None
    _row: int = field(compare=False)
    _findings: Findings = field(compare=False)

    @property
    def arms(self) -> tuple[str, ...]:
        """The names of all arms, in the order of the vectors."""
        return self._findings.rivals.table.query_names

    @property
    def best_arms(self) -> tuple[str, ...]:
        return tuple(self.arms[arm] for arm in self._findings.rivals.best_arms(self._row))

    @property
    def informative(self) -> tuple[str, ...]:
        """The arms that γ pulls."""
        return tuple(arm for arm, pulls in zip(self.arms, self.gamma, strict=True) if pulls)

    @property
    def bounded_regret(self) -> bool:
        """Whether a policy can keep its regret bounded when this row is true: c = 0."""
        return not self.c

    @property
    def competing(self) -> tuple[str, ...]:
        """The rows that look the same on this row's best arms, and have a better arm."""
        return self._names(self._findings.rivals.competing(self._row).tolist())

    @property
    def equivalent(self) -> tuple[str, ...]:
        """The rows that look the same on this row's best arms, and have no better arm. This row is one."""
        return self._names(self._findings.rivals.equivalent(self._row).tolist())

    @property
    def docile(self) -> tuple[str, ...]:
        """The rows that a best arm of this row tells from it."""
        return self._names(self._findings.rivals.docile(self._row).tolist())

    @property
    def binding(self) -> dict[str, Fraction]:
        """The competing rows that γ covers with equality, and their dual prices, which sum to c."""
        return self._prices(self._findings.solved["gamma", self._row])

    @property
    def phi_binding(self) -> dict[str, Fraction] | None:
        return None if self.phi is None else self._prices(self._findings.solved["phi", self._row])

    @property
    def psi_binding(self) -> dict[str, Fraction] | None:
        return None if self.psi is None else self._prices(self._findings.solved["psi", self._row])

    @property
    def p1(self) -> Fraction:
        """The factor of ln n in CROP's regret bound, which is c."""
        return self.c

    @property
    def p2(self) -> Fraction | None:
        """The factor of ln ln n: Σ Δ(a)·φ(E(f))(a)."""
        return self._findings.p2(self._row)

    @property
    def p3(self) -> Fraction | None:
        """The factor of ln |F| + ln Q₁: Σ Δ(a)·ψ(F)(a)."""
        return self._findings.p3(self._row)

    @property
    def q1(self) -> Fraction | None:
        """Λ_min⁻² + K_ψ·(1 + max ψ(F))."""
        return self._findings.q1(self._row)

    def _names(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(map(self._findings.rivals.table.row_names.__getitem__, rows))

    def _prices(self, optimum: Optimum) -> dict[str, Fraction]:
        return dict(zip(self._names(optimum.prices), optimum.prices.values(), strict=True))


@dataclass(frozen=True, repr=False, kw_only=True)
class Summary:
    """The allocations of a class.

    Attributes:
        allocations: the rows asked for, in the table's order, without those that a limit left unsolved.
        rows: the number of distinct rows of the class.
        psi: the rule for the rivals of ψ.
        reason: why K_ψ, and whatever else is None, is missing.
        complete: false if a time limit or Ctrl-C cut the work short.
    """

    allocations: tuple[RowSummary, ...]
    rows: int
    arms: tuple[str, ...]
    sigma2: Fraction
    psi: str
    k_psi: int | None
    reason: str | None
    complete: bool
    interrupted: bool
    seconds: float = field(compare=False)
