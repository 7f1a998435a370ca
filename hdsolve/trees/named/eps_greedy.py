"""The tree of the haystack paper's ε-greedy.

Its blocks overlap, so the full tree can be exponential in the table. Equal sets of rows share a node, the largest
sets are expanded first, and what is left at the limit is decided when it is reached.
"""

import heapq
from itertools import count

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import Proof
from hdsolve.trees.named.nodes import Branch, Node, Nodes
from hdsolve.trees.named.responses import ResponseOutcome
from hdsolve.trees.named.windows import Windows

MAX_BRANCHES = 300_000
_MAX_KEPT_ROWS = 50_000_000


class Unfolding:
    """ε-greedy's tree, as far as the budget and the limit on branches allow."""

    def __init__(self, windows: Windows, first: int, budget: Budget, most: int = MAX_BRANCHES) -> None:
        self._windows = windows
        self._nodes: list[Node] = []
        self._branches: list[list[tuple[int, Branch]]] = []  # By node, each with its serial number.
        self._nodes_by_rows: dict[bytes, int] = {}
        # A heap of (−rows, serial number, parent, outcome). With the largest first, a set is numbered after
        # every set that leads to it.
        self._waiting: list[tuple[int, int, int, ResponseOutcome]] = []
        self._serials = count()
        self._kept_rows = 0
        self._branch_count = 0
        self._expand(np.arange(windows.problem.rows), first)
        while self._waiting:
            _, serial, parent, (response, rows, done) = heapq.heappop(self._waiting)
            is_full = self._branch_count >= most or self._kept_rows >= _MAX_KEPT_ROWS
            is_pending = not done and (is_full or budget.spent())
            child = self._add(Node(len(rows))) if is_pending else self._node_of(rows)
            self._branches[parent].append((serial, Branch(response, child)))
        self.nodes: Nodes = tuple(map(_with_branches, self._nodes, self._branches))

    def _node_of(self, rows: Array) -> int:
        """The node of a set of rows, which is made if it is new."""
        key = _key(rows)
        if key not in self._nodes_by_rows:
            if len(rows) == 0:
                self._nodes_by_rows[key] = self._add(Node(0))
            else:
                self._nodes_by_rows[key] = self._expand(rows, self._windows.choose(rows))
        return self._nodes_by_rows[key]

    def _add(self, node: Node) -> int:
        self._nodes.append(node)
        self._branches.append([])
        return len(self._nodes) - 1

    def _expand(self, rows: Array, query: int) -> int:
        index = self._add(self._windows.asking(query, len(rows)))
        self._kept_rows += len(rows)
        for outcome in self._windows.outcomes(query, rows):
            heapq.heappush(self._waiting, (-len(outcome.rows), next(self._serials), index, outcome))
            self._branch_count += 1
        return index

    def prove(self, proof: Proof) -> None:
        """Write the nodes that the covering blocks reach."""
        reached = {0: np.arange(self._windows.problem.rows)}
        for index, node in enumerate(self.nodes):
            if index not in reached:
                continue
            query = self._windows.query_of(node)
            blocks = self._windows.covering_blocks(query, reached.pop(index))
            children = [self._nodes_by_rows.get(_key(block)) for block in blocks]
            for child, block in zip(children, blocks, strict=True):
                if child is not None:
                    reached[child] = block
            proof.step("ask", index, query, children)


def _key(rows: Array) -> bytes:
    return np.sort(rows).astype(np.uint32).tobytes()


def _with_branches(node: Node, numbered_branches: list[tuple[int, Branch]]) -> Node:
    if not numbered_branches:
        return node
    return node._replace(branches=tuple(branch for _, branch in sorted(numbered_branches)))
