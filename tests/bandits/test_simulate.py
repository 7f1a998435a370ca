"""The simulator: seeds, workers, limits, users' policies, and what it writes."""

import csv
import json
import signal
import statistics
import tracemalloc
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from pickle import dumps, loads
from xml.etree import ElementTree

import pytest

import hdsolve
from hdsolve.api.simulate import solve_simulation
from hdsolve.bandits.policies.catalogue import POLICIES
from hdsolve.bandits.simulation.parameters import SimulationParameters
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import open_workers
from tests.support.cluster import local_cluster
from tests.support.policies import Ucb

OPTIONS = {"truth": "f2", "horizon": 3000, "runs": 24, "seed": 7}


@pytest.fixture(scope="module")
def table():
    return hdsolve.family("staircase-plus")


class Uniform:
    def __init__(self, table, rng):
        self.arms, self.rng = table.shape[1], rng

    def choose(self):
        return self.rng.integers(self.arms)

    def report(self, arm, reward):
        pass


class Copying(Executor):
    """Each job gets a copy of its arguments and sends back a copy, as in another process."""

    jobs = 0

    def submit(self, function, *arguments):
        self.jobs += 1
        future = Future()
        future.set_result(loads(dumps(function(*loads(dumps(arguments))))))
        return future


def in_short_jobs(table, executor, **options):
    """A simulation whose every job plays 1000 rounds."""
    parameters = SimulationParameters(block_rounds=1000, slice_seconds=0)
    with open_workers(2, executor=executor) as workers:
        return solve_simulation(table, Run(workers=workers), parameters=parameters, **options)


def test_a_seed_fixes_the_result_whatever_the_workers(table):
    one, three = (hdsolve.simulate(table, POLICIES.keys(), workers=n, **OPTIONS) for n in (1, 3))
    assert one.policies == three.policies
    assert hdsolve.simulate(table, "thompson", **OPTIONS)["thompson"] == one["thompson"]
    assert hdsolve.simulate(table, "thompson", **OPTIONS | {"seed": 8})["thompson"] != one["thompson"]


def test_a_run_may_move_between_processes_in_the_middle(table):
    options = OPTIONS | {"runs": 2, "policies": [*POLICIES, Uniform]}
    whole = hdsolve.simulate(table, workers=1, **options)
    executor = Copying()
    assert in_short_jobs(table, executor, **options).policies == whole.policies
    assert executor.jobs == 6


class Failing(Copying):
    """From its fifth job on, every job is lost."""

    def __init__(self, error):
        self.error = error

    def submit(self, function, *arguments):
        if self.jobs < 4:
            return super().submit(function, *arguments)
        future = Future()
        future.set_exception(self.error)
        return future


@pytest.mark.parametrize("error", [BrokenExecutor(), KeyboardInterrupt(), OSError("a worker died")])
def test_lost_jobs_give_a_warning_and_the_same_result(table, error, caplog):
    options = OPTIONS | {"runs": 4, "policies": ["crop", "thompson"]}
    result = in_short_jobs(table, Failing(error), **options)
    assert "goes on without its remote workers" in caplog.text
    assert result.policies == hdsolve.simulate(table, workers=1, **options).policies


def test_a_job_that_fails_on_a_thread_leaves_no_half_played_run(table, caplog):
    """On the caller's threads, a job and its second attempt are given the very same batch."""
    faults = [OSError("once")]

    class Flaky(Uniform):
        rounds = 0

        def report(self, arm, reward):
            self.rounds += 1
            if self.rounds == 1500 and faults:
                raise faults.pop()

    options = OPTIONS | {"runs": 1, "policies": ["thompson", Flaky]}
    with ThreadPoolExecutor(1) as executor:
        result = in_short_jobs(table, executor, **options)
    assert "A worker failed" in caplog.text
    assert result.policies == hdsolve.simulate(table, workers=1, **options).policies


