"""What `allocations` returns, and its forms: text, JSON, SymPy, LaTeX and HTML."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve.bandits.allocation.summary import PROGRAMS, RowSummary, Summary
from hdsolve.bandits.allocation.sweep import ratio
from hdsolve.model.errors import InputError
from hdsolve.model.table import Table
from hdsolve.views.exports.latex import latex_table
from hdsolve.views.text.allocations import class_text, number, row_text

_FIGURES = ("c", *PROGRAMS, "p1", "p2", "p3", "q1")
_NAMES = ("best_arms", "informative", "competing", "equivalent", "docile")
_PRICES = ("binding", "phi_binding", "psi_binding")


class Allocation(RowSummary):
    """c, γ, φ and ψ of one row, with its rivals and the terms of CROP's regret bound."""

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **{key: _spelled(getattr(self, key)) for key in (*_FIGURES, *_PRICES)},
            **{key: list(getattr(self, key)) for key in _NAMES},
            "bounded_regret": self.bounded_regret,
        }

    def to_sympy(self) -> dict[str, Any]:
        """`c`, `p1`, `p2`, `p3` and `q1` as rationals; `gamma`, `phi` and `psi` as matrices of one row."""
        return {key: _symbolic(getattr(self, key)) for key in _FIGURES}

    def to_latex(self) -> str:
        return latex_table([self], self.arms)

    def __str__(self) -> str:
        return row_text(self)

    def __repr__(self) -> str:
        return f"<Allocation of {self.name!r}: c = {number(self.c)}>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import render

        return render(self)


@dataclass(frozen=True, repr=False, kw_only=True)
class Allocations(Summary, Sequence[Allocation]):
    """The allocations of a class: a sequence that also takes a row's name as an index."""

    allocations: tuple[Allocation, ...]
    _table: Table = field(compare=False)

    def __len__(self) -> int:
        return len(self.allocations)

    def __iter__(self) -> Iterator[Allocation]:
        return iter(self.allocations)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, str):
            return self.allocations[index]
        name = self._table.row_names[self._table._row_index(index)]
        for row in self:
            if row.name == name:
                return row
        raise InputError(f"row {index!r} was not solved; ask for it with row={index!r}")

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "rows": self.rows,
            "queries": len(self.arms),
            "seconds": self.seconds,
            "status": "optimal" if self.complete else "bounded",
            "arms": list(self.arms),
            "sigma2": ratio(self.sigma2),
            "psi": self.psi,
            "allocations": [row.to_json() for row in self],
            "k_psi": self.k_psi,
            "reason": self.reason,
        }

    def to_sympy(self) -> dict[str, Any]:
        """`c` as a column; `gamma`, `phi` and `psi` as rows by arms, or None if a row lacks one."""
        from sympy import ImmutableMatrix

        stacks = {key: [_symbolic(getattr(row, key)) for row in self] for key in ("c", *PROGRAMS)}
        return {key: None if None in stack else ImmutableMatrix(stack) for key, stack in stacks.items()}

    def to_latex(self) -> str:
        """A `tabular` of every row's c, γ, φ and ψ. Names are escaped."""
        return latex_table(self.allocations, self.arms)

    def __str__(self) -> str:
        return class_text(self)

    def __repr__(self) -> str:
        return f"<Allocations of {len(self)} of {self.rows} rows, {len(self.arms)} arms: K_ψ = {self.k_psi}>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import render

        return render(self)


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
