"""The rules of the game: what ends the search for a row, and what a solver may rely on.

A solver never asks which goal it has. It asks the rules, in Python and in kernels alike.
"""

from typing import NamedTuple

from hdsolve._jit.kernels import Array

GOALS = ("max", "guess", "identify")
# The code of a row that a query finishes. The blocks of the rows that survive have the codes 1, 2, …
FINISHED = 0


class Rules(NamedTuple):
    """How the search ends, and the properties that techniques need (see `Parameters.suited_to`)."""

    maxima_finish: bool  # A query finishes the rows of which it is a maximum: the goal `max`.
    has_guesses: bool  # Each row has a guess, which finishes it and tells nothing else: the goal `guess`.
    stops_at_one_label: bool  # A set is done once it holds one label: the goal `identify`.
    shared_labels: bool  # Some rows have the same label, and need not be told apart.
    certain_cells: bool  # Every cell has one response.
    exact_answers: bool  # An answer is an entry of the table, and not any number within ε of one.
    disjoint_blocks: bool  # No row survives two responses to one query: both of the above hold.
    unit_cost: bool  # Every query and every guess costs the same, which is then the unit.
    subsets_no_harder: bool  # No subset of a set has a larger worst case than the set.


class Game(NamedTuple):
    """A problem as kernels see it. The guess of row f is the query `len(codes) + f`."""

    rules: Rules
    # (queries, rows): FINISHED, or the block that the row falls in. A code above `responses[query]` is an
    # uncertain cell, and the row falls in every block of its `set_masks[query, code - responses[query] - 1]`.
    codes: Array
    responses: Array  # For each query, the code of its last block.
    set_masks: Array  # uint64, in which the bit c − 1 stands for the block c.
    labels: Array  # For each row, its label as a number from 0.
    costs: Array  # For each query and each guess, a whole number of `Problem.cost_unit`.


def rules_of(
    goal: str,
    *,
    shared_labels: bool = False,
    certain_cells: bool = True,
    exact_answers: bool = True,
    unit_cost: bool = True,
) -> Rules:
    return Rules(
        maxima_finish=goal == "max",
        has_guesses=goal == "guess",
        stops_at_one_label=goal == "identify",
        shared_labels=shared_labels,
        certain_cells=certain_cells,
        exact_answers=exact_answers,
        disjoint_blocks=certain_cells and exact_answers,
        unit_cost=unit_cost,
        subsets_no_harder=True,
    )
