"""A tree as numbered steps, which the Markdown and the page both show.

Two subtrees are one step if a reader cannot tell them apart: they ask the same questions and lead to the same
findings. Nodes are read from the last to the first, so a step is looked up by its question and by where its
responses lead, and nothing recurses.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import spell
from hdsolve.model.names import either, some
from hdsolve.model.rules import rules_of
from hdsolve.model.thresholds import Threshold
from hdsolve.trees.named.collector import collector_paused
from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.result import QueryTreeData

ANY_OTHER = "anything else"


class KeyQuestion(NamedTuple):
    """A query or a guess. `name` is the table's, and `text` is what the reader is asked."""

    name: str
    guess: bool
    text: str
    cost: Fraction | None
    threshold: Threshold | None


class KeyFinding(NamedTuple):
    """Where the key ends. It reads `opening`, then `name` in bold, then `closing`.

    `candidates` are the rows that end here, or their label. A last question whose response is sure takes no
    step: it is `sure_question`.
    """

    opening: str
    name: str
    closing: str = ""
    candidates: tuple[str, ...] = ()
    sure_question: KeyQuestion | None = None
    sure_response: str = ""


# A finding, or the number of a step.
Target = KeyFinding | int


class KeyLead(NamedTuple):
    """One line of a step: the responses that lead to one place."""

    responses: tuple[str, ...]
    target: Target


class KeyStep(NamedTuple):
    question: KeyQuestion
    leads: tuple[KeyLead, ...]


class NumberedKey(NamedTuple):
    """Step n is `steps[n - 1]`, and leads only to later ones. A key with no steps starts at its finding."""

    start: Target
    steps: tuple[KeyStep, ...]

    def asides(self) -> Iterator[str]:
        """For each step, its cost and, unless it follows the only step that leads to it, the way back."""
        sources: list[list[str]] = [[] for _ in self.steps]
        for number, step in enumerate(self.steps, 1):
            for lead in step.leads:
                if isinstance(lead.target, int):
                    sources[lead.target - 1].append(str(number))
            parts = [] if step.question.cost is None else [f"cost {spell(step.question.cost)}"]
            if sources[number - 1] not in ([], [str(number - 1)]):
                parts.append(f"from {some(sources[number - 1])}")
            yield "; ".join(parts)


def key_question(node: Node, is_game: bool) -> KeyQuestion:
    name = node.query or ""
    text = name.removesuffix("?") + "?"
    if node.guess:
        text = f"Is it {either(node.names)}?"
    elif is_game:
        text = f"Play {name}"
    return KeyQuestion(name, node.guess, text, node.cost, node.threshold)


def numbered_key(tree: QueryTreeData, is_game: bool) -> NumberedKey:
    if not tree.complete:
        raise InputError(
            "ε-greedy's tree is too large to unfold in full, so a key would have gaps; "
            f"raise {option('time_limit')}, or follow it with ask, which picks each query when it is reached"
        )
    with collector_paused():
        return _KeyMaker(tree, is_game).key()


