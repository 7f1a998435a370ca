"""A simulation as text. Pages and notebooks use the same sentences."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction

from hdsolve.bandits.simulation.bounds import WorstRegretBounds
from hdsolve.bandits.simulation.result import Regret, RowRegrets, SimulationResult
from hdsolve.model.errors import option
from hdsolve.model.exact import spell
from hdsolve.model.names import counted
from hdsolve.views.text.allocations import enclosed, number
from hdsolve.views.text.terminal import aligned, decimal, outward, printable

_ARMS_SHOWN = 6
_ROWS_SHOWN = 20


def regret_text(result: SimulationResult) -> str:
    blocks = ["\n".join([setting(result), *about_truth(result)])]
    if result.truths is not None:
        if any(row.runs for row in result.truths.values()):
            blocks.append(aligned(truths_table(result)))
    elif result.runs:
        indent = max(len(printable(name)) for name in result.policies)
        for name, policy in result.policies.items():
            first, *rest = _policy_lines(result, policy)
            lines = [f"{printable(name):{indent}}  {first}", *(f"{'':{indent}}  {line}" for line in rest)]
            blocks.append("\n".join(lines))
    blocks.append("\n".join(notes(result)).strip("\n"))
    return "\n\n".join(filter(None, blocks))


def has_curves(result: SimulationResult) -> bool:
    """Whether any round was played."""
    return any(
        policy.curve or policy.partial for row in _by_truth(result).values() for policy in row.values()
    )


def c_ln_n(c: Fraction, rounds: int) -> float:
    """The lower bound on regret for large n, kept within floats."""
    return float(min(c, Fraction(10**300))) * math.log(rounds)


def setting(result: SimulationResult) -> str:
    noise = f"Gaussian noise with σ² = {result.sigma2}"
    if result.noise == "bernoulli":
        noise = "Bernoulli rewards"
    runs = counted(result.runs_asked, "run")
    if result.runs != result.runs_asked:
        runs = f"{result.runs} of {runs}"
    rounds = counted(result.horizon, "round")
    if result.truths is not None:
        return f"Every row as the truth, {noise}; {runs} of {rounds} on each, seed {result.seed}"
    truth = result.truth if result.means is None else _listed(result.means)
    return f"Truth {printable(truth)}, {noise}; {runs} of {rounds}, seed {result.seed}"


def about_truth(result: SimulationResult) -> Iterator[str]:
    """c and what it bounds, or why there is none."""
    if result.nearest is not None:
        yield (
            f"The truth is no row, so it has no c. The nearest row is {printable(result.nearest.row)}, "
            f"which is off by at most {_exact(result.nearest.distance)} on each arm"
        )
    if result.c is not None:
        name = "c" if result.truths is None else "The largest c"
        value = enclosed(result.c, result.c_upper or result.c)
        equals = f"≈ {value[1:]}" if value.startswith("≈") else f"= {value}"
        line = _short(c_ln_n(result.c, result.horizon))
        yield f"{name} {equals}; c·ln n = {line}, a lower bound on regret only for large n"


def truths_table(result: SimulationResult) -> list[list[str]]:
    """Each policy's regret on the rows that were played, and the worst. Of many rows, the hardest are shown."""
    played = {name: row for name, row in (result.truths or {}).items() if row.runs}
    shown = _hardest(played)
    cells = [["Truth", "c", *result.policies]]
    for name, row in played.items():
        if name in shown:
            c = "" if row.c is None else decimal(row.c)
            cells.append([name, c, *(_final(policy, row.runs) for policy in row.policies.values())])
    if len(played) > len(shown):
        cells.append([f"{len(played) - len(shown)} more", "", *("…" for _ in result.policies)])
    if result.runs:
        policies = result.policies.values()
        cells.append(["Worst", "", *(_final(policy, result.runs) for policy in policies)])
        cells.append(["on row", "", *(policy.worst_truth or "" for policy in policies)])
    return cells


def notes(result: SimulationResult) -> Iterator[str]:
    """What follows the regrets, with empty lines between its subjects."""
    if sum(row.runs > 0 for row in (result.truths or {}).values()) > _ROWS_SHOWN:
        yield "These are the rows that are hardest for each policy. JSON and CSV hold every row."
        yield ""
    if result.bounds is not None:
        yield from _theorems(result.bounds, result.horizon)
        yield ""
    yield from _shortfall(result)
    yield from _advice(result)


def _by_truth(result: SimulationResult) -> dict[str, Mapping[str, Regret]]:
    if result.truths is None:
        return {result.truth: result.policies}
    return {name: row.policies for name, row in result.truths.items()}


def _hardest(rows: Mapping[str, RowRegrets]) -> set[str]:
    """Each policy's worst row, then each one's second worst, and so on, while there is room."""
    if len(rows) <= _ROWS_SHOWN:
        return set(rows)
    rankings = []
    for policy in next(iter(rows.values())):
        regrets = {name: row[policy].curve[-1].regret for name, row in rows.items()}
        rankings.append(sorted(regrets, key=regrets.__getitem__, reverse=True))
    shown: set[str] = set()
    for names in zip(*rankings, strict=True):
        shown.update(names)
        if len(shown) >= _ROWS_SHOWN // 2:
            break
    return shown


