"""The named nodes of a plan. Naming all of a large tree takes a while, so each is named when it is read."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.model.replay import Replay, replay
from hdsolve.trees.named.nodes import Branch, Node
from hdsolve.trees.named.preorder import path_sums, sibling_offsets
from hdsolve.trees.named.responses import NO, YES, Responses

_NO_QUERY = -1
# A guess has no entry in the table, and these stand for its two responses.
_ENTRY_OF_YES = -2
_ENTRY_OF_NO = -1


class _NodeColumns(NamedTuple):
    """A tree in numbers. Each list but `children` and `found_rows` has an item for each node, in preorder."""

    queries: list[int]  # _NO_QUERY at a leaf.
    row_counts: list[int]
    heights: list[int]
    entries: list[int]  # The response that leads to the node, as an index into the table's values.
    starts: list[int]  # With `stops`: a query's range of `children`, or a leaf's range of `found_rows`.
    stops: list[int]
    children: list[int]
    found_rows: list[int]


class PlanNodes(Sequence[Node]):
    """The nodes of the tree that a plan stands for, in a table whose cells are certain."""

    def __init__(self, problem: Problem, plan: Array) -> None:
        self._responses = Responses(problem)
        self._plan = plan

    @cached_property
    def _columns(self) -> _NodeColumns:
        problem = self._responses.problem
        if len(self._plan) == 0:
            return _single_leaf(problem.rows)
        return _columns_of(problem, self._plan.astype(np.int64))

    @property
    def heights(self) -> list[int]:
        """The most queries asked from each node on."""
        return self._columns.heights

    def __len__(self) -> int:
        return len(self._columns.queries)

    def __iter__(self) -> Iterator[Node]:
        return map(self._node, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(map(self._node, range(len(self))[index]))
        return self._node(index)

    def _node(self, index: int) -> Node:
        columns = self._columns
        query = columns.queries[index]
        members = slice(columns.starts[index], columns.stops[index])
        if query == _NO_QUERY:
            return self._responses.leaf(columns.found_rows[members])
        branches = [
            Branch(self._response(columns.entries[child]), child) for child in columns.children[members]
        ]
        return self._responses.asking(query, columns.row_counts[index], tuple(branches))

    @property
    def is_bare(self) -> bool:
        """Whether no node has merged rows, a cost or a threshold."""
        problem = self._responses.problem
        has_merged_rows = len(problem.table.source_names) > problem.rows
        return not (has_merged_rows or problem.setting.is_priced or problem.table._thresholds)

    def stored(self) -> list[dict[str, Any]]:
        """Bare nodes as `storage` writes them. Naming whole columns at once is far faster than making each Node."""
        columns = self._columns
        problem = self._responses.problem
        labels = problem.table.labels
        row_names = problem.table.row_names
        found = [row_names[row] for row in columns.found_rows]
        responses = {entry: self._response(entry) for entry in set(columns.entries)}
        branches = [[responses[columns.entries[child]], child] for child in columns.children]
        stored = []
        for query, rows, start, stop in zip(
            columns.queries, columns.row_counts, columns.starts, columns.stops, strict=True
        ):
            if query == _NO_QUERY:
                fields = {"rows": rows, "found": found[start:stop]}
                if labels:
                    fields["label"] = labels[columns.found_rows[start]]
            else:
                kind = "guess" if problem.is_guess(query) else "query"
                fields = {"rows": rows, kind: self._responses.name(query), "branches": branches[start:stop]}
            stored.append(fields)
        return stored

    def _response(self, entry: int) -> str:
        if entry == _ENTRY_OF_YES:
            return YES
        if entry == _ENTRY_OF_NO:
            return NO
        return self._responses.spelling(entry)


class _Leaves(NamedTuple):
    """A leaf holds `rows[starts[i] : stops[i]]`: the rows that give one response to their last query."""

    parents: Array  # Places in the plan.
    entries: Array
    starts: Array
    stops: Array
    rows: Array


def _single_leaf(rows: int) -> _NodeColumns:
    return _NodeColumns(
        queries=[_NO_QUERY],
        row_counts=[rows],
        heights=[0],
        entries=[0],
        starts=[0],
        stops=[rows],
        children=[],
        found_rows=list(range(rows)),
    )


def _columns_of(problem: Problem, plan: Array) -> _NodeColumns:
    """`replay` has done all the splitting. This adds the leaves to its nodes, and numbers both together."""
    replayed = replay(problem, plan)
    asking = replayed.nodes
    leaves = _leaves_of(problem, plan, replayed)
    leaf_count = len(leaves.parents)

    # Until they are numbered, the plan's queries come first and the leaves follow. These leave out the root.
    inner_parents = asking["parent"][1:]
    inner_rows = replayed.rows[asking["start"][1:]]
    inner_entries = _entries(problem, plan[inner_parents], inner_rows, _ENTRY_OF_NO)
    parents = np.concatenate((inner_parents, leaves.parents))
    # Where one response finishes some rows and not others, its leaf comes first.
    ranks = np.concatenate((2 * inner_entries + 1, 2 * leaves.entries))
    sizes = np.concatenate((_subtree_sizes(asking, leaves)[1:], np.ones(leaf_count, np.int64)))

    offsets = sibling_offsets(parents, ranks, sizes)
    inner_numbers = path_sums(offsets[: len(inner_parents)], asking["subtree_end"])
    leaf_numbers = inner_numbers[leaves.parents] + offsets[len(inner_parents) :]
    numbers = np.concatenate((inner_numbers, leaf_numbers))

    def in_preorder(of_queries: Array, of_leaves: Array | int) -> list[int]:
        column = np.empty(len(numbers), np.int64)
        column[inner_numbers] = of_queries
        column[leaf_numbers] = of_leaves
        items: list[int] = column.tolist()
        return items

    child_counts = np.bincount(parents, minlength=len(plan))
    child_stops = np.cumsum(child_counts)
    return _NodeColumns(
        queries=in_preorder(plan, _NO_QUERY),
        row_counts=in_preorder(asking["stop"] - asking["start"], leaves.stops - leaves.starts),
        heights=in_preorder(_heights(replayed), 0),
        entries=in_preorder(np.append(0, inner_entries), leaves.entries),
        starts=in_preorder(child_stops - child_counts, leaves.starts),
        stops=in_preorder(child_stops, leaves.stops),
        children=numbers[1:][np.lexsort((offsets, parents))].tolist(),
        found_rows=leaves.rows.tolist(),
    )


def _leaves_of(problem: Problem, plan: Array, replayed: Replay) -> _Leaves:
    # A row's last query is the one, on the row's last level, whose range holds the row's place.
    node_keys = replayed.nodes["depth"] * problem.rows + replayed.nodes["start"]
    row_keys = (replayed.depths[replayed.rows] - 1) * problem.rows + np.arange(problem.rows)
    by_key = node_keys.argsort()
    last_asked = by_key[node_keys[by_key].searchsorted(row_keys, "right") - 1]
    entries = _entries(problem, plan[last_asked], replayed.rows, _ENTRY_OF_YES)

    order = np.lexsort((replayed.rows, entries, last_asked))
    last_asked = last_asked[order]
    entries = entries[order]
    changes = np.flatnonzero((np.diff(last_asked) != 0) | (np.diff(entries) != 0)) + 1
    starts = np.append(0, changes)
    return _Leaves(
        parents=last_asked[starts],
        entries=entries[starts],
        starts=starts,
        stops=np.append(changes, problem.rows),
        rows=replayed.rows[order],
    )


def _entries(problem: Problem, queries: Array, rows: Array, entry_of_guess: int) -> Array:
    """Each row's entry under its own query."""
    entries = np.full(len(rows), entry_of_guess, np.int64)
    is_column = queries < problem.queries
    entries[is_column] = problem.table.codes[rows[is_column], queries[is_column]]
    return entries


def _subtree_sizes(asking: Array, leaves: _Leaves) -> Array:
    """For each query of the plan, how many nodes its subtree has, leaves included."""
    places = np.arange(len(asking))
    ends = asking["subtree_end"]
    sizes: Array = ends - places + leaves.parents.searchsorted(ends) - leaves.parents.searchsorted(places)
    return sizes


def _heights(replayed: Replay) -> Array:
    """For each query of the plan, the most queries that one of its rows is asked from there on."""
    # `reduceat` reduces between each index and the next, so every other result is for a node's range.
    ranges = np.column_stack((replayed.nodes["start"], replayed.nodes["stop"])).ravel()
    depths = np.append(replayed.depths[replayed.rows], 0)
    heights: Array = np.maximum.reduceat(depths, ranges)[::2] - replayed.nodes["depth"]
    return heights
