"""Trees that seek an ε-maximum from exact answers, against every tree that there is."""

import json
import random
import re
from fractions import Fraction
from functools import cache
from itertools import product
from operator import le, mul

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.lp import solve_covering
from tests.support.folders import FIXTURES
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.tables import distinct

OBJECTIVES = ("depth", "average", "randomized")
# At ε = 1 the middle query serves the first two rows, with different entries. No query is a maximum of two rows.
HILLS = [[3, 2, 0, 0], [0, 4, 5, 0], [0, 0, 0, 3]]


def seeded_question(seed):
    """Every fourth table is a circulant, which has symmetries."""
    rng = random.Random(seed)
    width = rng.randint(3, 5)
    cells = [[rng.choice([0, 0, 0, 0, 2, 3, 4, 5]) for _ in range(width)] for _ in range(rng.randint(4, 7))]
    if seed % 4 == 0:
        cells = [cells[0][turn:] + cells[0][:turn] for turn in range(width)]
    costs = [rng.randint(1, 4) for _ in range(width)] if seed % 5 < 2 else None
    return distinct(cells), rng.choice([Fraction(1), Fraction(3, 2), Fraction(2)]), costs, rng


def all_trees(cells, eps, costs=None, cap=None, first=None):
    """What each row pays, for every tree that no other beats on all rows."""
    queries = range(len(cells[0]))
    costs = costs or [1] * len(queries)

    @cache
    def trees(rows, depth, forced=None):
        found = set()
        for query in (queries if forced is None else [forced]) if depth else ():
            left = [row for row in rows if cells[row][query] < max(cells[row]) - eps]
            blocks = {tuple(row for row in left if cells[row][query] == cells[one][query]) for one in left}
            own = [costs[query] * (row in rows) for row in range(len(cells))]
            for below in product(*(trees(block, depth - 1) for block in blocks)):
                found.add(tuple(map(sum, zip(own, *below, strict=True))))
        return [tree for tree in found if not any(all(map(le, other, tree)) for other in found - {tree})]

    return trees(tuple(range(len(cells))), len(queries) + 1 if cap is None else min(cap, 20), first)


def least(trees, objective, prior=None):
    if not trees:
        return None
    if objective == "depth":
        return min(map(max, trees))
    prior = prior or [1] * len(trees[0])
    if objective == "average":
        return Fraction(min(sum(map(mul, prior, tree)) for tree in trees), sum(prior))
    return 1 / solve_covering(prior, trees, [1] * len(trees)).value


def assert_finds_near_maxima(cells, eps, tree):
    table = hdsolve.Table(cells)
    for row in cells:
        entries = dict(zip(table.query_names, row, strict=True))
        walk = hdsolve.ask(table, tree)
        while not walk.done:
            walk.answer(entries[walk.query])
        assert entries[walk.found] >= max(row) - eps and len(walk.history) <= tree.depth


@pytest.mark.parametrize("seeds", [range(9), pytest.param(range(9, 120), marks=pytest.mark.thorough)])
def test_the_optima_are_those_of_brute_force(seeds, tmp_path):
    changed_by_eps = 0
    for seed in seeds:
        cells, eps, costs, rng = seeded_question(seed)
        objective = OBJECTIVES[seed % 3]
        prior = [1, *(rng.randint(0, 9) for _ in cells[1:])] if seed % 6 == 1 else None
        cap = rng.choice([None, None, 1, 2, 3])
        first = rng.choice([None, None, 0, 1])
        result = hdsolve.optimal_tree(
            cells,
            eps=eps,
            objective=objective,
            costs=costs,
            prior=prior,
            max_depth=cap,
            first=None if first is None else first + 1,
            workers=1,
            certificate=tmp_path / "c",
        )
        truth = least(all_trees(cells, eps, costs, cap, first), objective, prior)
        assert result.lower == result.upper == truth, seed
        (claim,) = checker.check(tmp_path / "c")[1]
        assert (claim["eps"], claim["lower"]) == (str(eps), truth and str(truth))
        assert f"within eps = {eps} of a row's maximum" in claim["statement"]
        if truth is not None:
            assert_finds_near_maxima(cells, eps, result.draw(seed) if result.mix else result.tree)
        changed_by_eps += truth != least(all_trees(cells, 0, costs, cap, first), objective, prior)
    assert changed_by_eps > len(seeds) // 5


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 20), marks=pytest.mark.thorough)])
def test_rankings_are_those_of_brute_force(seeds, tmp_path):
    for seed, objective in product(seeds, ("depth", "average")):
        cells, eps, costs, _ = seeded_question(seed)
        result = hdsolve.optimal_tree(
            cells, eps=eps, objective=objective, costs=costs, rank=2, workers=1, certificate=tmp_path / "c"
        )
        assert result.ranking[0].upper == least(all_trees(cells, eps, costs), objective)
        for entry in result.ranking:
            first = hdsolve.Table(cells).query_names.index(entry.query)
            assert entry.lower == entry.upper == least(all_trees(cells, eps, costs, first=first), objective)
        assert {claim["eps"] for claim in checker.check(tmp_path / "c")[1]} == {str(eps)}


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 30), marks=pytest.mark.thorough)])
def test_compare_plays_one_game_throughout(seeds, tmp_path):
    for seed in seeds:
        cells, eps, costs, _ = seeded_question(seed)
        result = hdsolve.compare(
            cells, eps=eps, costs=costs, rule=["largest", "entropy"], workers=1, certificate=tmp_path / "c"
        )
        trees = all_trees(cells, eps, costs)
        assert [getattr(result, each).lower for each in OBJECTIVES] == [
            least(trees, each) for each in OBJECTIVES
        ]
        assert (result.hd.eps, result.hd.side) == (eps, "lower")
        assert result.hd.upper <= result.depth.lower <= result.greedy.worst_cost <= result.implied.greedy
        assert_finds_near_maxima(cells, eps, result.greedy.tree)
        for mistake in result.mistakes:
            if not mistake.path:
                first = hdsolve.Table(cells).query_names.index(mistake.greedy_query)
                from_there = all_trees(cells, eps, costs, first=first)
                assert least(from_there, mistake.objective) > least(trees, mistake.objective), seed
        claims = checker.check(tmp_path / "c")[1]
        assert {(claim["eps"], claim.get("side")) for claim in claims if claim["kind"] == "strategy"} == {
            (str(eps), "lower")
        }


