"""What holds for every result: it can be sent to another process, it is read-only, and a notebook shows it."""

import pickle

import pytest

import hdsolve


def half_walked(table):
    walk = hdsolve.ask(table)
    walk.answer(walk.answers[0])
    return walk


MAKERS = {
    "hd": lambda table: hdsolve.haystack_dimension(table, workers=1),
    "mix": lambda table: hdsolve.optimal_tree(table, objective="randomized", workers=1),
    "eps": lambda table: hdsolve.greedy_tree(table, eps="1/2"),
    "tree": lambda table: hdsolve.greedy_tree(table).tree,
    "comparison": lambda table: hdsolve.compare(table, workers=1),
    "report": lambda table: hdsolve.report(table, horizon=50, runs=2, workers=1),
}


@pytest.fixture(scope="module")
def results():
    return {name: make(hdsolve.family("staircase")) for name, make in MAKERS.items()}


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_survives_pickling(results, name):
    result = results[name]
    copy = pickle.loads(pickle.dumps(result))
    assert type(copy) is type(result)
    assert (str(copy), copy.to_json()) == (str(result), result.to_json())


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_is_read_only(results, name):
    for attribute in ("goal", "anything_else"):
        with pytest.raises(AttributeError):
            setattr(results[name], attribute, None)


def test_its_mappings_are_read_only(results):
    for mapping in (results["mix"].mix.hardest_prior, results["report"].left_out):
        with pytest.raises(TypeError):
            mapping["f1"] = None


def test_a_pickled_mix_draws_the_same_trees(results):
    copy = pickle.loads(pickle.dumps(results["mix"]))
    assert copy.draw(7) == results["mix"].draw(7)


def test_a_pickled_walk_goes_on_by_itself():
    walk = half_walked(hdsolve.family("mastermind:3,3"))
    copy = pickle.loads(pickle.dumps(walk))
    assert str(copy) == str(walk)
    copy.back()
    assert (len(copy.history), len(walk.history)) == (0, 1)


def test_the_results_inside_a_result_are_the_public_ones(results):
    comparison = results["report"].comparison
    assert isinstance(comparison, hdsolve.Comparison)
    assert isinstance(comparison.hd, hdsolve.HaystackResult)
    assert isinstance(comparison.randomized.tree, hdsolve.QueryTree)
    assert isinstance(comparison.greedy.tree.nodes, tuple)


def test_a_users_subclass_is_shown_like_its_base(results):
    class Annotated(hdsolve.QueryTree):
        pass

    tree = results["tree"]
    assert Annotated.from_json(tree.to_json())._repr_html_() == tree._repr_html_()
