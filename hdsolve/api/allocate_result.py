"""What `allocations` returns: its data, with text, LaTeX and HTML."""

from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation
from hdsolve.views.exports.latex import latex_table
from hdsolve.views.text.allocations import class_text, enclosed, row_text


class Allocation(RowAllocation):
    """c, γ, φ and ψ of one row, with its rivals and the terms of CROP's regret bound."""

    def to_latex(self) -> str:
        return latex_table([self], self.arms)

    def __str__(self) -> str:
        return row_text(self)

    def __repr__(self) -> str:
        return f"<Allocation of {self.name!r}: c = {enclosed(self.c, self.c_upper)}>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import allocation_html

        return allocation_html(self)


class Allocations(AllocationResult[Allocation]):
    """The allocations of a class: a sequence that also takes a row's name as an index."""

    def to_latex(self) -> str:
        """A `tabular` of every row's c, γ, φ and ψ. Names are escaped."""
        return latex_table(self.allocations, self.arms)

    def __str__(self) -> str:
        return class_text(self)

    def __repr__(self) -> str:
        return f"<Allocations of {len(self)} of {self.rows} rows, {len(self.arms)} arms: K_ψ = {self.k_psi}>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import allocations_html

        return allocations_html(self)
