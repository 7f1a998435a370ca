"""What follows from the solved programs: K_ψ, and the terms of CROP's regret bound (Jun and Zhang).

P₃ can have thousands of digits, so the terms are worked out when they are asked for.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from hdsolve.bandits.allocation.programs import Optimum, Programs, Vector
from hdsolve.lp.polling import Array
from hdsolve.lp.program import over_one_denominator

# A vector as integers and their denominator.
WholeVector = tuple[Array, int]


class Findings:
    """The optima of a finished run, without the solver. Whatever rests on an unsolved program is None."""

    def __init__(self, programs: Programs) -> None:
        self.rivals = programs.rivals
        self.noise = programs.noise
        self.sigma2 = programs.sigma2
        self.solved = dict(programs.solved)
        self.omits_p3 = False
        # φ(E(f)), by the first row of E(f).
        self._phi_envelopes: dict[int, WholeVector | None] = {}

    def own_gamma(self, row: int) -> Optimum | None:
        """γ under the noise in question."""
        return self.solved.get(("gamma" if self.noise.is_gaussian else "own_gamma", row))

    def vector(self, program: str, row: int) -> Vector | None:
        optimum = self.solved.get((program, row))
        return None if optimum is None else optimum.vector

    def _vectors(self, program: str, rows: Iterable[int]) -> list[Vector] | None:
        vectors = []
        for row in rows:
            vector = self.vector(program, int(row))
            if vector is None:
                return None
            vectors.append(vector)
        return vectors

    def _envelope(self, program: str, rows: Iterable[int]) -> WholeVector | None:
        """The largest entry of each arm over these rows."""
        vectors = self._vectors(program, rows)
        if vectors is None:
            return None
        return over_one_denominator([max(pulls) for pulls in zip(*vectors, strict=True)])

    @cached_property
    def psi_of_class(self) -> WholeVector | None:
        """ψ(F)."""
        return self._envelope("psi", range(len(self.rivals.top)))

    @cached_property
    def k_psi(self) -> int | None:
        """The number of arms that some ψ uses."""
        vectors = self._vectors("psi", range(len(self.rivals.top)))
        if vectors is None:
            return None
        return sum(any(pulls) for pulls in zip(*vectors, strict=True))

    @cached_property
    def _class_term(self) -> Fraction | None:
        """K_ψ·(1 + max ψ(F)), the part of Q₁ that all rows share."""
        if self.psi_of_class is None or self.k_psi is None:
            return None
        pulls, denominator = self.psi_of_class
        return self.k_psi * (1 + Fraction(pulls.max(), denominator))

    def p2(self, row: int) -> Fraction | None:
        equivalent = self.rivals.equivalent(row)
        first = int(equivalent[0])
        if first not in self._phi_envelopes:
            self._phi_envelopes[first] = self._envelope("phi", equivalent)
        return self._regret(row, self._phi_envelopes[first])

    def p3(self, row: int) -> Fraction | None:
        return None if self.omits_p3 else self._regret(row, self.psi_of_class)

    def q1(self, row: int) -> Fraction | None:
        if self._class_term is None:
            return None
        gap = self.rivals.docile_gap(row)
        if gap is None:
            return self._class_term
        return self.sigma2 / gap**2 + self._class_term

    def _regret(self, row: int, allocation: WholeVector | None) -> Fraction | None:
        if allocation is None:
            return None
        pulls, pull_denominator = allocation
        gaps, gap_denominator = over_one_denominator(self.rivals.gaps(row))
        return Fraction(int(gaps @ pulls), gap_denominator * pull_denominator)
