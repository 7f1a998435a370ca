"""Greedy's speed, and `compare` on real tables."""

from collections.abc import Iterator
from fractions import Fraction

from benchmarks.harness import Figure, Setting, at_most, case, equals, hdsolve

_TIME_LIMIT = 60


def _warm_up() -> None:
    hdsolve("compare", "mastermind:3,3", "--json")


@case("greedy-mastermind")
def greedy_mastermind(setting: Setting) -> Iterator[Figure]:
    table = setting.scratch / "mastermind.csv"
    hdsolve("make", "mastermind:4,6", "-o", table)
    _warm_up()
    run = hdsolve("tree", table, "--method", "greedy", "--json")
    yield equals("Greedy on MM(4,6), rows by depth", run.json["rows_by_depth"][1:], [1, 6, 62, 533, 694])
    yield at_most("Greedy on MM(4,6), the whole command", run.seconds, 5)


@case("greedy-wordle")
def greedy_wordle(setting: Setting) -> Iterator[Figure]:
    answers, guesses = setting.data("wordle/wordlist_orig_hidden"), setting.data("wordle/wordlist_orig_all")
    _warm_up()
    run = hdsolve("tree", f"wordle:{answers},{guesses}", "--method", "greedy", "--json")
    yield Figure("Greedy on Wordle", f"total {run.json['total']}, depth {run.json['depth']}")
    yield at_most("Greedy on Wordle, the whole command", run.seconds, 5)


@case("compare-zoo")
def compare_zoo(setting: Setting) -> Iterator[Figure]:
    table = setting.data("uci/zoo.csv")
    _warm_up()
    run = hdsolve("compare", table, "--goal", "guess", "--drop", "class_type", "--json")
    for part in ("hd", "depth"):
        yield equals(f"zoo, {part}", _sides(run.json[part]), "7 to 7")
    yield at_most("zoo, compare", run.json["seconds"], 1.1 * _TIME_LIMIT)


@case("compare-wiser")
def compare_wiser(setting: Setting) -> Iterator[Figure]:
    table, prior = setting.data("wiser/wiser_clean.csv"), setting.data("wiser/wiser_prior.csv")
    _warm_up()
    for name, options in {
        "wiser": (),
        "wiser with a prior": ("--prior", prior, "--prior-column", "@2"),
    }.items():
        result = hdsolve("compare", table, "--goal", "guess", *options, "--json").json
        depth, average = result["depth"], result["average"]
        yield equals(f"{name}, hd", _sides(result["hd"]), "4 to 4")
        inside = int(depth["lower"]) >= 7 and int(depth["upper"]) <= 9
        yield Figure(f"{name}, depth", _sides(depth), "inside 7 to 9", inside)
        gap = Fraction(average["upper"]) - Fraction(average["lower"])
        yield at_most(f"{name}, gap on the average", float(gap), 0.1, "queries")
        yield at_most(f"{name}, compare", result["seconds"], 1.1 * _TIME_LIMIT)


def _sides(bound: dict[str, str]) -> str:
    return f"{bound['lower']} to {bound['upper']}"
