"""What a simulation gives when its time runs out. A policy ends the budget, so no test depends on a clock."""

import csv
from dataclasses import replace
from itertools import count

import pytest

import hdsolve
from hdsolve.api.simulate import solve_simulation
from hdsolve.bandits.simulation import runs
from hdsolve.runtime.run import Run


@pytest.fixture(scope="module")
def table():
    return hdsolve.family("staircase-plus")


@pytest.fixture
def stopped_after(table, monkeypatch):
    """Simulate UCB and a slow policy, which takes a second a round and ends the budget after so many."""

    def simulate(rounds, **options):
        run = Run()
        played = count(1)

        class Clock:
            seconds = 0

            @classmethod
            def now(cls):
                return cls.seconds

        class Slow:
            def __init__(self, table, rng):
                pass

            def choose(self):
                return 0

            def report(self, arm, reward):
                Clock.seconds = next(played)
                if Clock.seconds == rounds:
                    run.budget.stop()

        monkeypatch.setattr(runs, "CLOCK", Clock)
        return solve_simulation(table, run, {"slow": Slow, "ucb": "ucb"}, **options)

    return simulate


def test_with_no_finished_run_there_is_a_partial_curve(table, stopped_after):
    result = stopped_after(700, truth="f2", horizon=10**6)
    assert (result.runs, result["ucb"].regret, result["ucb"].curve) == (0, None, ())
    end = result["ucb"].partial[-1]
    assert 400 < end.round <= 700
    shorter = hdsolve.simulate(table, "ucb", truth="f2", horizon=end.round, runs=1)["ucb"]
    assert result["ucb"].partial[:-1] == shorter.curve[:-1]
    assert end.regret == pytest.approx(shorter.regret)
    assert result.cut_short[1:] == (1, end.round, "slow", 1)
    text = str(result)
    assert "No run finished" in text
    assert f"by round {end.round}" in text
    assert "The slowest policy is slow" in text
    assert f"runs=1 with horizon={end.round // 100 * 100} would have fitted" in text
    answer = result.to_json()["policies"]["ucb"]
    assert (answer["regret"], answer["partial"][-1]) == (None, {"round": end.round, "regret": end.regret})
    names = {line["policy"] for line in csv.DictReader(result.to_csv().splitlines())}
    assert names == {"slow (unfinished run)", "ucb (unfinished run)"}
    axes = result.figure().axes[0]
    assert "cut short" in axes.get_title()
    assert axes.get_xlim()[1] < 10**6


def test_an_unfinished_run_stays_out_of_the_means(table, stopped_after):
    result = stopped_after(250, truth="f2", horizon=100)
    finished = hdsolve.simulate(table, "ucb", truth="f2", horizon=100, runs=2)
    assert replace(result["ucb"], partial=()) == finished["ucb"]
    assert 50 <= result["slow"].partial[-1].round < 100
    assert "runs=2 would have fitted" in str(result)
    assert (finished.cut_short, finished["ucb"].partial) == (None, ())


@pytest.mark.thorough
def test_the_worst_is_unknown_until_every_row_has_a_run(stopped_after):
    result = stopped_after(250, truth="all", horizon=100)
    assert [row.runs for row in result.truths.values()] == [1, 1, 0, 0]
    assert (result.runs, result["ucb"].regret, result["ucb"].worst_truth) == (0, None, None)
    assert result.truths["f3"]["slow"].partial
    assert "only 2 of the 4 rows" in str(result)
    assert "Worst" not in str(result)
    assert "cut short" in result.figure().axes[0].get_title()
    assert [row.runs for row in stopped_after(550, truth="all", horizon=100).truths.values()] == [2, 1, 1, 1]


@pytest.mark.parametrize("truth", ["f2", "all"])
def test_no_time_at_all(table, truth):
    result = hdsolve.simulate(table, truth=truth, time_limit=0)
    assert "Allow more time" in str(result)
    assert "Allow more time" in result._repr_html_()
