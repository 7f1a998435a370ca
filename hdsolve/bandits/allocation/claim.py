"""The claim of a certificate of allocations."""

from hdsolve.bandits.allocation.findings import Findings
from hdsolve.bandits.allocation.programs import PROGRAMS
from hdsolve.bandits.allocation.result import ratio
from hdsolve.runtime.proof import Proof


def write_allocations(proof: Proof, findings: Findings, psi_rule: str) -> None:
    """State every optimum found, each after those that it rests on, and give its basis."""
    keys = sorted(findings.solved, key=lambda key: (PROGRAMS.index(key[0]), key[1]))
    optima = [findings.solved[key] for key in keys]
    stated = [
        {"program": program, "row": row, "value": ratio(best.value), "vector": list(map(ratio, best.vector))}
        for (program, row), best in zip(keys, optima, strict=True)
    ]
    fields = {"sigma2": findings.sigma2, "psi": psi_rule, "k_psi": findings.k_psi, "optima": stated}
    with proof.claim("allocations", fields):
        for best in optima:
            proof.step("basis", best.basis.constraints, best.basis.variables)
