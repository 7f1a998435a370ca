"""The allocations of a class, as data.

The lists of rivals take room quadratic in the rows, so a row works them out when it is asked for them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self, TypeVar

from hdsolve.bandits.allocation.findings import Findings
from hdsolve.bandits.allocation.programs import PROGRAMS, Optimum, Vector
from hdsolve.model.errors import InputError, option

_FIGURES = ("c", "c_upper", *PROGRAMS, "t_star", "t_star_upper", "w_star", "p1", "p2", "p3", "q1")
_ARMS = ("best_arms", "informative")
_RIVALS = ("competing", "equivalent", "docile")
_PRICES = ("binding", "phi_binding", "psi_binding")


@dataclass(frozen=True, repr=False)
class RowAllocation:
    """One row's allocations, in column order. `phi` and `psi` are None if undefined or unsolved.

    c(f) lies from `c` to `c_upper`, which are equal under Gaussian noise.
    """

    name: str
    c: Fraction
    c_upper: Fraction
    gamma: Vector
    phi: Vector | None
    psi: Vector | None
    _row: int = field(compare=False)
    _findings: Findings = field(compare=False)

    @classmethod
    def _found(cls, findings: Findings, row: int, gamma: Optimum) -> Self:
        return cls(
            name=findings.rivals.table.row_names[row],
            c=gamma.value,
            c_upper=gamma.upper,
            gamma=gamma.vector,
            phi=findings.vector("phi", row),
            psi=findings.vector("psi", row),
            _row=row,
            _findings=findings,
        )

    @property
    def arms(self) -> tuple[str, ...]:
        """The names of all arms, in the order of the vectors."""
        return self._findings.rivals.table.query_names

    @property
    def noise(self) -> str:
        """The noise that c, γ and T* are for: "gaussian", "bernoulli" or "poisson"."""
        return self._findings.noise.name

    @property
    def t_star(self) -> Fraction | None:
        """The factor of ln(1/δ) in the pulls that it takes to name the best arm with error δ. None with a tie."""
        optimum = self._findings.solved.get(("t_star", self._row))
        return None if optimum is None else optimum.value

    @property
    def t_star_upper(self) -> Fraction | None:
        """T* lies from `t_star` to this, which are equal under Gaussian noise."""
        optimum = self._findings.solved.get(("t_star", self._row))
        return None if optimum is None else optimum.upper

    @property
    def w_star(self) -> Vector | None:
        """Each arm's share of those pulls. None also if T* is 0."""
        pulls = self._findings.vector("t_star", self._row)
        if pulls is None or not any(pulls):
            return None
        total = sum(pulls)
        return tuple(each / total for each in pulls)

    @property
    def best_arms(self) -> tuple[str, ...]:
        """The arms with the largest mean."""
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
        gamma = self._findings.own_gamma(self._row)
        return {} if gamma is None else self._prices(gamma)

    @property
    def phi_binding(self) -> dict[str, Fraction] | None:
        """The rivals that φ covers with equality, and their dual prices. None if φ is."""
        return None if self.phi is None else self._prices(self._findings.solved["phi", self._row])

    @property
    def psi_binding(self) -> dict[str, Fraction] | None:
        """The rivals that ψ covers with equality, and their dual prices. None if ψ is."""
        return None if self.psi is None else self._prices(self._findings.solved["psi", self._row])

    @property
    def p1(self) -> Fraction | None:
        """The factor of ln n in CROP's regret bound, which is c in the Gaussian form."""
        gamma = self._findings.solved.get(("gamma", self._row))
        return None if gamma is None else gamma.value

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

    def to_json(self, *, rivals: bool = True) -> dict[str, Any]:
        """Without `rivals`, it names no other row."""
        fields = {
            "name": self.name,
            **{key: _spelled(getattr(self, key)) for key in _FIGURES},
            **{key: list(getattr(self, key)) for key in _ARMS},
            "bounded_regret": self.bounded_regret,
        }
        if rivals:
            fields |= {key: _spelled(getattr(self, key)) for key in _PRICES}
            fields |= {key: list(getattr(self, key)) for key in _RIVALS}
        return fields

    def to_sympy(self) -> dict[str, Any]:
        """The numbers as rationals, and the vectors as matrices of one row."""
        return {key: _symbolic(getattr(self, key)) for key in _FIGURES}

    def _names(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(map(self._findings.rivals.table.row_names.__getitem__, rows))

    def _prices(self, optimum: Optimum) -> dict[str, Fraction]:
        return dict(zip(self._names(optimum.prices), optimum.prices.values(), strict=True))


RowType = TypeVar("RowType", bound=RowAllocation)


@dataclass(frozen=True, repr=False, kw_only=True)
class AllocationResult(Sequence[RowType]):
    """The allocations of a class: a sequence that also takes a row's name as an index.

    Attributes:
        allocations: the rows asked for, in the table's order, without those that a limit left unsolved.
        rows: the number of distinct rows of the class.
        sigma2: the variance of Gaussian noise, or of the Gaussian form that φ and ψ keep under other noise.
        psi, ties: the rules for the rivals of ψ, and for tied best arms if there are any.
        reason: why K_ψ, and whatever else is None, is missing.
        complete: false if a time limit or Ctrl-C cut the work short.
        warnings: those that reading the table and solving it gave.
    """

    allocations: tuple[RowType, ...]
    rows: int
    arms: tuple[str, ...]
    noise: str
    sigma2: Fraction
    psi: str
    ties: str | None
    k_psi: int | None
    reason: str | None
    complete: bool
    interrupted: bool
    seconds: float = field(compare=False)
    _findings: Findings = field(compare=False)
    warnings: tuple[str, ...] = field(default=(), compare=False)

    def __len__(self) -> int:
        return len(self.allocations)

    def __iter__(self) -> Iterator[RowType]:
        return iter(self.allocations)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, str):
            return self.allocations[index]
        wanted = self._findings.rivals.table._row_index(index)
        for row in self:
            if row._row == wanted:
                return row
        raise InputError(f"row {index!r} was not solved; ask for it with {option('row', index)}")

    def to_json(self, *, rivals: bool = True) -> dict[str, Any]:
        """The object that `--json` prints. The lists of rivals take room quadratic in the rows."""
        return {
            "rows": self.rows,
            "queries": len(self.arms),
            "seconds": self.seconds,
            "status": "optimal" if self.complete else "bounded",
            "arms": list(self.arms),
            "noise": self.noise,
            "sigma2": ratio(self.sigma2),
            "psi": self.psi,
            "ties": self.ties,
            "allocations": [row.to_json(rivals=rivals) for row in self],
            "k_psi": self.k_psi,
            "reason": self.reason,
            "warnings": list(self.warnings),
        }

    def to_sympy(self) -> dict[str, Any]:
        """`c` as a column; `gamma`, `phi` and `psi` as rows by arms, or None if a row lacks one."""
        from sympy import ImmutableMatrix

        stacks = {key: [_symbolic(getattr(row, key)) for row in self] for key in ("c", *PROGRAMS)}
        return {key: None if None in stack else ImmutableMatrix(stack) for key, stack in stacks.items()}


