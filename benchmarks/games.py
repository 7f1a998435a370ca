"""The least total of the large games: Bulls and Cows, all of Wordle, and MM(5,6)."""

import re
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from benchmarks.harness import (
    Figure,
    Setting,
    at_least,
    at_most,
    case,
    equals,
    run,
    timed,
    verifying,
)
from benchmarks.rehearsal import estimated_speed_up, rehearse
from benchmarks.trees import solve_tree, total_of, warm_up
from hdsolve import family
from hdsolve.model.problem import Problem
from hdsolve.runtime.driver import complete
from hdsolve.runtime.run import Run
from hdsolve.trees.average.data import new_data
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.prior_search import PriorSearch
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.task import Task

_WORDLE_TOTAL = 7920
_PUBLISHED_RANKING = {"salet": 7920, "reast": 7923, "crate": 7926, "trace": 7926, "slate": 7928}
# Selby's sample is these lines of his list of all words.
_SAMPLE_START = 7
_SAMPLE_STEP = 260


def _word_lists(setting: Setting) -> list[str]:
    return [str(setting.data(f"wordle/wordlist_orig_{name}").resolve()) for name in ("hidden", "all")]


def _wordle(setting: Setting) -> str:
    return f"wordle:{','.join(_word_lists(setting))}"


@case("average-bulls-and-cows")
def _bulls_and_cows(setting: Setting) -> Iterator[Figure]:
    certificate = setting.scratch / "average.cert"
    warm_up()
    done = solve_tree("bulls-and-cows", "--certificate", certificate, workers=2)
    yield equals("Bulls and Cows: total", total_of(done), 26274)
    yield at_most("Bulls and Cows: solving", done.json["seconds"], 60)
    yield from verifying("Bulls and Cows", certificate, done)


@case("average-wordle-sample")
def _selbys_sample(setting: Setting) -> Iterator[Figure]:
    """One core each refutes the same 50 first guesses. The list of words lies beside Selby's program."""
    program = setting.peer("selby").resolve()
    listing = program.with_name("normal.n100")
    words = [line.split()[0] for line in listing.read_text().splitlines()][_SAMPLE_START::_SAMPLE_STEP]
    table = family(_wordle(setting))
    task = Task(Problem(table, "max"))
    parameters = AverageParameters()

    def refute(queries: list[int]) -> int:
        search = PriorSearch(
            task, Run(), parameters, new_data(task.problem, parameters), (1,) * table.shape[0]
        )
        job = search.root_job(_WORDLE_TOTAL)._replace(queries=np.array(queries))
        return complete(search.solve(job)).value

    refute([0])
    lower, ours = timed(lambda: refute([table.query_names.index(word) for word in words]))
    yield at_least(f"The least bound of {len(words)} first guesses", lower, _WORDLE_TOTAL, "")
    answers, guesses = _word_lists(setting)
    sample = f"{listing},{_SAMPLE_START},{_SAMPLE_STEP}"
    printed = run(
        program, f"-a{guesses}", f"-h{answers}", "-s", f"-b{_WORDLE_TOTAL}", "-t", sample, cwd=setting.scratch
    )
    theirs = float(re.findall(r"Time taken = ([\d.]+)", printed.out)[-1])
    yield Figure("Ours, Selby's", f"{ours:.3g} s, {theirs:.3g} s")
    yield at_least("Faster than Selby's solver", theirs / ours, 5)


@case("average-wordle-all")
def _all_first_guesses(setting: Setting) -> Iterator[Figure]:
    certificate = setting.scratch / "average.cert"
    warm_up()
    done = solve_tree(_wordle(setting), "--certificate", certificate, workers=2)
    yield equals("Wordle: least total", total_of(done), _WORDLE_TOTAL)
    yield at_most("Wordle: solving", done.json["seconds"], 3600)
    yield from verifying("Wordle", certificate, done)
    done = solve_tree(
        _wordle(setting), "--rank", len(_PUBLISHED_RANKING), "--certificate", certificate, workers=2
    )
    ranked = done.json
    totals = {
        entry["query"]: int(Fraction(entry["upper"]) * ranked["rows"])
        for entry in ranked["ranking"]
        if entry["status"] == "optimal"
    }
    yield equals("Wordle: the best first guesses", sorted(totals.items()), sorted(_PUBLISHED_RANKING.items()))
    others = int(Fraction(ranked["unranked_lower"]) * ranked["rows"])
    yield at_least("Wordle: every other first guess", others, max(_PUBLISHED_RANKING.values()), "")
    yield at_most("Wordle: ranking", ranked["seconds"], 3600)
    yield from verifying("Wordle, ranked", certificate, done)


@case("average-scaling")
def _estimated_scaling(setting: Setting) -> Iterator[Figure]:
    least_average(Task(Problem(family("mastermind:4,6"), "max")), Run())
    task = Task(Problem(family(_wordle(setting)), "max"))
    _, alone = timed(lambda: least_average(task, Run()))
    yield from estimated_speed_up("Wordle", rehearse(lambda run: least_average(task, run), 256), alone)


@case("average-mastermind-5-6")
def _five_pegs(setting: Setting) -> Iterator[Figure]:
    """We know of no published proof of this total."""
    certificate = setting.scratch / "average.cert"
    warm_up()
    limits = "--time-limit", 1800, "--memory", "8G"
    done = solve_tree("mastermind:5,6", *limits, "--certificate", certificate, workers=2)
    yield Figure("MM(5,6): total", f"{total_of(done)}, in {done.json['seconds']:.4g} s")
    yield from verifying("MM(5,6)", certificate, done)
