"""The stored form of a tree: one versioned JSON object with a flat list of nodes."""

import json
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from hdsolve.model.errors import InputError
from hdsolve.model.exact import parse_number
from hdsolve.model.nouns import Nouns
from hdsolve.model.problem import SIDES
from hdsolve.model.rules import GOALS, rules_of
from hdsolve.model.thresholds import Threshold
from hdsolve.runtime.files import PathLike
from hdsolve.trees.named.collector import collector_paused
from hdsolve.trees.named.nodes import Branch, Node, Nodes
from hdsolve.trees.named.plan_nodes import PlanNodes

FORMAT = "hdsolve-tree"
VERSION = 2
MAX_BYTES = 256 * 2**20
MAX_ROWS = 2**40
_DETAILS = ("merged", "cost", "threshold")  # What a node of version 2 may add.


class StoredTree(NamedTuple):
    """The fields of a tree, in their order."""

    goal: str
    eps: Fraction
    nodes: Nodes
    given: tuple[tuple[str, str], ...]
    warnings: tuple[str, ...]
    side: str
    nouns: Nouns


def encode(tree: StoredTree) -> dict[str, Any]:
    nodes = tree.nodes
    with collector_paused():
        listed = (
            nodes.stored() if isinstance(nodes, PlanNodes) and nodes.is_bare else list(map(_fields, nodes))
        )
    return {
        "format": FORMAT,
        "version": VERSION,
        "goal": tree.goal,
        "eps": str(tree.eps),
        **({"side": tree.side} if tree.eps else {}),
        **tree.nouns.stored(),
        "given": [list(answer) for answer in tree.given],
        "warnings": list(tree.warnings),
        "nodes": listed,
    }


def _fields(node: Node) -> dict[str, Any]:
    fields: dict[str, Any] = {"rows": node.rows}
    if node.query is None:
        fields["found"] = list(node.found)
    else:
        fields["guess" if node.guess else "query"] = node.query
        fields["branches"] = [list(branch) for branch in node.branches]
    if node.label is not None:
        fields["label"] = node.label
    if node.merged:
        fields["merged"] = list(node.merged)
    if node.cost is not None:
        fields["cost"] = str(node.cost)
    if node.threshold is not None:
        fields["threshold"] = {"column": node.threshold.column, "at_most": str(node.threshold.value)}
    return fields


def read(path: PathLike) -> Any:
    """The JSON in a file."""
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the tree {path}: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"the tree {path} is past the limit of {MAX_BYTES // 2**20} MB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise _refusal(str(path), f"it is not JSON, or is cut short ({error})") from error


def decode(data: Any, source: str) -> StoredTree:
    """A stored tree, or the tree in the output of `hdsolve tree --json`."""
    try:
        return _decode(data.get("tree", data) if isinstance(data, dict) else data)
    except ValueError as error:
        raise _refusal(source, str(error)) from error


def _refusal(source: str, reason: str) -> InputError:
    return InputError(f"{source} is no saved tree: {reason}. Save one with: hdsolve tree TABLE -o FILE.json")


def _decode(data: Any) -> StoredTree:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f'its "format" is not "{FORMAT}"')
    version = data.get("version")
    if type(version) is not int or not 1 <= version <= VERSION:
        raise ValueError(f"its version is {version!r:.20}, and this hdsolve reads versions 1 to {VERSION}")
    goal = data.get("goal")
    if goal not in GOALS:
        raise ValueError(f"its goal is {goal!r:.40}")
    spelled = data.get("eps")
    eps = parse_number(spelled) if isinstance(spelled, str) else None
    if eps is None or eps < 0 or (eps and not rules_of(goal).maxima_finish):
        raise ValueError(f"its eps is {spelled!r:.40}")
    side = data.get("side", "upper") if eps and version > 1 else "upper"
    if side not in SIDES:
        raise ValueError(f"its side is {side!r:.40}")
    listed = data.get("nodes")
    if not isinstance(listed, list) or not listed:
        raise ValueError("it has no list of nodes")
    nodes = tuple(_node(fields, index, len(listed)) for index, fields in enumerate(listed))
    if side == "lower":
        nodes = tuple(node._replace(near=bool(node.found)) for node in nodes)
    may_share_nodes = eps > 0 and side == "upper"
    parents = Counter(branch.child for node in nodes for branch in node.branches)
    for index in range(1, len(nodes)):
        if not parents[index] or (parents[index] > 1 and not may_share_nodes):
            raise ValueError(f"{parents[index]} branches lead to node {index}")
    given = _given(data.get("given", []))
    warnings = _texts(data.get("warnings", []), "its warnings")
    return StoredTree(str(goal), eps, nodes, given, warnings, side, Nouns.from_stored(data))


def _given(listed: Any) -> tuple[tuple[str, str], ...]:
    if not isinstance(listed, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in listed):
        raise ValueError("its given answers are not pairs of a query and a response")
    pairs = (_texts(pair, "its given answers") for pair in listed)
    return tuple((query, response) for query, response in pairs)


def _texts(listed: Any, what: str) -> tuple[str, ...]:
    if not isinstance(listed, list) or not all(isinstance(text, str) for text in listed):
        raise ValueError(f"{what} are not a list of texts")
    return tuple(listed)


def _node(fields: Any, index: int, count: int) -> Node:
    if not isinstance(fields, dict) or fields.keys().isdisjoint(_DETAILS):
        return _bare_node(fields, index, count)
    node = _bare_node({key: value for key, value in fields.items() if key not in _DETAILS}, index, count)
    return node._replace(
        merged=_texts(fields.get("merged", []), f"the merged rows of node {index}"),
        cost=_cost(fields["cost"], index) if "cost" in fields else None,
        threshold=_threshold(fields["threshold"], index) if "threshold" in fields else None,
    )


def _cost(spelled: Any, index: int) -> Fraction:
    cost = parse_number(spelled) if isinstance(spelled, str) else None
    if cost is None or cost <= 0:
        raise ValueError(f"the cost of node {index} is {spelled!r:.40}")
    return cost


def _threshold(fields: Any, index: int) -> Threshold:
    match fields:
        case {"column": str(column), "at_most": str(spelled)} if (value := parse_number(spelled)) is not None:
            return Threshold(column, value)
    raise ValueError(f"the threshold of node {index} is not a column and a number")


def _bare_node(fields: Any, index: int, count: int) -> Node:
    match fields:
        case {"rows": int(rows)} if isinstance(rows, bool) or not 0 <= rows < MAX_ROWS:
            pass
        case {"rows": int(rows), "found": list(found), **rest} if all(isinstance(row, str) for row in found):
            label = rest.pop("label", None)
            if not rest and isinstance(label, str | None) and len(found) in (0, rows):
                return Node(rows, found=tuple(found), label=label)
        case {"rows": int(rows), "branches": [_, *_] as listed, **rest} if len(rest) == 1:
            ((kind, name),) = rest.items()
            if kind in ("query", "guess") and isinstance(name, str):
                branches = tuple(_branch(branch, index, count) for branch in listed)
                return Node(rows, name, kind == "guess", branches=branches)
    raise ValueError(f"node {index} is neither a query, a guess nor a leaf")


def _branch(fields: Any, parent: int, count: int) -> Branch:
    match fields:
        case [str(response), int(child)] if not isinstance(child, bool) and parent < child < count:
            return Branch(response, child)
    raise ValueError(f"a branch of node {parent} is not a response and the index of a later node")