def first_rivals(allocation: RowAllocation, limit: int) -> dict[str, tuple[tuple[str, ...], int]]:
    """For each kind of rival, the first `limit` names and the count, without a pass over the class."""
    rivals = allocation._findings.rivals
    row = allocation._row
    competing = rivals.competing(row)
    equivalent = rivals.equivalent(row)
    return {
        "competing": (allocation._names(competing[:limit]), len(competing)),
        "equivalent": (allocation._names(equivalent[:limit]), len(equivalent)),
        "docile": (allocation._names(rivals.first_docile(row, limit)), rivals.docile_count(row)),
    }


def ratio(number: Fraction) -> str:
    """`str(number)`, which Python itself refuses past 4300 digits."""
    if number.denominator == 1:
        return str(Decimal(number.numerator))
    return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}"


def _spelled(value: Fraction | Sequence[Fraction] | Mapping[str, Fraction] | None) -> object:
    if isinstance(value, Mapping):
        return {name: ratio(price) for name, price in value.items()}
    if isinstance(value, Sequence):
        return list(map(ratio, value))
    return None if value is None else ratio(value)


def _symbolic(value: Fraction | Sequence[Fraction] | None) -> Any:
    from sympy import ImmutableMatrix, Rational

    if isinstance(value, Sequence):
        return ImmutableMatrix([list(map(_symbolic, value))])
    return None if value is None else Rational(value.numerator, value.denominator)
