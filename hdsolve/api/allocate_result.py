"""What `allocations` returns: its data, with text, LaTeX and HTML."""

from typing import Any

from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation
from hdsolve.model.reprs import short_name, short_number
from hdsolve.views.exports.frames import allocation_frame, allocations_frame
from hdsolve.views.exports.latex import latex_table
from hdsolve.views.text.allocations import class_text, enclosed, row_text


class Allocation(RowAllocation):
    """c, γ, φ and ψ of one row, with its rivals and the terms of CROP's regret bound."""

    def to_latex(self) -> str:
        """A `tabular` of this row's c, γ, φ and ψ. Names are escaped."""
        return latex_table([self], self.arms)

    def to_pandas(self, *, exact: bool = True) -> Any:
        """A data frame indexed by arm, with the columns `gamma`, `phi`, `psi` and `w_star`.

        The numbers are `Fraction`s, or floats with `exact=False`. They are missing where a vector is undefined.
        """
        return allocation_frame(self, exact)

    def __str__(self) -> str:
        return row_text(self)

    def __repr__(self) -> str:
        c = short_number(self.c) if self.c == self.c_upper else enclosed(self.c, self.c_upper)
        return f"<Allocation of {short_name(self.name)}: c = {c}>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import allocation_html

        return allocation_html(self)


class Allocations(AllocationResult[Allocation]):
    """The allocations of a class: a sequence that also takes a row's name as an index."""

    def to_latex(self) -> str:
        """A `tabular` of every row's c, γ, φ and ψ. Names are escaped."""
        return latex_table(self.allocations, self.arms)

    def to_pandas(self, vector: str | None = None, *, exact: bool = True) -> Any:
        """A data frame indexed by row, with its best arms, c, T* and the terms of CROP's bound.

        The columns are named as the attributes of an `Allocation` are.
        With `vector`, which is "gamma", "phi", "psi" or "w_star", it holds that vector, in a column for each arm.
        The numbers are `Fraction`s, or floats with `exact=False`. They are missing where they are undefined.
        """
        return allocations_frame(self, vector, exact)

    def __str__(self) -> str:
        return class_text(self)

    def __repr__(self) -> str:
        return f"<Allocations of {len(self)} of {self.rows} rows, {len(self.arms)} arms: K_ψ = {self.k_psi}>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import allocations_html

        return allocations_html(self)
