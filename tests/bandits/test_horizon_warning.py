"""GreedyMAB says when L outlasts the horizon, and its advice works."""

import re

import pytest

import hdsolve

TABLE = hdsolve.family("staircase")


def warned(spelling, horizon, caplog, table=TABLE):
    caplog.clear()
    hdsolve.policy(spelling, table)._policy.warn_about(horizon)
    return caplog.text


def pulled_arms(spelling, horizon):
    result = hdsolve.simulate(TABLE, spelling, truth=2, horizon=horizon, runs=1, workers=1)
    return sum(map(bool, result[spelling].pulls))


def test_both_ways_out_take_it_past_its_first_query(caplog):
    text = warned("greedy-mab", 10**5, caplog)
    assert "never leaves its first query" in text
    assert pulled_arms("greedy-mab", 10**5) == 1
    longer = int(re.search(r"horizon above (\d+)", text)[1]) + 1
    smaller = re.search(r"greedy-mab:b=[^,]+", text)[0]
    for spelling, horizon in ("greedy-mab", longer), (smaller, 10**5):
        assert not warned(spelling, horizon, caplog)
        assert pulled_arms(spelling, horizon) > 1


@pytest.mark.parametrize("horizon", [1, 4, 5, 20, 21, 276, 500, 1200, 1300, 10**5])
def test_it_warns_exactly_when_one_query_is_all_that_it_pulls(horizon, caplog):
    spelling = "greedy-mab:b=1/32"
    assert bool(warned(spelling, horizon, caplog)) == (pulled_arms(spelling, horizon) == 1)


def test_a_shared_maximum_and_other_policies_need_no_warning(caplog):
    assert not warned("greedy-mab", 1, caplog, [[1, 0], [2, 1]])
    assert not warned("crop", 1, caplog)
