"""A simulation as text."""

import math
from collections.abc import Iterator
from fractions import Fraction

from hdsolve.bandits.simulation.result import Regret, SimulationResult
from hdsolve.model.errors import option
from hdsolve.views.text.terminal import printable, with_decimal

_ARMS_SHOWN = 6


def regret_text(result: SimulationResult) -> str:
    lines = [_setting(result)]
    if result.c is not None:
        lines.append(f"c = {with_decimal(result.c)}; c·ln n = {_short(c_ln_n(result.c, result.horizon))}")
    if not result.runs:
        return "\n".join([*lines, f"No run finished; allow more time, or lower {option('horizon')}"])
    indent = max(len(printable(name)) for name in result.policies)
    for name, policy in result.policies.items():
        first, *rest = _policy_lines(result, policy)
        lines += ["", f"{printable(name):{indent}}  {first}"]
        lines += [f"{'':{indent}}  {line}" for line in rest]
    return "\n".join(lines)


def c_ln_n(c: Fraction, rounds: int) -> float:
    """The asymptotic lower bound on regret, kept within floats."""
    return float(min(c, Fraction(10**300))) * math.log(rounds)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def _setting(result: SimulationResult) -> str:
    noise = f"Gaussian noise with σ² = {result.sigma2}"
    if result.noise == "bernoulli":
        noise = "Bernoulli rewards"
    runs = counted(result.runs_asked, "run")
    if result.runs != result.runs_asked:
        runs = f"{result.runs} of {runs}"
    rounds = counted(result.horizon, "round")
    return f"Truth {printable(result.truth)}, {noise}; {runs} of {rounds}, seed {result.seed}"


def _policy_lines(result: SimulationResult, policy: Regret) -> Iterator[str]:
    last = policy.curve[-1]
    error = f" ± {_short(last.stderr)}" if result.runs > 1 else " (one run, so no standard error)"
    yield f"regret  {_short(last.regret)}{error}"
    pulled = [arm for arm, pulls in enumerate(policy.pulls) if pulls]
    shown = sorted(sorted(pulled, key=lambda arm: -policy.pulls[arm])[:_ARMS_SHOWN])
    parts = [f"{printable(result.arms[arm])} {_short(policy.pulls[arm])}" for arm in shown]
    if len(pulled) > len(shown):
        rest = sum(policy.pulls[arm] for arm in pulled if arm not in shown)
        parts.append(f"{len(pulled) - len(shown)} more {_short(rest)}")
    yield "pulls   " + ", ".join(parts)
    if policy.branches:
        yield "rounds  " + ", ".join(f"{name} {_short(rounds)}" for name, rounds in policy.branches.items())


def _short(number: float) -> str:
    return f"{number:.0f}" if 1000 <= number < 1e16 else f"{number:.4g}"
