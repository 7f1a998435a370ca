"""Results as a notebook shows them: `value`, one short line for a repr, and data frames."""

import inspect
import json
import pickle
from dataclasses import replace
from fractions import Fraction

import pandas as pd
import pytest

import hdsolve
from hdsolve import Bound
from tests.support.folders import INSTANCES

FAULTS = INSTANCES / "faults.csv"
LONGEST_REPR = 160
HUGE = Fraction(10**5000 + 1, 3 * 10**4999)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """One of each, from tables whose names are long and have two lines, and whose numbers have many digits."""

    def awkward(table):
        rows, queries = (
            [f"{name}\n{'long ' * 60}" for name in names] for names in (table.row_names, table.query_names)
        )
        return hdsolve.Table(table, rows=rows, queries=queries)

    faults = awkward(hdsolve.read_table(FAULTS))
    bandit = awkward(hdsolve.Table([[1, Fraction(1, 3**40), 0], [1, 2, Fraction(1, 7**30)], [0, 0, 1]]))
    certificate = tmp_path_factory.mktemp("results") / "compare.cert"
    comparison = hdsolve.compare(faults, goal="guess", certificate=certificate)
    prior = [3**40 + row for row in range(10)]
    ranked = hdsolve.optimal_tree(faults, goal="identify", objective="average", prior=prior, rank=6)
    allocations = hdsolve.allocations(bandit)
    simulation = hdsolve.simulate(bandit, truth="all", horizon=30, runs=2)
    dimensions = hdsolve.dims(bandit)
    found = [
        *(faults, comparison, comparison.hd, comparison.mistakes[0], comparison.randomized.mix),
        *(comparison.ratios["depth"], ranked, ranked.tree, ranked.ranking, ranked.ranking[0]),
        *(allocations, allocations[0], dimensions, dimensions["hd"], dimensions["maximin_volume"]),
        *(simulation, simulation["ucb"], simulation.truths[bandit.row_names[0]], simulation.bounds),
        ranked.tree.predict([faults.row(0), ["never seen"] * faults.shape[1]]),
        hdsolve.verify(certificate),
        hdsolve.panel(faults),
        hdsolve.rho(faults, [1, 2], "guess"),
        hdsolve.ask(faults, goal="guess"),
        hdsolve.policy("ucb", bandit),
        hdsolve.allocation_formulas(bandit, 1),
        hdsolve.report(bandit, horizon=30, runs=2),
    ]
    return {type(result).__name__: result for result in found}


def test_every_public_result_has_a_repr_of_one_short_line(results):
    classes = {name for name in hdsolve.__all__ if inspect.isclass(getattr(hdsolve, name))}
    assert classes - set(results) == {"CertificateError", "InputError", "Policy"}
    reprs = {name: repr(result) for name, result in results.items()}
    assert {name: text for name, text in reprs.items() if len(text) > LONGEST_REPR or "\n" in text} == {}


def test_a_repr_gives_the_answer():
    options = {"goal": "guess", "objective": "average"}
    assert (
        repr(hdsolve.optimal_tree(FAULTS, **options))
        == "<TreeResult: average 19/5, optimal; goal guess, 10 rows>"
    )
    assert "greedy's average 39/10, optimum 29/10 to 39/10" in repr(hdsolve.greedy_tree(FAULTS, **options))
    assert repr(hdsolve.optimal_tree(FAULTS, goal="guess", max_depth=1)).startswith(
        "<TreeResult: infeasible;"
    )
    assert "worst-case cost 8, optimal" in repr(hdsolve.optimal_tree(FAULTS, goal="identify", costs=[2] * 6))
    assert repr(hdsolve.haystack_dimension(FAULTS, "guess")).startswith("<HaystackResult: HD 4, optimal;")


