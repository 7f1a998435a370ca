"""The simulator's speed beside MABWiser and NumPy, its memory, and the regret of the largest known case."""

import math
from collections.abc import Iterator

import numpy as np

import hdsolve
from benchmarks import harness
from benchmarks.harness import Figure, Setting, UnavailableError, at_least, at_most, case, equals, timed

HORIZON = 10**6
RUNS = 20
PEER_ROUNDS = 20_000
KNOWN_RUNS = 200


def _rate(policy: str) -> float:
    """Rounds a second on one core. Solving the allocations and drawing the noise are on the clock."""
    table = hdsolve.family("staircase-plus")
    hdsolve.simulate(table, policy, truth="f2", horizon=10, runs=1)
    _, seconds = timed(
        lambda: hdsolve.simulate(table, policy, truth="f2", horizon=HORIZON, runs=RUNS, workers=1), 5
    )
    return HORIZON * RUNS / seconds


def _speed(what: str, rate: float) -> Figure:
    return Figure(what, f"{rate:.3g} a second")


@case("simulate-ucb")
def ucb(_: Setting) -> Iterator[Figure]:
    try:
        from mabwiser.mab import MAB, LearningPolicy
    except ImportError as error:
        raise UnavailableError("needs MABWiser: pip install mabwiser") from error
    means = list(map(float, hdsolve.family("staircase-plus").row(1)))
    arms, noise = list(range(len(means))), np.random.default_rng(0).standard_normal(PEER_ROUNDS).tolist()

    def peer() -> None:
        # MABWiser's bonus is alpha·√(2·ln t / pulls), which is ours at alpha = √2.
        bandit = MAB(arms, LearningPolicy.UCB1(alpha=math.sqrt(2)))
        bandit.fit(arms, means)
        for shock in noise:
            arm = bandit.predict()
            bandit.partial_fit([arm], [means[arm] + shock])

    theirs, ours = PEER_ROUNDS / timed(peer)[1], _rate("ucb")
    yield _speed("MABWiser's UCB on the staircase, rounds", theirs)
    yield _speed("UCB on the staircase, rounds", ours)
    yield at_least("UCB against MABWiser", ours / theirs, 1000)


@case("simulate-crop")
def crop(_: Setting) -> Iterator[Figure]:
    source, buffer = np.random.default_rng(0), np.empty(HORIZON)
    normals, ours = HORIZON / timed(lambda: source.standard_normal(out=buffer), 21)[1], _rate("crop")
    yield _speed("NumPy, normal numbers", normals)
    yield _speed("CROP on the staircase, rounds", ours)
    yield at_least("CROP against NumPy's normal numbers", ours / normals, 0.25)
    for policy in "greedy-mab", "ucb-s", "thompson", "ossb", "oracle":
        yield _speed(f"{policy} on the staircase, rounds", _rate(policy))


@case("simulate-memory")
def memory(_: Setting) -> Iterator[Figure]:
    command = "simulate", "staircase-plus", "--policy", "crop", "--runs", 1, "--horizon"
    _compiling, short, long = (harness.hdsolve(*command, n) for n in (1, HORIZON // 10, HORIZON * 1000))
    yield at_most("Memory at 10,000 times the horizon", long.megabytes / short.megabytes, 1.05, "×")


@case("simulate-cheating-code")
def cheating_code(_: Setting) -> Iterator[Figure]:
    """The known figures come from an independent simulator. The tests hold the smaller cases."""
    table = hdsolve.family("cheating-code:32")
    for policy, known, error in ("crop", 3339, 26), ("thompson", 4173, 154), ("oracle", 555, 0):
        result = hdsolve.simulate(table, policy, truth="h(1,0)", horizon=HORIZON, runs=KNOWN_RUNS)
        last = result[policy].curve[-1]
        margin = max(1, 4 * math.hypot(error, last.stderr))
        yield Figure(
            f"Regret of {policy} on the cheating code with 32 arms, {KNOWN_RUNS} runs",
            f"{last.regret:.0f} ± {last.stderr:.0f} in {result.seconds:.3g} s",
            f"{known} ± {margin:.0f}",
            abs(last.regret - known) <= margin,
        )


@case("simulate-jester")
def jester(setting: Setting) -> Iterator[Figure]:
    done = harness.hdsolve("simulate", setting.data("jester/jester_full_raters.csv"), "--policy", "crop")
    yield equals(
        "CROP on Jester's tied best arms, exit code", done.code if "tied" in done.err else done.err, 2
    )
