"""The least average and the randomized game, beside the solvers written for one game."""

import re
from collections.abc import Iterator
from fractions import Fraction
from statistics import geometric_mean

from benchmarks.harness import (
    Figure,
    Process,
    Setting,
    at_least,
    at_most,
    case,
    equals,
    hdsolve,
    run,
    two_workers,
    verifying,
)

_TOTALS = {(4, 6): 5625, (5, 4): 3954, (3, 9): 3596, (5, 5): 13496, (4, 7): 11228}
_SEQUENCING_COSTS = {
    "m10-unit-10000": 3.3318384580948077,
    "m10-random-10000": 4.896779846882814,
    "m100-unit-100004": 5.954904121549155,
    "m100-random-100000": 7.267584385125158,
}
_LONG_GAMES = "mastermind:3,14", "bulls-and-cows"


def solve_tree(*arguments: object, objective: str = "average", workers: int = 1) -> Process:
    return hdsolve("tree", *arguments, "--objective", objective, "--workers", workers, "--json")


def warm_up() -> None:
    solve_tree("mastermind:3,4", objective="randomized")


def total_of(done: Process) -> str:
    """The least total, or both bounds on it."""
    bounds = (Fraction(done.json[side]) * done.json["rows"] for side in ("lower", "upper"))
    return " to ".join(map(str, dict.fromkeys(bounds)))


@case("average-mmstrat")
def _beside_mmstrat(setting: Setting) -> Iterator[Figure]:
    """One core each. Our time is the solve, with finding the symmetry; mmstrat's is its process."""
    peer, ratios = setting.peer("mmstrat"), []
    warm_up()
    for (pegs, colours), total in _TOTALS.items():
        name, ours = f"MM({pegs},{colours})", solve_tree(f"mastermind:{pegs},{colours}")
        theirs = run(peer, "-r", f"p{pegs}c{colours}r", "-s", "optimal", "-S", "-q")
        ratios.append(theirs.seconds / ours.json["seconds"])
        yield equals(
            f"{name}: total, ours and mmstrat's",
            f"{total_of(ours)}, {theirs.out.split(':')[0]}",
            f"{total}, {total}",
        )
        yield Figure(f"{name}: ours, mmstrat", f"{ours.json['seconds']:.3g} s, {theirs.seconds:.3g} s")
    yield at_least("Faster than mmstrat, geometric mean", geometric_mean(ratios), 1)


@case("average-mastermind")
def _from_a_plain_file(setting: Setting) -> Iterator[Figure]:
    table, certificate = setting.scratch / "mastermind.csv", setting.scratch / "average.cert"
    hdsolve("make", "mastermind:4,6", "-o", table)
    warm_up()
    for name, options, total in [("MM(4,6)", (), 5625), ("MM(4,6) within depth 5", ("--max-depth", 5), 5626)]:
        done = solve_tree(table, *options, "--certificate", certificate)
        yield equals(f"{name}: total", total_of(done), total)
        yield at_most(f"{name}: the whole command", done.seconds, 60)
        yield from verifying(name, certificate, done)


@case("randomized-mastermind")
def _randomized(setting: Setting) -> Iterator[Figure]:
    table, certificate = setting.scratch / "mastermind.csv", setting.scratch / "randomized.cert"
    hdsolve("make", "mastermind:4,6", "-o", table)
    warm_up()
    done = solve_tree(table, "--certificate", certificate, objective="randomized")
    yield equals("MM(4,6), randomized", f"{done.json['status']} {done.json['upper']}", "optimal 560/129")
    yield at_most("MM(4,6), randomized: solving", done.json["seconds"], 1800)
    yield from verifying("MM(4,6), randomized", certificate, done)


@case("verify-slow-check")
def _few_rows_and_many_lemmas(setting: Setting) -> Iterator[Figure]:
    """A table that is solved at once, and each of whose lemmas has hundreds of queries to rule out."""
    certificate = setting.scratch / "average.cert"
    warm_up()
    table = setting.data("../cases/slow-check.npy")
    done = solve_tree(table, "--goal", "identify", "--certificate", certificate)
    yield from verifying("slow-check.npy", certificate, done)


@case("average-wordle")
def _beside_selby(setting: Setting) -> Iterator[Figure]:
    """One core each. Building the table of scores is outside both times."""
    answers, guesses = (setting.data(f"wordle/wordlist_orig_{name}").resolve() for name in ("hidden", "all"))
    warm_up()
    ours = solve_tree(f"wordle:{answers},{guesses}", "--first", "salet")
    yield equals("Wordle from salet: total", total_of(ours), 7920)
    yield at_most("Wordle from salet: the whole command", ours.seconds, 120)
    theirs = run(
        setting.peer("selby").resolve(), f"-a{guesses}", f"-h{answers}", "-wsalet", cwd=setting.scratch
    )
    total, seconds = (
        re.findall(pattern, theirs.out)[-1] for pattern in (r"score = (\d+)", r"Time taken = ([\d.]+)")
    )
    yield equals("Wordle from salet: Selby's total", total, 7920)
    yield Figure("Wordle from salet: ours, Selby's", f"{ours.json['seconds']:.3g} s, {seconds} s")
    yield at_least("Faster than Selby's solver", float(seconds) / ours.json["seconds"], 1)


@case("average-wiser")
def _wiser(setting: Setting) -> Iterator[Figure]:
    table, prior = setting.data("wiser/wiser_clean.csv"), setting.data("wiser/wiser_prior.csv")
    warm_up()
    for name, options in [
        ("WISER", ()),
        ("WISER with its prior", ("--prior", prior, "--prior-column", "@2")),
    ]:
        done = solve_tree(table, "--goal", "guess", *options, "--time-limit", 15).json
        yield Figure(
            f"{name}: average",
            f"{done['status']} {float(Fraction(done['upper'])):.4f} in {done['seconds']:.3g} s",
        )
        yield at_most(
            f"{name}: gap", float(Fraction(done["upper"]) - Fraction(done["lower"])), 0.1, "queries"
        )


@case("average-sequencing")
def _test_sequencing(setting: Setting) -> Iterator[Figure]:
    """Fault tables with costs and priors, against the least costs that were published with them as floats."""
    certificate = setting.scratch / "sequencing.cert"
    for name, published in _SEQUENCING_COSTS.items():
        table, costs, prior = (
            setting.data(f"sequencing/{name}{part}.csv") for part in ("", "-costs", "-prior")
        )
        arguments = (table, "--goal", "identify", "--costs", costs, "--prior", prior)
        solve_tree(*arguments)  # This compiles what the table needs.
        solved = solve_tree(*arguments, "--certificate", certificate)
        done = solved.json
        cost = float(Fraction(done["upper"]))
        yield equals(f"{name}: average cost", f"{done['status']} {cost:.12f}", f"optimal {published:.12f}")
        yield at_most(f"{name}: solving", done["seconds"], 1)
        yield from verifying(name, certificate, solved)


@case("average-workers")
def _two_workers(_: Setting) -> Iterator[Figure]:
    warm_up()
    for game in _LONG_GAMES:
        alone, together = (solve_tree(game, workers=workers) for workers in (1, 2))
        yield equals(f"{game}: total on two workers", total_of(together), total_of(alone))
        yield from two_workers(game, alone.json["seconds"], together.json["seconds"])