@pytest.mark.parametrize(
    ("bound", "value", "text"),
    [
        (Bound(status="optimal", lower=Fraction(0), upper=Fraction(0)), 0, "0, optimal"),
        (Bound(status="optimal", lower=HUGE, upper=HUGE), HUGE, "≈3.33333, optimal"),
        (Bound(status="optimal", lower=3, upper=3, certified=False), None, "3, optimal, not certified"),
        (Bound(status="bounded", lower=HUGE, upper=HUGE + 1), None, "3.33333 to 4.33334, bounded"),
        (Bound(status="bounded", lower=2 * HUGE, upper=None), None, "at least 6.66666, bounded"),
        (Bound(status="heuristic", lower=2, upper=3), None, "2 to 3, heuristic"),
        (Bound(status="infeasible", lower=None, upper=None), None, "infeasible"),
    ],
    ids=range(7),
)
def test_a_bound_has_a_value_only_if_it_is_proved(bound, value, text):
    assert bound.value == value
    assert repr(bound) == f"<Bound: {text}>"


def test_every_bound_that_closed_has_its_value(results):
    bounds = [result for result in results.values() if isinstance(result, Bound)]
    assert len(bounds) == 7
    assert [bound.value for bound in bounds] == [bound.upper for bound in bounds]
    assert {type(bound.value) for bound in bounds} == {Fraction}


def test_allocations_as_frames(results):
    allocations = results["Allocations"]
    first = allocations[0]
    assert allocations.to_pandas().loc[first.name, "c"] == first.c > 0
    assert allocations.to_pandas(exact=False)["c"].tolist() == [float(row.c) for row in allocations]
    gamma = allocations.to_pandas("gamma")
    assert gamma.loc[first.name].to_dict() == dict(zip(first.arms, first.gamma, strict=True))
    assert first.to_pandas()["gamma"].tolist() == list(first.gamma)
    with pytest.raises(hdsolve.InputError, match="choose one of gamma"):
        allocations.to_pandas("c")


def test_what_is_undefined_is_missing_and_an_arm_may_have_any_name():
    tied = hdsolve.allocations(hdsolve.Table([[1, 1], [1, 2]], queries=["row", "c"]))
    phi = tied.to_pandas("phi", exact=False)
    assert (list(phi.columns), list(phi.dtypes), phi.isna().all(axis=None)) == (
        ["row", "c"],
        [float] * 2,
        True,
    )


def test_regret_as_a_frame(results):
    simulation = hdsolve.simulate("staircase", ["ucb", "thompson"], horizon=30, runs=2)
    last = simulation.to_pandas().query("round == 30").set_index("policy")["regret"]
    assert last.to_dict() == {name: simulation[name].regret for name in simulation}
    every = results["Simulation"]
    assert every.to_pandas().query("policy == 'ucb' and round == 30")["regret"].max() == every["ucb"].regret


def test_a_comparison_as_a_frame(results):
    comparison = results["Comparison"]
    values = comparison.to_pandas().set_index(["strategy", "objective"])["value"]
    assert values["optimal"].to_dict() == {
        "depth": 5,
        "average": Fraction(19, 5),
        "randomized": Fraction(107, 28),
    }
    assert values["greedy (largest)"].to_dict() == {"depth": 6, "average": Fraction(39, 10)}
    assert (values["lower bound from HD", "depth"], values["guarantee from HD", "depth"]) == (4, 6)
    still_open = replace(comparison, depth=replace(comparison.depth, status="bounded", lower=Fraction(4)))
    line = still_open.to_pandas(exact=False).query("strategy == 'optimal'").iloc[0]
    assert (pd.isna(line["value"]), line["lower"], line["upper"]) == (True, 4, 5)


def test_dimensions_a_ranking_and_a_mix_as_frames(results):
    dimensions = results["Dimensions"]
    assert dimensions.to_pandas()["value"].to_dict() == {key: each.lower for key, each in dimensions.items()}
    ranking = results["RankedQueries"]
    assert list(ranking.to_pandas()["value"].items()) == [(entry.query, entry.upper) for entry in ranking]
    assert type(pickle.loads(pickle.dumps(ranking))) is type(ranking)
    assert list(type(ranking)().to_pandas().columns) == list(ranking.to_pandas().columns)
    assert results["Mix"].to_pandas()["probability"].sum() == 1


def test_claims_are_still_a_plain_list_and_have_a_frame(results):
    claims = results["Claims"]
    assert json.loads(json.dumps(claims)) == claims
    assert str(claims).splitlines() == [claim["statement"] for claim in claims]
    assert claims.to_pandas().set_index("kind").loc["randomized", "upper"] == Fraction(107, 28)
