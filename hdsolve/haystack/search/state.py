"""Where a search for HD stands, and the claim that states it."""

from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction

from hdsolve._jit.kernels import Array
from hdsolve.haystack.search.partial_proof import PartialProof
from hdsolve.haystack.witness import Witness
from hdsolve.model.plan import Strategy
from hdsolve.model.problem import Problem
from hdsolve.runtime.proof import Proof
from hdsolve.symmetry import Group


class ProofRole(Enum):
    """What a partial proof is for. Checkpoints hold these values."""

    TIGHT = "tight"  # It aims at the witness's value.
    LOOSE = "loose"  # It aims just below the upper bound.
    PROVED = "proved"  # It is complete, and stands behind the upper bound.
    WITNESS_SEARCH = "witness_search"  # It covers a few k only, and runs for the witness that it may meet.


@dataclass(kw_only=True)
class SearchState:
    """`witness.value` ≤ HD ≤ `upper`.

    The upper bound rests on the proof in the role PROVED, or else on the worst case of `plan`, or else it is
    `trivial_bound`. All are in units of cost. `group` is None until symmetry has been sought.
    `growing` is greedy's strategy, while another thread is still making it.
    """

    witness: Witness
    upper: Fraction
    plan: Array | None = None
    proofs: dict[ProofRole, PartialProof] = field(default_factory=dict)
    group: Group | None = None
    growing: Future[Strategy] | None = None

    @property
    def has_gap(self) -> bool:
        return self.witness.value < self.upper

    def put(self, role: ProofRole, proof: PartialProof) -> None:
        self.drop(role)
        self.proofs[role] = proof

    def drop(self, role: ProofRole) -> None:
        if role in self.proofs:
            self.proofs.pop(role).close()

    def role_of(self, proof: PartialProof) -> ProofRole | None:
        """None if the proof has been dropped."""
        return next((role for role, other in self.proofs.items() if other is proof), None)

    def offer_strategy(self, strategy: Strategy) -> None:
        """A strategy whose worst case is d shows HD ≤ HD* ≤ d."""
        if strategy.worst_cost <= self.upper:
            self.upper = Fraction(strategy.worst_cost)
            self.plan = strategy.plan
            self.drop(ProofRole.PROVED)

    def await_strategy(self) -> None:
        if self.growing is not None:
            growing, self.growing = self.growing, None
            self.offer_strategy(growing.result())

    def accept_proof(self, proof: PartialProof) -> None:
        """Let a complete proof of a smaller bound stand behind `upper`."""
        self.upper = proof.bound
        self.plan = None
        self.put(ProofRole.PROVED, proof)

    def write_claim(self, proof: Proof, problem: Problem, fractional: bool) -> None:
        witness = self.witness
        fields = {
            "goal": problem.goal,
            "eps": problem.eps,
            "side": problem.side,
            "fractional": fractional,
            "lower": witness.value * problem.cost_unit,
            "upper": self.upper * problem.cost_unit,
        }
        with proof.claim("hd", fields):
            proof.step("witness", witness.rows, witness.weights or [1] * len(witness.rows))
            if ProofRole.PROVED in self.proofs:
                proof.write_all(self.proofs[ProofRole.PROVED].texts())
            elif self.plan is not None:
                proof.step("plan", self.plan)
            else:
                proof.step("bound", problem.rows, 1, [])

    def close(self) -> None:
        if self.growing is not None:
            wait([self.growing])
        for role in list(self.proofs):
            self.drop(role)
