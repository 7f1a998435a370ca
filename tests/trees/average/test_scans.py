"""The scans that take 64 queries at a time list what the plain one lists."""

import numpy as np
import pytest

from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.trees.average.data import new_data
from hdsolve.trees.average.engine import AverageEngine
from hdsolve.trees.average.jobs import AverageJob
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.cache import new_cache

# A slice of one unit of work stops just after the scan.
PARAMETERS = AverageParameters(slice_work=1).without("finishers", "huffman")


def scanned(problem, depth, beta, *off):
    parameters = PARAMETERS.without(*off)
    engine = AverageEngine(new_data(problem, parameters), parameters, False, new_cache(2**12))
    engine.start(AverageJob(np.arange(problem.rows), depth, beta))
    engine.advance()
    frame = engine.state.frames[0]
    options = engine.state.options[frame["first_option"] : frame["end_option"]]
    return dict(options[["query", "bound"]].tolist()), frame.copy(), engine.statistics


@pytest.mark.parametrize("goal", ["max", "guess", "identify"])
@pytest.mark.parametrize(("rows", "responses"), [(9, 3), (40, 30), (200, 4), (255, 9), (256, 9), (700, 5)])
def test_the_options_and_the_shape_are_those_of_the_plain_scan(goal, rows, responses):
    rng = np.random.default_rng(rows)
    cells = (rng.random((rows, 150)) ** rng.uniform(1, 4, 150) * responses).astype(int)
    problem = Problem(Table(cells), goal)
    everything, _, _ = scanned(problem, rows, 10**9, "simd")
    bounds = sorted(everything.values())
    for depth, beta in [(rows, 10**9), (rows, bounds[5]), (rows, bounds[0]), (4, 10**9)]:
        expected, plain, _ = scanned(problem, depth, beta, "simd")
        for off in [(), ("size_scan",), ("size_scan", "early_exit")]:
            options, frame, statistics = scanned(problem, depth, beta, *off)
            assert options == expected
            assert beta <= frame["least_pruned"] <= plain["least_pruned"] or beta == 10**9
            # A scan that stops early knows only that no query does better than it says.
            assert frame["branching"] >= plain["branching"]
            assert frame["finishing"] >= plain["finishing"]
            assert statistics.early_exits or frame["branching"] == plain["branching"]
