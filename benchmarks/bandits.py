"""The simulator's speed beside MABWiser and NumPy, its memory, and regret on large, known and tied classes."""

import math
from collections.abc import Iterator

import numpy as np

import hdsolve
from benchmarks import harness
from benchmarks.harness import Figure, Setting, UnavailableError, at_least, at_most, case, equals, timed
from benchmarks.tied_classes import tied_class

HORIZON = 10**6
RUNS = 20
PEER_ROUNDS = 20_000
KNOWN_RUNS = 200
TIED_CLASSES = 100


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
    for policy in "greedy-mab", "ucb-s", "thompson", "ossb", "oracle", "ucb-then-oracle":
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


@case("simulate-large-class")
def large_class(_: Setting) -> Iterator[Figure]:
    """The first row has few equivalent rows. The others have thousands, with and without competitors."""
    table = hdsolve.family("unimodal:10,10")
    options = "--policy", "crop", "--runs", 1, "--horizon", 10**5
    harness.hdsolve("simulate", "staircase", *options)  # This compiles the kernels.
    for truth in "f1", "f3099", "f20740", "f39285":
        done = harness.hdsolve("simulate", "unimodal:10,10", "--truth", truth, *options)
        name = f"100,000 rounds of CROP on {table.shape[0]} unimodal rows, truth {truth}"
        yield equals(f"{name}: exit code", done.code, 0)
        yield at_most(name, done.seconds, 10)
        yield at_most(f"{name}: memory", done.megabytes, 1000, "MB")


@case("simulate-ties")
def ties(_: Setting) -> Iterator[Figure]:
    """CROP's regret from 10⁷ to 10⁸ rounds should grow by 4·c·ln 10. One run of one class is off by about half."""
    changed = 0
    flat = []
    ratios = {}
    for seed in range(TIED_CLASSES):
        rows, truth = tied_class(seed)
        plain, first = ([row.c for row in hdsolve.allocations(rows, ties=rule)] for rule in (None, "first"))
        changed += plain != first
        result = hdsolve.simulate(
            rows, "crop", ties="first", truth=truth + 1, horizon=10**8, runs=1, seed=seed
        )
        curve = {point.round: point.regret for point in result["crop"].curve}
        growth = curve[10**8] - curve[10**7]
        if plain[truth]:
            ratios[plain[truth], seed] = growth / (plain[truth] * math.log(10))
        else:
            flat.append(growth)
    yield equals(
        f"Of {TIED_CLASSES} tied classes, those in which taking first best arms changes a c", changed, 0
    )
    yield equals(f"Of the {len(flat)} with c = 0, those whose regret grows", np.count_nonzero(flat), 0)
    halves = np.array_split([ratios[key] for key in sorted(ratios)], 2)
    for name, half in zip(("smaller", "larger"), halves, strict=True):
        error = half.std(ddof=1) / math.sqrt(len(half))
        yield Figure(
            f"Growth of regret over c·ln 10, in the {len(half)} with the {name} c > 0",
            f"{half.mean():.2f} ± {error:.2f}",
            "3 to 6",
            bool(3 <= half.mean() <= 6),
        )


@case("simulate-ids")
def ids(_: Setting) -> Iterator[Figure]:
    for family, truth in ("staircase-plus", "f2"), ("cheating-code:8", "h(1,0)"):
        result = hdsolve.simulate(
            hdsolve.family(family), ["ids", "thompson", "crop"], truth=truth, horizon=5000
        )
        for name, policy in result.policies.items():
            measured = f"{policy.regret:.0f} ± {policy.stderr:.0f}"
            yield Figure(f"Regret of {name} on {family} at 5000 rounds, truth {truth}", measured)


@case("simulate-jester")
def jester(setting: Setting) -> Iterator[Figure]:
    done = harness.hdsolve("simulate", setting.data("jester/jester_full_raters.csv"), "--policy", "crop")
    yield equals(
        "CROP on Jester's tied best arms, exit code", done.code if "tied" in done.err else done.err, 2
    )
