"""Sending all rows down ε-greedy's tree, whose branches are intervals of answers and whose nodes are shared."""

import re

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief, parse_number
from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.trees.predicting.data import DataColumn, NewRows
from hdsolve.trees.predicting.findings import TREE_STOPS, Endings, Finding, no_number, uncertain_under_max

_INTERVAL = re.compile(r"([\[(])(\S+), (\S+)([\])])")


def route_eps_greedy(tree: QueryTreeData, data: NewRows) -> Endings:
    """The finding is the query of a row's largest answer. Children come after all of their parents."""
    count = data.names.count
    endings = Endings(count)
    best = np.full(count, -np.inf, object)
    best_nodes = np.zeros(count, np.int64)
    waiting = {0: [np.arange(count)]}
    for index, node in enumerate(tree.nodes):
        if index not in waiting:
            continue
        rows = np.concatenate(waiting.pop(index))
        if node.pending or (node.query is None and index == 0):
            endings.add(rows, TREE_STOPS)
        elif node.query is None:
            for asked in np.unique(best_nodes[rows]).tolist():
                endings.add(rows[best_nodes[rows] == asked], Finding((str(tree.nodes[asked].query),)))
        else:
            column = data.column(node.query)
            rows, others = column.by_kind(rows)
            for cell, group in column.by_cell(others):
                if len(cell) > 1:
                    endings.add(group, uncertain_under_max(node.query, cell))
                else:
                    endings.add(group, no_number(node.query, cell[0]))
            answers = np.array(list(map(column.number, column.codes[rows].tolist())), object)
            is_better = answers > best[rows]
            best[rows[is_better]] = answers[is_better]
            best_nodes[rows[is_better]] = index
            for child, group in _parted(node, column, rows):
                if len(group):
                    waiting.setdefault(child, []).append(group)
    return endings


def _parted(node: Node, column: DataColumn, rows: Array) -> list[tuple[int, Array]]:
    """Each child with its rows. The last branch takes the answers that lie in no interval."""
    rows = rows[column.codes[rows].argsort()]
    codes = column.codes[rows].astype(np.int64)
    is_left = np.ones(len(rows), bool)
    parts = []
    for response, child in node.branches[:-1]:
        inside = slice(*codes.searchsorted(_codes_within(response, column)))
        parts.append((child, rows[inside]))
        is_left[inside] = False
    return [*parts, (node.branches[-1].child, rows[is_left])]


def _codes_within(response: str, column: DataColumn) -> tuple[int, int]:
    """The range of the codes whose numbers lie in an interval such as `[0.1, 0.3)`, or at a point."""
    interval = _INTERVAL.fullmatch(response)
    opening, first, last, closing = interval.groups() if interval else ("[", response, response, "]")
    low = parse_number(first)
    high = parse_number(last)
    if low is None or high is None:
        raise InputError(f"the tree has the branch {brief(response)}, which is no interval; save it again")
    start = column.first_code_from(low) if opening == "[" else column.first_code_above(low)
    stop = column.first_code_above(high) if closing == "]" else column.first_code_from(high)
    return start, stop