def test_a_mistake_is_judged_on_the_same_eps():
    """Raising every ε-maximum to the top gives the same game without ε."""
    rng = random.Random(5)
    cells = [[rng.choice([0, 0, 0, 0, 0, 2, 4, 5]) for _ in range(8)] for _ in range(16)]
    raised = [[9 if entry >= max(row) - 1 else entry for entry in row] for row in cells]
    near = hdsolve.compare(cells, eps=1, workers=1)
    exact = hdsolve.compare(raised, workers=1)
    assert near.mistakes and near.mistakes == exact.mistakes


def test_the_commands_say_which_game_they_play(cli, tmp_path):
    path = tmp_path / "hills.csv"
    path.write_text("name,a,b,c,d\nu,3,2,0,0\nv,0,4,5,0\nw,0,0,0,3\n")
    text = cli("tree", path, "--eps", 1, "--first", "b", "--workers", 1).out
    assert "2 from b to an ε-maximum at ε = 1, proved optimal" in text
    assert "2 → ε-maximum of u" in text and "4 → ε-maximum of v" in text
    assert "ε-greedy with ε = 1" in cli("tree", path, "--eps", 1, "--method", "greedy").out
    text = " ".join(cli("compare", path, "--eps", 1, "--workers", 1).out.split())
    assert "Lower bound from HD⁻" in text and "Greedy plays this game too: it is not ε-greedy" in text
    assert cli("compare", path, "--eps", 1, "--workers", 1, "--json").json["eps"] == "1"


def test_a_saved_tree_keeps_its_side(tmp_path):
    tree = hdsolve.optimal_tree(HILLS, eps=1, first=2, workers=1, output=tmp_path / "t.json").tree
    assert hdsolve.load_tree(tmp_path / "t.json") == tree and tree.side == "lower"
    walk = hdsolve.ask(HILLS, tmp_path / "t.json")
    with pytest.raises(hdsolve.InputError, match="the possible answers are 0, 2, 4"):
        walk.answer("2.5")
    walk.answer(2)
    assert str(walk).startswith("Found a maximum to within 1 after 1 query")
    with pytest.raises(hdsolve.InputError, match="does not fit"):
        hdsolve.ask(HILLS, hdsolve.QueryTree.from_json(tree.to_json() | {"side": "upper"}))
    with pytest.raises(hdsolve.InputError, match="its side is"):
        hdsolve.QueryTree.from_json(tree.to_json() | {"side": []})


def test_a_tree_of_version_1_with_eps_is_eps_greedys():
    tree = hdsolve.greedy_tree(HILLS, eps=1).tree
    stored = {key: tree.to_json()[key] for key in ("format", "goal", "eps", "nodes")}
    assert hdsolve.QueryTree.from_json({**stored, "version": 1}) == tree and tree.side == "upper"


