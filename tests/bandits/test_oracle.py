"""The policies' allocations equal those of the full programs, for far less solving."""

import random
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.api.policies import certified_hd
from hdsolve.bandits.allocation.oracle import AllocationOracle
from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.simulation.experiment import Experiment
from hdsolve.lp.dominance import undominated
from hdsolve.runtime.budget import Budget
from tests.support.policies import REFERENCES


@pytest.mark.parametrize("unit", [1, 127, 10**8, 10**20])
def test_each_vector_is_that_of_the_full_program(unit):
    """The units reach each width of integer, and sums that outgrow a word."""
    for seed in range(3):
        rng = random.Random(seed + unit)
        table = hdsolve.Table([[rng.randrange(4) * unit for _ in range(4)] for _ in range(24)])
        psi = "other-best" if seed % 2 else "paper"
        programs = Programs(table, psi=psi, ties="first")
        for row in rng.sample(range(table.shape[0]), 4):
            oracle = AllocationOracle(programs, None, psi)
            for program in "psi", "phi", "gamma":
                assert getattr(oracle, program)(row) == getattr(programs, program)(row).vector


@pytest.mark.parametrize(("variables", "values"), [(1, 5), (3, 4), (4, 30), (20, 100)])
def test_every_dropped_constraint_is_implied_by_a_kept_one(variables, values):
    constraints = np.random.default_rng(0).integers(values, size=(variables, 300))
    kept = undominated(constraints, None)
    assert set(map(tuple, kept.T)) <= set(map(tuple, constraints.T))
    assert all((column[:, None] >= kept).all(axis=0).any() for column in constraints.T)
    assert variables == 20 or kept.shape[1] < 100


@pytest.mark.thorough
def test_crop_on_hundreds_of_rows_pulls_as_its_plain_version():
    table = hdsolve.family("unimodal:6,6")
    for truth in 40, 200:
        live, plain = hdsolve.policy("crop", table), REFERENCES["crop"](table)
        for shock in np.random.default_rng(truth).standard_normal(400):
            arm = plain.choose()
            assert live.choose() == arm
            for each in live, plain:
                each.report(arm, plain.floats[truth][arm] + shock)


@pytest.mark.thorough
def test_a_large_class_takes_few_programs_and_ends_with_a_short_list():
    model = BanditModel(hdsolve.family("unimodal:8,8"), "gaussian", 1, 1500, Budget(), certified_hd)
    experiment = Experiment(model, "crop", 10**4, 1, 0)
    policy = experiment.policies["crop"]
    environment = experiment.environment(np.random.default_rng(0).standard_normal(10**4), 0)
    policy.play(policy.new_state(0), environment, np.zeros(len(experiment.marks)))
    assert model.programs().statistics.programs < model.rows / 50
    assert policy._local.workspace.shortlist.extent["size"][0] < model.rows / 3


def test_models_for_other_truths_share_what_is_solved():
    model = BanditModel(hdsolve.family("staircase-plus"), "gaussian", 1, None, Budget(), certified_hd)
    second, fourth = model.with_truth(1), model.with_truth(3)
    assert (model.truth, second.truth, fourth.truth) == (None, 1, 3)
    assert second.oracle() is fourth.oracle() is model.oracle()
    assert second.programs() is model.programs()


@pytest.mark.parametrize("name", ["ossb", "oracle"])
def test_under_bernoulli_noise_the_tracked_gamma_is_that_of_its_kl(name):
    policy = hdsolve.policy(name, [[0.1, 0.01], [0.1, 0.2]], noise="bernoulli", truth=1)
    kl = 0.01 * np.log(0.01 / 0.2) + 0.99 * np.log(0.99 / 0.8)
    assert policy.allocation == {"x2": pytest.approx(1 / kl)}


def test_ossb_leaves_a_row_whose_rival_has_an_infinite_kl():
    rows = [[Fraction(1, 2), Fraction(1, 4)], [Fraction(1, 2), 1]]
    result = hdsolve.simulate(rows, "ossb", noise="bernoulli", truth=2, horizon=1000, runs=5, workers=1)
    assert result["ossb"].regret < 3
