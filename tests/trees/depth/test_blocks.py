"""The search's fused split and its bit planes say what the model's `Problem.split` says."""

import random

import numpy as np

from hdsolve._jit.kernels import lean_kernel
from hdsolve.model.masks import from_mask
from hdsolve.trees.cache import new_cache
from hdsolve.trees.depth import DepthParameters
from hdsolve.trees.depth.blocks import lay_out_blocks
from hdsolve.trees.depth.data import new_data
from hdsolve.trees.depth.state import DepthState, new_stack
from tests.support.depth import seeded_task

lay_out_from_python = lean_kernel(lay_out_blocks.py_func)


def test_the_fused_split_equals_the_plain_one():
    for seed in range(60):
        problem = seeded_task(seed)[0].problem
        data = new_data(problem, 2, DepthParameters())
        stack = new_stack(data)
        state = DepthState(data=data, stack=stack, cache=new_cache(1))
        rng = random.Random(seed)
        for query in range(problem.queries):
            rows = rng.sample(range(problem.rows), rng.randint(1, problem.rows))
            stack.rows[: len(rows)] = rows
            node = stack.nodes[0]
            node["size"] = node["blocks_start"] = len(rows)
            node["query"] = query
            lay_out_from_python(state, 0)
            blocks = stack.blocks[0, : node["block_count"]]
            fused = [stack.rows[start : start + size].tolist() for start, size in blocks[["start", "size"]]]
            assert fused == [block.tolist() for block in problem.split(query, np.array(rows))], seed


def test_the_planes_tell_which_queries_keep_two_rows_together():
    for seed in range(30):
        problem = seeded_task(seed)[0].problem
        data = new_data(problem, 2, DepthParameters())
        pair = np.array([0, problem.rows - 1])
        apart = np.bitwise_or.reduce(data.planes[pair[0]] ^ data.planes[pair[1]])
        if problem.rules.maxima_finish:
            apart |= data.planes[pair[0], 0]
        sizes = [[len(block) for block in problem.split(query, pair)] for query in range(problem.queries)]
        together = [query for query in range(problem.queries) if sizes[query] == [2]]
        assert from_mask(data.all_queries & ~apart).tolist() == together, seed
