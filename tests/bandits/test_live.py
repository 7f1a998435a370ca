"""Policies driven one round at a time, and their saved form."""

import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.bandits.policies.catalogue import POLICIES
from tests.support.folders import FIXTURES
from tests.support.policies import REFERENCES

FIXTURE = FIXTURES / "formats" / "policy-v1.json"


def started(name, rounds=30, **options):
    policy = hdsolve.policy(name, hdsolve.family("staircase-plus"), truth="f2", **options)
    for t in range(rounds):
        policy.report(policy.choose(), t % 3 / 2)
    return policy


def saved(policy, folder):
    policy.save(folder / "policy.json")
    return (folder / "policy.json").read_text()


@pytest.mark.parametrize("name", POLICIES)
def test_a_bad_arm_or_reward_is_refused_and_changes_nothing(name, tmp_path):
    policy = started(name)
    before = saved(policy, tmp_path)
    for arm in -1, 5, "A6", "1", 1.0, True, None, [0]:
        with pytest.raises(hdsolve.InputError, match="there is no arm"):
            policy.report(arm, 0.5)
    for reward in math.nan, math.inf, -math.inf, 1e300, 10**400, "0.5", None, 1j, np.float32("nan"):
        with pytest.raises(hdsolve.InputError, match="give a finite number"):
            policy.report(0, reward)
    assert saved(policy, tmp_path) == before


def test_bernoulli_rewards_lie_from_0_to_1():
    with pytest.raises(hdsolve.InputError, match="from 0 to 1"):
        started("thompson", noise="bernoulli").report(0, 2)


@pytest.mark.parametrize("name", POLICIES)
def test_asking_again_or_not_at_all_changes_nothing(name, tmp_path):
    """Logged rounds may be reported without a choice, on any arm, by index or by name."""
    asked, told = started(name, 0, sigma2="1e-6"), started(name, 0, sigma2="1e-6")
    for t in range(60):
        assert asked.choose() == asked.choose()
        asked.report(np.int32(t % 5), Fraction(t % 4, 4))
        told.report(told.arms[t % 5], t % 4 / 4)
    assert saved(asked, tmp_path) == saved(told, tmp_path)
    assert (asked.rounds, asked.pulls) == (60, (12,) * 5)


@pytest.mark.parametrize("name", POLICIES)
def test_a_policy_can_be_pickled(name, tmp_path):
    policy = started(name)
    twin = pickle.loads(pickle.dumps(policy))
    for each in policy, twin:
        for _ in range(20):
            each.report(each.choose(), 0.25)
    assert saved(policy, tmp_path) == saved(twin, tmp_path)


def test_crop_solves_a_program_only_when_it_needs_it():
    policy = hdsolve.policy("crop", hdsolve.family("staircase"))
    solved = policy._policy.model.oracle().vectors
    assert not solved
    policy.choose()
    assert list(solved) == [("gamma", 2)]


def test_version_1_lists_the_named_counters_in_a_fixed_order(tmp_path):
    policy = started("greedy-mab", 40, sigma2="1e-6")
    stored = json.loads(saved(policy, tmp_path))["state"]
    shared, own = policy._state.counters[0], policy._state.own[0]
    assert list(stored) == ["counters", "levels", "pulls", "sums", "losses", "branches"]
    assert stored["counters"] == [
        *(shared[name] for name in ("played", "streak_arm", "streak_length")),
        *(own[name] for name in ("phase", "node", "pulls_before", "champion", "rank_to_beat")),
    ]
    assert stored["levels"] == [shared["streak_sum"], own["sum_before"]]


def test_version_1_opens():
    policy = hdsolve.load_policy(FIXTURE)
    twin = started("crop:alpha=3")
    assert (policy.rounds, policy.pulls, policy.choose()) == (30, twin.pulls, twin.choose())


def test_version_2_opens_with_its_ties_and_allocations():
    policy = hdsolve.load_policy(FIXTURE.with_name("policy-v2.json"))
    twin = hdsolve.policy("crop", [[1, 1, 0], [1, 0, 2]], ties="first", allocations={"f1": [0, 3, 1]})
    for t in range(6):
        twin.report(twin.choose(), t % 3 / 2)
    assert (policy.pulls, policy.branches, policy.choose()) == (twin.pulls, twin.branches, twin.choose())
    assert policy._policy.model.oracle().gamma(0) == (0, 3, 1)


def test_crop_shows_its_confidence_set_its_pessimist_and_its_allocation():
    table = hdsolve.family("appendix-d")
    policy = hdsolve.policy("crop", table, sigma2="1/64")
    plain = REFERENCES["crop"](table, Fraction(1, 64))
    seen = set()
    for shock in np.random.default_rng(0).normal(0, 1 / 8, 120):
        arm, branch = plain.decide()
        assert policy.confidence_set == tuple(table.row_names[f] for f in plain.F_t)
        assert policy.branch == branch
        if branch == "exploit":
            assert (policy.pessimist, policy.allocation) == (None, None)
        else:
            assert policy.pessimist == table.row_names[plain.f_bar]
            assert policy.allocation == {a: x for a, x in zip(policy.arms, plain.pi, strict=True) if x}
        seen.add(branch)
        for each in policy, plain:
            each.report(arm, plain.floats[1][arm] + shock)
        policy = pickle.loads(pickle.dumps(policy)) if policy.rounds % 50 == 1 else policy
    assert seen >= {"exploit", "feasible", "conflict"}


def test_other_policies_show_what_they_have():
    ucb, ossb, oracle = started("ucb"), started("ossb", 0), started("oracle")
    assert (ucb.branch, ucb.confidence_set, ucb.pessimist, ucb.allocation) == (None,) * 4
    assert (oracle.confidence_set, oracle.allocation) == (None, {"A4": 32})
    ossb.report("A5", 0.5)
    assert ossb.allocation == {"A5": 8}


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["version"], 3, "newer hdsolve"),
        (["format"], "other", "not a saved policy"),
        (["policy"], "best", "choose one of"),
        (["seed"], -1, "damaged"),
        (["ties"], "last", "choose one of"),
        (
            ["allocations"],
            {"psi": None, "vectors": [{"program": "psi", "row": 5, "vector": ["1"] * 5}]},
            "damaged",
        ),
        (
            ["allocations"],
            {"psi": None, "vectors": [{"program": "psi", "row": 1, "vector": ["1"]}]},
            "damaged",
        ),
        (
            ["allocations"],
            {"psi": None, "vectors": [{"program": "psi", "row": 1, "vector": ["-1"] * 5}]},
            "damaged",
        ),
        (["state", "pulls", 0], -1, "damaged"),
        (["state", "sums", 0], math.nan, "damaged"),
        (["state", "counters", 1], 5, "damaged"),
        (["state", "counters", 3], 6, "damaged"),
        (["state", "counters", 4], 99, "damaged"),
        (["state", "counters", 6], 5, "damaged"),
        (["state", "levels"], [0.0], "damaged"),
    ],
)
def test_a_damaged_file_is_refused(place, value, message, tmp_path):
    holder = document = json.loads(saved(started("greedy-mab"), tmp_path))
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    (tmp_path / "bad.json").write_text(json.dumps(document))
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.load_policy(tmp_path / "bad.json")


def test_the_oracle_needs_the_truth():
    with pytest.raises(hdsolve.InputError, match="truth="):
        hdsolve.policy("oracle", [[0, 1]])
