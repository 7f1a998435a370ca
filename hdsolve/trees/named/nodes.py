"""A query tree as a flat sequence of nodes, in the table's own names.

The root is node 0 and children come after their parents, so every pass is a loop: trees get thousands of
levels deep. In ε-greedy's tree, equal sets of rows share a node.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.thresholds import Threshold


class Branch(NamedTuple):
    """A response, as players write it, and the index of the node that it leads to."""

    response: str
    child: int


class Node(NamedTuple):
    """A query with its branches, or a leaf. `rows` counts the rows that reach it.

    A `guess` asks whether the row is the one that `query` names. A leaf has no query, and lists the rows
    `found` and their `label`. Under `max`, one response may finish some rows and not others; it then has two
    branches. A row with uncertain cells is on every branch that they allow.

    `merged` names the rows that were merged into those found, or into the one guessed. `cost` is None unless the
    tree was made with costs. A query with a `threshold` asks whether a measured column is at most a value.
    At a leaf that is `near`, the last query is an ε-maximum of the rows found, and perhaps no maximum.
    """

    rows: int
    query: str | None = None
    guess: bool = False
    found: tuple[str, ...] = ()
    label: str | None = None
    branches: tuple[Branch, ...] = ()
    merged: tuple[str, ...] = ()
    cost: Fraction | None = None
    threshold: Threshold | None = None
    near: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """Every row that a leaf or a guess stands for, merged ones included."""
        if self.guess and self.query is not None:
            return (self.query, *self.merged)
        return self.found + self.merged

    @property
    def pending(self) -> bool:
        """Whether rows are left here whose query ε-greedy picks only when the node is reached."""
        return self.query is None and self.rows > 0 and not self.found


Nodes = Sequence[Node]