def test_a_result_can_be_pickled(table):
    result = hdsolve.simulate(table, ["crop", lambda table, rng: Uniform(table, rng)], horizon=10, runs=2)
    copy = loads(dumps(result))
    assert (type(copy), copy, str(copy)) == (hdsolve.Simulation, result, str(result))


def test_python_users_are_told_of_keywords(table):
    with pytest.raises(hdsolve.InputError, match=r"^horizon is 0"):
        hdsolve.simulate(table, horizon=0)


@pytest.mark.thorough
def test_a_dask_cluster_gives_the_same_result(table, cli, tmp_path):
    expected = hdsolve.simulate(table, ["crop", "thompson"], workers=1, **OPTIONS).to_json()["policies"]
    with local_cluster(tmp_path) as cluster:
        flags = [part for key, value in OPTIONS.items() for part in (f"--{key}", value)]
        flags += [
            "--policy",
            "crop",
            "--policy",
            "thompson",
            "--json",
            "--scheduler",
            cluster.scheduler_address,
        ]
        assert cli("simulate", "staircase-plus", *flags).json["policies"] == expected
        endless = cli("simulate", "staircase-plus", *flags, "--horizon", "1e14", "--time-limit", 0.3)
        assert (endless.code, endless.json["runs"]) == (0, 0)


def test_the_standard_error_is_that_of_the_mean(table):
    """The first runs of a longer simulation are the same runs, so each one's regret can be recovered."""
    results = [hdsolve.simulate(table, "ucb", **OPTIONS | {"runs": n})["ucb"] for n in range(1, 6)]
    totals = [0, *(n * result.regret for n, result in enumerate(results, 1))]
    each = [totals[n + 1] - totals[n] for n in range(5)]
    assert results[-1].stderr == pytest.approx(statistics.stdev(each) / 5**0.5)


def test_memory_does_not_grow_with_the_horizon(table):
    def peak(horizon):
        tracemalloc.start()
        hdsolve.simulate(table, "crop", horizon=horizon, runs=1, workers=1)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    hdsolve.simulate(table, "crop", horizon=10, runs=1)
    assert peak(10**7)[0] < 1.5 * peak(10**5)[0]


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli"])
def test_a_users_policy_meets_the_same_rewards(table, noise):
    def mine(table, rng):
        return Ucb(table, "1/4")

    options = OPTIONS | {"runs": 2, "noise": noise, "sigma2": "1/4"}
    result = hdsolve.simulate(table, ["ucb", mine, Uniform], **options)
    assert result["mine"] == result["ucb"]
    assert result["Uniform"].pulls == pytest.approx([600] * 5, rel=0.15)


