"""Parts of the compiled search that the small brute-force tables do not pin down."""

import numba
import numpy as np

import hdsolve
from hdsolve.haystack.search.arrays import new_workspace
from hdsolve.haystack.search.layout import lay_out
from hdsolve.haystack.search.moves import sort_rows
from hdsolve.haystack.search.node_lp import _sift_down
from hdsolve.model.problem import Problem
from tests.support.tables import seeded_cells


@numba.njit
def sort_at_the_root(layout, nodes, query):
    sort_rows(layout, nodes, np.int64(0), query)


@numba.njit
def make_heap(lp, count):
    for place in range(count // 2, -1, -1):
        _sift_down(lp, place, count)


def test_the_fused_sort_is_the_models_partition():
    for seed in range(50):
        problem = Problem(hdsolve.Table(seeded_cells(seed)), "max")
        layout = lay_out(problem)
        nodes = new_workspace(layout, 0, 2, proving=False).nodes
        for query in range(problem.queries):
            sort_at_the_root(layout, nodes, query)
            finished, blocks = problem.partition(query, np.arange(problem.rows))
            assert nodes.order[0].tolist() == np.concatenate([finished, *blocks]).tolist()


def test_the_heap_of_a_long_pivot_keeps_each_candidate_with_its_ratio():
    lp = new_workspace(lay_out(Problem(hdsolve.family("needles:50"), "max")), 0, 2, proving=False).simplex
    ratios = np.random.default_rng(0).random(50)
    lp.candidates[:50] = range(50)
    lp.ratios[:50] = ratios
    make_heap(lp, 50)
    assert sorted(lp.candidates[:50]) == list(range(50))
    assert lp.ratios[:50].tolist() == ratios[lp.candidates[:50]].tolist()
    assert all(lp.ratios[(place - 1) // 2] <= lp.ratios[place] for place in range(1, 50))
