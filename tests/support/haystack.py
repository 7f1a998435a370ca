"""The haystack dimension and its variants, straight from their definitions."""

from fractions import Fraction
from itertools import combinations, product

from hdsolve.certificates import checker
from hdsolve.haystack.solver import solve_haystack
from hdsolve.runtime.run import Run
from hdsolve.trees.greedy import greedy_strategy
from tests.support.runs import certificate_file
from tests.support.tables import survivors
from tests.support.vertices import best_vertex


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


def certified(problem, path, fractional=False, **options):
    """Solve with a certificate, and check that it proves the same two bounds."""
    with certificate_file(path, problem.table) as proof:
        found = solve_haystack(problem, Run(proof=proof, **options), greedy_strategy, fractional=fractional)
    (claim,) = checker.check(path)[1]
    assert (Fraction(claim["lower"]), Fraction(claim["upper"])) == (found.witness.value, found.upper)
    return found