@pytest.mark.parametrize(
    ("policies", "message"),
    [
        (lambda table, rng: object(), "lacks choose"),
        ([Uniform(hdsolve.Table([[1]]), None)], "class or function"),
        (lambda table, rng: Uniform(hdsolve.Table([range(99)]), rng), "chose badly in round"),
        ([lambda table, rng: 1, lambda table, rng: 2], "two policies are named"),
        ([], "no policy"),
    ],
)
def test_a_faulty_policy_is_named(table, policies, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.simulate(table, policies, **OPTIONS)


@pytest.mark.parametrize("policy", ["crop", Uniform])
def test_a_time_limit_stops_a_run_in_the_middle(table, policy, tmp_path):
    result = hdsolve.simulate(table, policy, horizon=10**15, time_limit=0.1, plot=tmp_path / "empty.svg")
    assert (result.runs, result.runs_asked, result.interrupted) == (0, 100, False)
    assert [policy.regret for policy in result.policies.values()] == [None]
    assert "No run finished" in str(result)


def test_ctrl_c_keeps_the_finished_runs(table, tmp_path):
    lines = []

    def progress(line):
        if not line.startswith("0 of"):
            lines.append(line)
            signal.raise_signal(signal.SIGINT)

    options = {"truth": "f2", "horizon": 1000, "workers": 1}
    result = hdsolve.simulate(
        table, "crop", runs=10**9, progress=progress, output=tmp_path / "r.json", **options
    )
    assert result.interrupted
    assert lines == [f"{result.runs} of 1000000000 runs, 0% of the rounds"]
    assert result.policies == hdsolve.simulate(table, "crop", runs=result.runs, **options).policies
    assert json.loads((tmp_path / "r.json").read_text()) == result.to_json()


def test_json_and_csv_hold_the_same_curves(cli, tmp_path):
    flags = [
        "--policy",
        "crop:alpha=3,z=2",
        "--policy",
        "ucb",
        "--truth",
        "f2",
        "--horizon",
        "2.5e3",
        "--runs",
        3,
    ]
    answer = cli("simulate", "staircase-plus", *flags, "--json", "-o", tmp_path / "r.csv").json
    assert (answer["rows"], answer["queries"], answer["c"]) == (4, 5, "592/25")
    crop = answer["policies"]["crop:alpha=3,z=2"]
    assert crop["curve"][-1] == {"round": 2500, "regret": crop["regret"], "stderr": crop["stderr"]}
    assert {1, 10, 100, 1000} < {point["round"] for point in crop["curve"]}
    assert sum(crop["pulls"]) == pytest.approx(2500) == sum(crop["branches"].values())
    assert list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines())) == [
        {"policy": name, **{key: str(value) for key, value in point.items()}}
        for name, policy in answer["policies"].items()
        for point in policy["curve"]
    ]


def test_users_text_stays_text(tmp_path):
    table = hdsolve.Table([[0, 1], [1, 0]], rows=["$\\oops$ <b>\x1b[2J", "g"], queries=["\x1b[31m", "y"])
    result = hdsolve.simulate(table, {"=1+1": "ucb", "_$\\x$": "crop"}, horizon=10, plot=tmp_path / "p.svg")
    assert "\x1b" not in str(result)
    assert not next(csv.DictReader(result.to_csv().splitlines()))["policy"].startswith("=")
    assert ElementTree.parse(tmp_path / "p.svg").getroot().tag.endswith("svg")
    axes = result.figure().axes[0]
    assert (len(axes.get_legend().get_texts()), len(axes.collections)) == (3, 2)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--policy", "best"], "choose one of crop"),
        (["--policy", "crop:beta=1"], "one of alpha"),
        (["--policy", "crop:3"], "NAME=VALUE"),
        (["--policy", "crop:alpha=x"], "give a number"),
        (["--policy", "crop:z=2,z=3"], "twice"),
        (["--policy", "ucb:alpha=3"], "has none"),
        (["--policy", "ossb:epsilon=1/5"], "less than 1/5"),
        (["--truth", "f9"], "no row 'f9'"),
        (["--horizon", "0"], "--horizon"),
        (["--horizon", "1e16"], "limit"),
        (["--runs", "2.5"], "--runs"),
        (["--runs", "nan"], "--runs"),
        (["--seed", "-1"], "--seed"),
        (["--sigma2", "0"], "--sigma2"),
        (["--sigma2", "1e400"], "--sigma2"),
        (["--sigma2", "2", "--noise", "bernoulli"], "leave it out"),
        (["--plot", "regret.bmp"], ".png"),
        (["-o", "regret.txt"], ".csv"),
        (["--horizon", "1e15", "-o", "missing/regret.csv"], "cannot write"),
    ],
)
def test_bad_options(cli, flags, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli("simulate", "staircase", *flags)
    assert (done.code, done.out) == (2, "")
    assert message in done.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("cells", "noise", "message"),
    [
        ([[0, "1.5"]], "bernoulli", "'x2' holds 1.5"),
        ([["1e400", 0]], "gaussian", "1e50"),
        ([["a"]], "gaussian", "text"),
    ],
)
def test_means_that_cannot_be_simulated(cells, noise, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.simulate(cells, "ucb", noise=noise)
