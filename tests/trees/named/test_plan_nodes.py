"""The nodes of a plan are laid out by operations on whole arrays. They must be those of the plain definition."""

import pytest

import hdsolve
from hdsolve.api.tasks import make_problem
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.named.fit import require_fit
from hdsolve.trees.named.plan_nodes import PlanNodes
from hdsolve.trees.named.responses import Responses
from hdsolve.trees.named.result import QueryTreeData, heights
from tests.support.strategies import seeded_case


def preorder(nodes, index=0):
    yield index
    for branch in nodes[index].branches:
        yield from preorder(nodes, branch.child)


def test_the_nodes_agree_with_splitting_one_set_at_a_time():
    for seed in range(120):
        _, goal, _, question = seeded_case(seed, max_rows=14)
        problem = make_problem(question["table"], goal, question.get("label"))
        plan = greedy_strategy(problem).plan
        nodes = PlanNodes(problem, plan)
        responses = Responses(problem)
        require_fit(responses, nodes)
        assert list(preorder(nodes)) == list(range(len(nodes)))
        assert [responses.query_of(node) for node in nodes if node.branches] == plan.tolist()
        assert nodes.heights == heights(tuple(nodes))
        assert QueryTreeData(goal, 0, nodes).to_json() == QueryTreeData(goal, 0, tuple(nodes)).to_json()


@pytest.mark.parametrize("show", [str, lambda result: result._repr_html_()])
def test_showing_a_large_tree_names_only_its_top(monkeypatch, show):
    """Naming every node after the search would overrun the time limit."""
    named = set()
    name = PlanNodes._node

    def name_and_note(nodes, index):
        named.add(index)
        return name(nodes, index)

    monkeypatch.setattr(PlanNodes, "_node", name_and_note)
    result = hdsolve.greedy_tree(hdsolve.family("random:20000,12,levels=6"), objective="average")
    show(result)
    assert 0 < len(named) < len(result.tree.nodes) / 4
