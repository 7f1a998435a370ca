"""On shared rewards, each policy pulls the arms of its plain reference: live, simulated and restored."""

import math
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from benchmarks.tied_classes import tied_class
from hdsolve.api.policies import certified_hd
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.catalogue import POLICIES
from hdsolve.bandits.simulation.experiment import Experiment, noise_source, policy_seed
from hdsolve.runtime.budget import Budget
from tests.support.policies import REFERENCES
from tests.support.tables import parse, seeded_cells


def unique_best_table(seed, top=8):
    """Eighths, so that losses of Bernoulli rewards are exact and their ties are real."""
    rng = random.Random(seed)
    arms, cells = rng.randint(2, 5), []
    for _ in range(rng.randint(2, 9)):
        best = rng.randint(top - 3, top)
        row = [rng.choice([rng.randrange(best), best - 1]) for _ in range(arms)]
        row[rng.randrange(arms)] = best
        cells.append([Fraction(cell, top) for cell in row])
    return hdsolve.Table(cells)


def tied_table(seed):
    return hdsolve.Table([[Fraction(cell, 8) for cell in row] for row in seeded_cells(seed)])


def agree(
    spelling, table, truth, rounds, folder, *, sigma2=None, noise="gaussian", seed=0, ties=None, **parameters
):
    """Check all three ways of playing against the reference, and return its rounds per branch."""
    bernoulli = noise == "bernoulli"
    variance = Fraction(1, 4) if bernoulli else Fraction(sigma2 or 1)
    plain = REFERENCES[spelling.partition(":")[0]](
        table, variance, bernoulli, truth, policy_seed(seed, 0), ties=ties, **parameters
    )
    options = {"noise": noise, "sigma2": sigma2, "truth": table.row_names[truth], "seed": seed, "ties": ties}
    live = hdsolve.policy(spelling, table, **options)
    source, means, arms = noise_source(seed, 0), plain.floats[truth], []
    for t, shock in enumerate((source.random if bernoulli else source.standard_normal)(rounds).tolist()):
        if t in (1, rounds // 7, rounds // 2):
            live.save(folder / "policy.json")
            live = hdsolve.load_policy(folder / "policy.json")
        arm = plain.choose()
        assert live.choose() == arm, f"round {t + 1}"
        reward = float(shock < means[arm]) if bernoulli else means[arm] + math.sqrt(variance) * shock
        plain.report(arm, reward)
        live.report(arm, reward)
        arms.append(arm)
    result = hdsolve.simulate(table, spelling, horizon=rounds, runs=1, workers=1, **options)[spelling]
    regrets = np.cumsum([max(means) - means[arm] for arm in arms])
    assert [point.regret for point in result.curve] == pytest.approx(
        [regrets[p.round - 1] for p in result.curve]
    )
    assert result.pulls == live.pulls == tuple(map(arms.count, plain.A))
    assert +Counter(result.branches) == +Counter(live.branches) == plain.branches
    return plain.branches


@pytest.mark.parametrize(
    ("family", "truth", "sigma2", "reached"),
    [
        ("staircase", 2, "1/16", {"exploit", "feasible"}),
        ("staircase-plus", 1, "1/16", {"exploit", "feasible"}),
        ("appendix-b2", 1, "1/16", {"exploit", "fallback"}),
        ("appendix-d", 1, 1, {"conflict"}),
        ("appendix-d", 2, "1/16", {"conflict"}),
        ("cheating-code:4", 0, "1/8", {"exploit"}),
    ],
)
def test_crop_follows_algorithm_1_through_its_four_branches(family, truth, sigma2, reached, tmp_path):
    assert reached <= set(agree("crop", hdsolve.family(family), truth, 2500, tmp_path, sigma2=sigma2))


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli"])
@pytest.mark.parametrize("name", POLICIES)
def test_seeded_tables(name, noise, tmp_path):
    branches = Counter()
    for seed in range(12):
        table = tied_table(seed) if seed % 2 and name != "crop" else unique_best_table(seed)
        if name == "ucb-then-oracle" and noise == "gaussian":
            table = hdsolve.Table([[mean / 4 for mean in table.row(f)] for f in range(table.shape[0])])
        elif "oracle" in name:
            # Under Bernoulli noise a rival with a mean of 1 needs no exploring.
            table = hdsolve.Table([[mean * 7 / 8 for mean in table.row(f)] for f in range(table.shape[0])])
        sigma2 = None if noise == "bernoulli" else "1/2048" if name == "greedy-mab" else "1/32"
        spelling, extra = name, {}
        if name == "greedy-mab" and noise == "bernoulli":
            spelling, extra = "greedy-mab:b=1/32", {"b": Fraction(1, 32)}
        truth = seed % table.shape[0]
        rounds = 30 if name == "ids" else 500
        branches += agree(
            spelling, table, truth, rounds, tmp_path, sigma2=sigma2, noise=noise, seed=seed, **extra
        )
    assert set(branches) >= set(POLICIES[name].BRANCHES) - {"conflict"}


@pytest.mark.parametrize(
    ("spelling", "parameters"),
    [
        (
            "crop:alpha=1.5,alpha-ring=1.25,z=1,z_ring=2",
            {"alpha": 1.5, "alpha_ring": 1.25, "z": 1, "z_ring": 2},
        ),
        ("crop:psi=other-best", {"psi": "other-best"}),
        ("ucb-then-oracle:switch=100", {"switch": 100}),
        ("ucb-then-oracle:epsilon=1/64", {"epsilon": 1 / 64}),
        ("ossb:epsilon=0.01,margin=2", {"epsilon": 0.01, "margin": 2}),
    ],
)
def test_parameters(spelling, parameters, tmp_path):
    for table in hdsolve.family("appendix-d"), hdsolve.family("cheating-code:4"), unique_best_table(5):
        agree(spelling, table, 1, 600, tmp_path, sigma2="1/32", **parameters)


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli"])
def test_crop_on_tied_classes(noise, tmp_path):
    branches = Counter()
    for seed in range(100, 116):
        rows, truth = tied_class(seed)
        table = hdsolve.Table([[Fraction(mean, 4) for mean in row] for row in rows])
        sigma2 = "1/32" if noise == "gaussian" else None
        branches += agree("crop", table, truth, 250, tmp_path, sigma2=sigma2, noise=noise, ties="first")
    assert set(branches) == {"exploit", "feasible", "fallback", "conflict", "tie"}


@pytest.mark.thorough
@pytest.mark.parametrize("noise", ["gaussian", "bernoulli"])
def test_ids_on_the_papers_classes(noise, tmp_path):
    """The cheating code is symmetric, so its first rounds are full of exact ties."""
    agree("ids", hdsolve.family("staircase-plus"), 1, 1000, tmp_path, noise=noise)
    table = hdsolve.family("cheating-code:4")
    if noise == "bernoulli":
        table = hdsolve.Table([[mean / 2 for mean in table.row(f)] for f in range(table.shape[0])])
    agree("ids", table, 0, 150, tmp_path, noise=noise)


def test_no_distribution_has_a_smaller_ratio_than_that_of_ids():
    plain = REFERENCES["ids"](hdsolve.family("staircase-plus"), Fraction(1, 16))
    rng = np.random.default_rng(0)
    for _ in range(30):
        arm = plain.choose()
        mixtures = rng.dirichlet([0.2] * 5, 2000)
        regrets, gains = (mixtures @ np.array(each, float) for each in (plain.regret, plain.gain))
        assert (regrets**2 >= float(plain.ratio) * (1 - 1e-6) * gains).all()
        plain.report(arm, plain.floats[1][arm] + rng.normal() / 4)


@pytest.mark.parametrize(("repeats", "size"), [("hd", 3), ("rows", 4)])
def test_greedy_mab_with_the_printed_repeats(repeats, size, tmp_path):
    table = hdsolve.Table(parse("1,0,0; 0,1,0; 0,0,1; 1,.5,.5"))
    branches = agree(f"greedy-mab:repeats={repeats}", table, 2, 700, tmp_path, sigma2="1/64", size=size)
    assert branches["exploit"] > 0


@pytest.mark.parametrize("noise", ["gaussian", "bernoulli"])
@pytest.mark.parametrize("name", POLICIES)
def test_leases_change_no_pull(name, noise):
    """Noting the regret in every round forces a fresh decision in every round."""
    rounds = 10_000 if name == "ids" else 30_000
    for seed in range(20):
        table = unique_best_table(seed, 40) if seed else hdsolve.family("staircase-plus")
        sigma2 = None if noise == "bernoulli" else ["1", "1/10", "1/1000"][seed % 3]
        if name == "crop" and seed % 2:
            table = hdsolve.Table([[Fraction(mean, 4) for mean in row] for row in tied_class(seed)[0]])
        truth = 2 if table.shape[0] > 1 else 1
        model = BanditModel(table, noise, sigma2, truth, Budget(), certified_hd, "first")
        experiment, source = Experiment(model, name, rounds, 1, seed), noise_source(seed, 0)
        policy = experiment.policies[name]
        shocks = (source.random if model.bernoulli else source.standard_normal)(rounds)
        environment = experiment.environment(shocks, 0)
        leased, stepped = policy.new_state(seed), policy.new_state(seed)
        policy.play(leased, environment._replace(marks=np.array([rounds])), np.zeros(1))
        policy.play(stepped, environment._replace(marks=np.arange(1, rounds + 1)), np.zeros(rounds))
        assert [np.asarray(part).tolist() for part in leased] == [
            np.asarray(part).tolist() for part in stepped
        ]
