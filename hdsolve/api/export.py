"""Writing the haystack MILP for other solvers."""

import logging
from fractions import Fraction
from pathlib import Path
from typing import Any

from hdsolve.api.hd import haystack_problem
from hdsolve.haystack import milp
from hdsolve.model.errors import InputError, option, require_count
from hdsolve.model.exact import to_number
from hdsolve.runtime.files import PathLike, atomic_write, require_other_file
from hdsolve.views.exports.programs import WRITERS

MAX_TERMS = 200_000_000


def export(
    table: Any,
    output: PathLike,
    *,
    k: int | None = None,
    above: object = None,
    goal: str = "max",
    eps: object = None,
    side: str | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
    minimise: bool = False,
) -> None:
    """Write a program as .mps, .lp or .opb. Both kinds maximise |S|.

    With `k`, S must have k(S) ≤ k. With `above`, the program is feasible exactly when HD > above.
    Only `above` goes with costs that differ.
    With `minimise`, it minimises −|S| instead, which CBC and GLPK need of an MPS file.
    """
    suffix = Path(output).suffix.lower()
    writer = WRITERS.get(suffix)
    if writer is None:
        raise InputError(f"cannot tell the format of {output}; end its name in {', '.join(WRITERS)}")
    if (k is None) == (above is None):
        raise InputError(
            f"give either {option('k')} K, to maximise |S| with k(S) ≤ K, "
            f"or {option('above')} U, to ask whether HD > U"
        )
    problem = haystack_problem(
        table, goal, eps, side, costs=costs, cost_column=cost_column, guess_cost=guess_cost, given=given
    )
    bound = None
    if above is None:
        require_count(option("k"), k)
        if not problem.rules.unit_cost:
            raise InputError(
                f"{option('k')} limits all queries alike, and their costs differ; "
                f"give {option('above')} U, to ask whether HD > U under the costs"
            )
    else:
        bound = _checked_bound(above) / problem.cost_unit
        if problem.rules.unit_cost:
            bound = _simplest_alike(bound, problem.rows)
    terms = problem.rows * len(problem.blocks.low)
    if terms > MAX_TERMS:
        raise InputError(
            f"the program has {terms:,} terms, past the limit of {MAX_TERMS:,}; export a smaller table"
        )
    lines = writer(
        milp.variable_names(problem, bound), problem.rows, milp.constraints(problem, k, bound), minimise
    )
    require_other_file(output, problem.whole_table._origin.path)
    with atomic_write(output) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)
    if suffix == ".mps" and not minimise:
        logging.getLogger("hdsolve").warning(
            "%s maximises, which not every reader of MPS knows: CBC minimises instead, and GLPK refuses the file; "
            "for them, give %s",
            output,
            option("minimise", True),
        )


def _checked_bound(above: object) -> Fraction:
    bound = to_number(option("above"), above)
    if bound <= 0:
        raise InputError(f"{option('above')} is {bound}; give a number above 0")
    return bound


def _simplest_alike(bound: Fraction, rows: int) -> Fraction:
    """A bound that the same ratios |S|/k exceed, with numbers small enough for solvers that compute in floats."""
    alike = max(Fraction(int(bound * k), k) for k in range(1, rows + 1))
    return min(Fraction(rows), max(alike, Fraction(1, 2)))