class _KeyMaker:
    def __init__(self, tree: QueryTreeData, is_game: bool) -> None:
        self._tree = tree
        self._nodes = tuple(tree.nodes)
        self._is_game = is_game
        self._seeks_maximum = rules_of(tree.goal).maxima_finish
        self._maximum = "an ε-maximum" if tree.eps else "a maximum"
        self._targets: dict[int, Target] = {}  # By node that asks.
        self._serials: dict[KeyStep, int] = {}  # Until the steps are numbered, leads name them by these.

    def key(self) -> NumberedKey:
        if not self._nodes[0].branches:
            return NumberedKey(self._finding(self._nodes[0], ""), ())
        possible_maxima = self._possible_maxima()
        for index in reversed(range(len(self._nodes))):
            if self._nodes[index].branches:
                self._targets[index] = self._target(self._nodes[index], possible_maxima.get(index))
        start = self._targets[0]
        if isinstance(start, KeyFinding):
            return NumberedKey(start, ())
        return NumberedKey(1, _in_reading_order(list(self._serials), start))

    def _possible_maxima(self) -> dict[int, str]:
        """For each node below a response that has two branches, the last query that had such a response.

        That response was a maximum of some rows, but the reader cannot know it and goes on. Only those rows can
        give a response that the tree does not list, and no later response of theirs is larger.
        """
        queries: dict[int, str] = {}
        if self._may_be_finished_by_given():
            given = self._tree.given
            queries[0] = given[0][0] if len(given) == 1 else "the given query with the largest answer"
        for index, node in enumerate(self._nodes):
            previous_response = None
            for response, child in node.branches:
                if response == previous_response and node.query is not None:
                    queries[child] = node.query
                elif index in queries:
                    queries[child] = queries[index]
                previous_response = response
        return queries

    def _may_be_finished_by_given(self) -> bool:
        """Whether a given answer may have been a maximum. Only the table can rule that out."""
        if not (self._seeks_maximum and self._tree.given):
            return False
        problem = self._tree._problem
        return problem is None or problem.given_answers_finish_a_row()

    def _target(self, node: Node, possible_maximum: str | None) -> Target:
        question = key_question(node, self._is_game)
        if possible_maximum is None and self._is_sure_to_finish(node):
            return self._sure_finding(node, question)
        # Of a response's two branches, the one that goes on is the later, and so the one that is kept.
        children = dict(node.branches)
        responses: dict[Target, list[str]] = {}
        for response, child in children.items():
            target = self._targets.get(child)
            if target is None:
                target = self._finding(self._nodes[child], question.name)
            responses.setdefault(target, []).append(response)
        if possible_maximum is not None:
            responses[KeyFinding("stop:", possible_maximum, f"was {self._maximum}")] = [ANY_OTHER]
        leads = tuple(KeyLead(tuple(shared), target) for target, shared in responses.items())
        return self._serials.setdefault(KeyStep(question, leads), len(self._serials))

    def _is_sure_to_finish(self, node: Node) -> bool:
        if len(node.branches) > 1 or not (node.guess or self._seeks_maximum):
            return False
        return bool(self._nodes[node.branches[0].child].found)

    def _sure_finding(self, node: Node, question: KeyQuestion) -> KeyFinding:
        response, child = node.branches[0]
        finding = self._finding(self._nodes[child], question.name)
        finding = finding._replace(sure_question=question, sure_response=response)
        if node.guess:
            return finding._replace(opening="it must be", closing="")
        remarks = [] if self._is_game else [f"{self._maximum} for {', '.join(finding.candidates)}"]
        if node.cost is not None:
            remarks.append(f"cost {spell(node.cost)}")
        return finding._replace(opening="finish with", closing=f"({'; '.join(remarks)})" if remarks else "")

    def _finding(self, leaf: Node, last_query: str) -> KeyFinding:
        names = leaf.names
        if not names:
            return KeyFinding("stop: take", "the query with the largest answer so far")
        if leaf.label is not None:
            labelled = self._tree._nouns.labelled(leaf.label)
            return KeyFinding("", labelled, candidates=(labelled,))
        if not self._seeks_maximum:
            return KeyFinding("", either(names), "(not told apart)" if len(names) > 1 else "", names)
        if self._is_game and not self._tree.eps:
            return KeyFinding("solved:", last_query, candidates=names)
        return KeyFinding("stop:", last_query, f"is {self._maximum} for {', '.join(names)}", names)


def _in_reading_order(steps: list[KeyStep], root: int) -> tuple[KeyStep, ...]:
    """The steps in preorder, but that a shared one waits for the last step that leads to it."""
    sources_left = [0] * len(steps)
    for step in steps:
        for serial in _next_steps(step):
            sources_left[serial] += 1
    numbers: dict[int, int] = {}
    ready = [root]
    while ready:
        serial = ready.pop()
        numbers[serial] = len(numbers) + 1
        for later in reversed(_next_steps(steps[serial])):
            sources_left[later] -= 1
            if sources_left[later] == 0:
                ready.append(later)
    return tuple(_renumbered(steps[serial], numbers) for serial in numbers)


def _next_steps(step: KeyStep) -> list[int]:
    return [lead.target for lead in step.leads if isinstance(lead.target, int)]


def _renumbered(step: KeyStep, numbers: dict[int, int]) -> KeyStep:
    leads = (
        KeyLead(responses, numbers[target] if isinstance(target, int) else target)
        for responses, target in step.leads
    )
    return KeyStep(step.question, tuple(leads))
