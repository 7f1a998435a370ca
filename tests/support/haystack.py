"""The haystack dimension and its variants, straight from their definitions."""

from fractions import Fraction
from itertools import combinations, product

import hdsolve
from hdsolve.api.running import open_run
from hdsolve.haystack.parameters import HaystackParameters
from hdsolve.haystack.solver import solve_haystack
from hdsolve.runtime.options import RunOptions
from hdsolve.trees.greedy import greedy_strategy
from tests.support.real_tables import seeded_real_case
from tests.support.tables import survivors
from tests.support.vertices import best_vertex

# Small tables go to the compiled search too.
COMPILED = HaystackParameters(exact_nodes=False)
# Even a tiny table is paused, split into jobs, given its symmetry and attempted at looser bounds.
SHORT_TURNS = HaystackParameters(
    exact_nodes=False,
    first_work=0,
    first_work_per_cell=0,
    turn_work=3000,
    trial_work=0,
    trial_work_per_block=0,
    levels=3,
)


def eps_survivors(cells, eps, side):
    """The sets that survive each query. Under HD⁺ a fine grid stands for all real responses."""
    queries = []
    for x in range(len(cells[0])):
        column = [row[x] for row in cells]
        if side == "lower":
            alive = [f for f, row in enumerate(cells) if row[x] < max(row) - eps]
            queries.append([{f for f in alive if column[f] == y} for y in set(column)])
        else:
            alive = [f for f, row in enumerate(cells) if row[x] != max(row)]
            answers = {value + eps * Fraction(step, 2) for value in column for step in range(-3, 4)}
            queries.append([{f for f in alive if abs(column[f] - y) <= eps} for y in answers])
    return queries


def removal(queries, rows):
    return max(min(len(set(rows) - block) for block in blocks) for blocks in queries)


def brute_hd(queries, count):
    subsets = (rows for size in range(1, count + 1) for rows in combinations(range(count), size))
    return max(Fraction(len(rows), removal(queries, rows)) for rows in subsets)


def brute_hd_star(queries, count):
    """The largest fractional cover number, over all ways to answer every query."""
    maximal = [{frozenset(b) for b in blocks if not any(b < other for other in blocks)} for blocks in queries]
    values = []
    for answers in product(*maximal):
        blocks = {block for block in answers if not any(other < block for other in answers)}
        matrix = list({tuple(int(f not in block) for block in blocks) for f in range(count)})
        values.append(best_vertex([1] * len(blocks), matrix, [1] * len(matrix))[0])
    return max(values)


def hd_of(cells, goal="max"):
    return brute_hd(survivors(cells, goal), len(cells))


def hd_case(seed, kind, **sizes):
    """A seeded table with costs, uncertain cells or both, under a goal that has an HD."""
    return seeded_real_case(seed, kind, goals=("max", "guess"), extras=False, **sizes)


def solved(problem, parameters=None, fractional=False, engine="search", **options):
    """Solve as `haystack_dimension` does, with these parameters, and on one core unless `options` say otherwise."""
    question = {
        "job": "hd",
        "goal": problem.goal,
        "eps": problem.eps,
        "side": problem.side,
        "fractional": fractional,
    }
    with open_run(
        problem.whole_table, RunOptions(**{"workers": 1, **options}), question, problem.setting
    ) as run:
        found = solve_haystack(
            problem, run, greedy_strategy, fractional=fractional, engine=engine, parameters=parameters
        )
        return run.finish(found)


def certified(problem, path, parameters=None, fractional=False, **options):
    """Solve with a certificate, and check that it proves the same two bounds."""
    found = solved(problem, parameters, fractional, certificate=path, **options)
    (claim,) = hdsolve.verify(path, table=problem.whole_table)
    assert Fraction(claim["lower"]) == found.witness.value * problem.cost_unit
    assert Fraction(claim["upper"]) == found.upper * problem.cost_unit
    return found