def _theorems(bounds: WorstRegretBounds, horizon: int) -> Iterator[str]:
    hd = f"HD = {bounds.hd}"
    if bounds.hd != bounds.hd_upper:
        hd = "HD between {} and {} (its search was cut short)".format(*outward(bounds.hd, bounds.hd_upper))
    terms = [hd, f"|F| = {bounds.rows}"]
    if bounds.gap is not None:
        terms.append(f"Δ = {_exact(bounds.gap)}")
    if bounds.eps_min is not None:
        terms.append(f"ε_min = {_exact(bounds.eps_min)}")
    yield f"The haystack paper on the worst row's expected regret, with {', '.join(terms)}:"
    if bounds.why_no_theorem_10 is None:
        yield (
            "Theorem 10: GreedyMAB's is of the order b²·HD·ln |F|·(ln HD + ln ln |F|)·ln n / ε_min² + ln ln n "
            f"at most, with b = {bounds.b}. It gives no constant, so no number."
        )
    else:
        yield f"Theorem 10 does not apply: {bounds.why_no_theorem_10}."
    yield f"Theorem 11: at least {number(bounds.lower(horizon))} for every policy that is not told the truth."
    if bounds.eps_min is not None:
        yield (
            "Theorem 12 covers only two classes of its own, with lower bounds of the orders "
            f"ln |F| (here {_short(math.log(bounds.rows))}) and "
            f"min(1/ε_min, |F|) (here {decimal(min(1 / bounds.eps_min, Fraction(bounds.rows)))})."
        )


def _shortfall(result: SimulationResult) -> Iterator[str]:
    """What is missing from a simulation that was cut short, and where its first unfinished run stood."""
    if result.runs == result.runs_asked:
        return
    played = sum(row.runs > 0 for row in (result.truths or {}).values())
    if result.runs:
        yield f"Cut short: the regrets are means over the runs that finished, not over {result.runs_asked}."
    elif played:
        yield f"Cut short: a run finished on only {played} of the {result.rows} rows, so the worst is unknown."
    else:
        yield f"No run finished, so the regret at round {result.horizon} is unknown."
    for truth, policies in _by_truth(result).items():
        ends = {name: policy.partial[-1] for name, policy in policies.items() if policy.partial}
        if ends:
            where = "" if result.truths is None else f" on {printable(truth)}"
            parts = [
                f"{printable(name)} {_short(end.regret)} by round {end.round}" for name, end in ends.items()
            ]
            yield f"Regret so far in one unfinished run{where}: {', '.join(parts)}."
            return


def _advice(result: SimulationResult) -> Iterator[str]:
    cut = result.cut_short
    if cut is None:
        return
    if len(result.policies) > 1 and cut.slowest_share:
        yield f"The slowest policy is {printable(cut.slowest)}, with {cut.slowest_share:.0%} of the time of play."
    if cut.horizon:
        fitting = option("runs", _round_down(cut.runs))
        if not result.runs:
            fitting += f" with {option('horizon', _round_down(cut.horizon))}"
        yield f"About {fitting} would have fitted."
    else:
        yield (
            "Allow more time." if result.truths is None else "Allow more time, or name one row as the truth."
        )
    if cut.played:
        needed = result.seconds / cut.played
        pace = f"At this pace, all that was asked takes about {_duration(needed)}"
        if result.truths is not None and not result.runs and result.runs_asked > 1:
            pace += f", and {option('runs', 1)} about {_duration(needed / result.runs_asked)}"
        yield pace + "."


def _round_down(count: int) -> int:
    """To one digit, which also leaves a margin."""
    unit: int = 10 ** (len(str(count)) - 1)
    return count // unit * unit


def _duration(seconds: float) -> str:
    for unit, length in (("year", 31_557_600), ("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(math.ceil(seconds), "second")


def _listed(means: tuple[Fraction, ...]) -> str:
    shown = [_exact(mean) for mean in means[: 2 * _ARMS_SHOWN]]
    return f"({', '.join(shown)}{', …' if len(means) > len(shown) else ''})"


def _exact(value: Fraction) -> str:
    return spell(value) if max(abs(value.numerator), value.denominator) < 10**9 else f"≈{decimal(value)}"


def _final(policy: Regret, runs: int) -> str:
    last = policy.curve[-1]
    return f"{_short(last.regret)} ± {_short(last.stderr)}" if runs > 1 else _short(last.regret)


def _policy_lines(result: SimulationResult, policy: Regret) -> Iterator[str]:
    remark = "" if result.runs > 1 else " (one run, so no standard error)"
    yield f"regret  {_final(policy, result.runs)}{remark}"
    pulled = [arm for arm, pulls in enumerate(policy.pulls) if pulls]
    shown = sorted(sorted(pulled, key=lambda arm: -policy.pulls[arm])[:_ARMS_SHOWN])
    parts = [f"{printable(result.arms[arm])} {_short(policy.pulls[arm])}" for arm in shown]
    if len(pulled) > len(shown):
        rest = sum(policy.pulls[arm] for arm in pulled if arm not in shown)
        parts.append(f"{len(pulled) - len(shown)} more {_short(rest)}")
    yield "pulls   " + ", ".join(parts)
    if policy.branches:
        yield "rounds  " + ", ".join(f"{name} {_short(rounds)}" for name, rounds in policy.branches.items())


def _short(value: float) -> str:
    return f"{value:.0f}" if 1000 <= value < 1e16 else f"{value:.4g}"
