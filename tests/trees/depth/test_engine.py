"""No single step of the search can outgrow the log, or the time between two looks at the clock."""

import numpy as np
import pytest

from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.trees.cache import new_cache
from hdsolve.trees.depth import DepthParameters
from hdsolve.trees.depth.data import new_data
from hdsolve.trees.depth.engine import DepthEngine, DepthJob
from hdsolve.trees.depth.state import LOG_WORDS, new_stack


@pytest.mark.thorough
@pytest.mark.parametrize("blocks", [200, 3000])
def test_one_step_stays_small_on_a_query_with_many_blocks(blocks):
    """The first query leaves pairs of unlike rows, which the second parts."""
    rows = np.arange(2 * blocks, dtype=np.int32)
    cells = Table(np.stack((rows // 2, rows % 2), axis=1))
    labels = [str((row + row // 2) % 2) for row in rows]
    problem = Problem(Table._from_codes(cells.codes, cells.values, labels=labels), "identify")
    parameters = DepthParameters(slice_work=1)
    data = new_data(problem, 2, parameters)
    spare_bytes = new_stack(data).log[LOG_WORDS:].nbytes
    engine = DepthEngine(data, parameters, new_cache(2**20))
    engine.start(DepthJob(rows=rows, depth=2, is_logged=True))
    is_finished = False
    while not is_finished:
        work_before = engine.work
        is_finished = engine.advance()
        assert engine.work - work_before < DepthParameters().slice_work
        assert len(engine.take_lemmas()) <= spare_bytes
    assert len(engine.result().plan) > 1