def test_an_oracle_is_asked_for_its_cover():
    def oracle(eps):
        return hdsolve.family(f"theorem17:{eps}")

    assert hdsolve.optimal_tree(oracle, eps="1/11", workers=1).upper == 1
    comparison = hdsolve.compare(oracle, eps="1/12", workers=1)
    assert comparison.hd.lower == 2 and "Lower bound from HD$^-$ & 2" in comparison.to_latex()


def test_a_checkpoint_is_for_one_eps(tmp_path):
    options = {"objective": "average", "workers": 1, "checkpoint": tmp_path / "c"}
    assert [hdsolve.optimal_tree(HILLS, eps=1, **options).upper for _ in range(2)] == [Fraction(4, 3)] * 2
    for other in (0, 2):
        with pytest.raises(hdsolve.InputError, match="a checkpoint for eps = 1"):
            hdsolve.optimal_tree(HILLS, eps=other, **options)


def test_eps_is_left_out_of_claims_if_it_is_0(tmp_path):
    hdsolve.compare(HILLS, workers=1, certificate=tmp_path / "c")
    for claim in checker.check(tmp_path / "c")[1]:
        assert claim["kind"] == "hd" or "side" not in claim
        assert ("eps" in claim) == (claim["kind"] in ("hd", "strategy"))


FAULTS = {
    "in-version-1": "expected an object with",
    "zero": "eps must be above 0, or left out",
    "under-guess": "bad eps or side",
    "smaller-than-the-plan-needs": "the plan ends before every row is finished",
    "larger-than-the-lemmas-allow": "a haystack has too few rows",
    "side-without-eps": "a side needs eps above 0",
    "side-in-version-1": "expected an object with",
    "side-left-out": "expected the step 'ask'",
}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("rejected/eps-*.cert")), ids=lambda path: path.stem)
def test_each_fault_is_rejected_for_its_own_reason(path):
    with pytest.raises(checker.CertificateError, match=FAULTS[path.stem.removeprefix("eps-")]):
        checker.check(path)


def assert_true(cells, claim):
    """Only claims about exact answers under the goal max come from these mutants."""
    eps = Fraction(claim.get("eps", 0))
    objective = {"ranking": "average", "strategy": claim.get("objective")}.get(claim["kind"], claim["kind"])
    for first, lower, upper in [
        [claim.get("first"), claim["lower"], claim["upper"]],
        *claim.get("ranked", []),
    ]:
        trees = all_trees(cells, eps, cap=claim.get("max_depth"), first=first)
        truth = least(trees, objective, claim.get("prior") or claim.get("weights"))
        assert truth is None or (lower is not None and Fraction(lower) <= truth), claim
        assert upper is None or (truth is not None and truth <= Fraction(upper)), claim


def assert_alike(cells, claim):
    """A query that tells something must do exactly as well as a listed one."""
    eps = Fraction(claim.get("eps", 0))
    averages = [least(all_trees(cells, eps, first=query), "average") for query in range(len(cells[0]))]
    useless = 1 + least(all_trees(cells, eps), "average")
    assert set(averages) <= {useless, *(averages[query] for query in claim["queries"])}, claim


@pytest.mark.parametrize("seeds", [[4], pytest.param(range(5, 9), marks=pytest.mark.thorough)])
def test_no_mutant_proves_anything_false(seeds, tmp_path):
    kinds = set()
    for seed in seeds:
        cells, eps, _, rng = seeded_question(seed)
        options = {"eps": eps, "workers": 1}
        hdsolve.compare(cells, certificate=tmp_path / "all", **options)
        for objective in ("depth", "average"):
            hdsolve.optimal_tree(
                cells, objective=objective, rank=2, certificate=tmp_path / objective, **options
            )
        for name in ("all", "depth", "average"):
            for steps in single_claims(read_steps(tmp_path / name)):
                for _ in range(30):
                    for claim in accepted_claims(
                        tmp_path / "mutant", with_other_eps(mutate(steps, rng), rng)
                    ):
                        (assert_alike if claim["kind"] == "alike" else assert_true)(cells, claim)
                        kinds.add(claim["kind"])
    assert kinds >= {"depth", "average"} and (len(seeds) == 1 or len(kinds) == 6)


def single_claims(steps):
    """A file for each claim about trees."""
    starts = [at for at, step in enumerate(steps) if step[0] == "claim"]
    for start, stop in zip(starts, [*starts[1:], -1], strict=True):
        if steps[start][1] != "hd":
            yield [*steps[: starts[0]], *steps[start:stop], ["end"]]


def with_other_eps(steps, rng):
    """Half of the mutants also claim their evidence for another ε."""
    if rng.random() < 0.5:
        return steps
    other = f'"eps": "{rng.randint(1, 8)}/2"'
    return json.loads(re.sub(r'"eps": "[0-9/]+"', other, json.dumps(steps)))
