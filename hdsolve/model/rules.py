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
    disjoint_blocks: bool  # No row survives two responses to one query.
    unit_cost: bool  # Every query and every guess costs 1.
    subsets_no_harder: bool  # No subset of a set has a larger worst case than the set.


class Game(NamedTuple):
    """A problem as kernels see it. The guess of row f is the query `len(codes) + f`."""

    rules: Rules
    codes: Array  # (queries, rows): FINISHED, or the block that the row falls in.
    responses: Array  # For each query, its largest code.
    labels: Array  # For each row, its label as a number from 0.


def rules_of(goal: str, *, shared_labels: bool = False, disjoint_blocks: bool = True) -> Rules:
    return Rules(
        maxima_finish=goal == "max",
        has_guesses=goal == "guess",
        stops_at_one_label=goal == "identify",
        shared_labels=shared_labels,
        disjoint_blocks=disjoint_blocks,
        unit_cost=True,
        subsets_no_harder=True,
    )
