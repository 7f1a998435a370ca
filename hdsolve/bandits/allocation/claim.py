"""The claims of a certificate of allocations."""

from hdsolve.bandits.allocation.findings import Findings
from hdsolve.bandits.allocation.programs import PROGRAMS, Optimum
from hdsolve.bandits.allocation.result import ratio
from hdsolve.runtime.proof import Proof

# The programs that the claim `kl` states, and the name that it gives each.
_KL_PROGRAMS = {"own_gamma": "gamma", "t_star": "t_star"}


def write_allocations(proof: Proof, findings: Findings, psi_rule: str) -> None:
    """State every optimum found. Under other noise, the Gaussian forms follow in a claim of their own."""
    ties = {"ties": "first"} if findings.rivals.takes_first_best else {}
    if findings.noise.is_gaussian:
        _write_gaussian(proof, findings, (*PROGRAMS, "t_star"), {"psi": psi_rule, **ties})
        return
    _write_kl(proof, findings, ties)
    if _solved(findings, "gamma"):
        _write_gaussian(proof, findings, PROGRAMS, {"psi": psi_rule, **ties})


def _write_gaussian(
    proof: Proof, findings: Findings, programs: tuple[str, ...], rules: dict[str, str]
) -> None:
    """Each optimum comes after those that it rests on, and has its basis."""
    optima = [(program, row, best) for program in programs for row, best in _solved(findings, program)]
    stated = [_stated(*each) for each in optima]
    fields = {"sigma2": findings.sigma2, **rules, "k_psi": findings.k_psi, "optima": stated}
    with proof.claim("allocations", fields):
        for _, _, best in optima:
            proof.step("basis", best.basis.constraints, best.basis.variables)


def _write_kl(proof: Proof, findings: Findings, rules: dict[str, str]) -> None:
    optima = [
        (name, row, best)
        for program, name in _KL_PROGRAMS.items()
        for row, best in _solved(findings, program)
    ]
    stated = [{**_stated(name, row, best), "upper": ratio(best.upper)} for name, row, best in optima]
    with proof.claim("kl", {"noise": findings.noise.name, **rules, "optima": stated}):
        for _, _, best in optima:
            prices = {rival: ratio(price) for rival, price in best.prices.items() if price}
            proof.step("prices", list(prices), list(prices.values()))


def _solved(findings: Findings, program: str) -> list[tuple[int, Optimum]]:
    rows = sorted(row for name, row in findings.solved if name == program)
    return [(row, findings.solved[program, row]) for row in rows]


def _stated(program: str, row: int, best: Optimum) -> dict[str, object]:
    return {
        "program": program,
        "row": row,
        "value": ratio(best.value),
        "vector": list(map(ratio, best.vector)),
    }
