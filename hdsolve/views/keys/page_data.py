"""What the script of a key's page knows: the steps and, if it may leave them, the table.

Questions and responses go by their places in two lists, so no text of the user's is ever the name of a field.
With a table, those places are the table's own: its queries and then a guess for each row, and its values.
"""

import base64
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import spell
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED, rules_of
from hdsolve.trees.named.responses import NO, YES, Responses
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.keys.steps import (
    KeyFinding,
    KeyLead,
    KeyQuestion,
    KeyStep,
    NumberedKey,
    Target,
    key_question,
)
from hdsolve.views.text.terminal import printable


class KeyPageData:
    """`problem` is None for a page that only follows the tree."""

    def __init__(self, tree: QueryTreeData, key: NumberedKey, problem: Problem | None, is_game: bool) -> None:
        self._tree = tree
        self._key = key
        self._problem = problem
        self._is_game = is_game
        self._steps = list(key.steps)  # A finding's sure question is added as a step with no number.
        self._findings: dict[KeyFinding, int] = {}
        self._questions: list[KeyQuestion] = []
        self._question_places: dict[tuple[str, bool], int] = {}
        self._responses: list[str] = []
        self._response_places: dict[str, list[int]] = {}  # A number and a text may be spelled alike.
        if problem is not None:
            self._list_all_of(problem)

    def _list_all_of(self, problem: Problem) -> None:
        responses = Responses(problem)
        for query in range(problem.queries_and_guesses):
            self._question(key_question(responses.asking(query, 0), self._is_game))
        for entry in range(len(problem.whole_table.values)):
            self._add_response(problem.whole_table._spelling(entry))

    def to_json(self) -> dict[str, Any]:
        nouns = self._tree._nouns
        if self._is_game:
            nouns = nouns._replace(row_title="secret")
        start = self._target(self._key.start)
        steps: list[dict[str, Any]] = []
        while len(steps) < len(self._steps):
            steps.append(self._step(self._steps[len(steps)]))
        yes = self._places_of([YES])[0]
        no = self._places_of([NO])[0]
        denominator = math.lcm(*(question.cost.denominator for question in self._questions if question.cost))
        return {
            "nouns": {"row": nouns.row, "rows": nouns.rows, "label": printable(nouns.labelled(""))},
            "seeksMaximum": rules_of(self._tree.goal).maxima_finish,
            "maximum": _maximum(self._tree),
            "isGame": self._is_game,
            "isPriced": any(question.cost is not None for question in self._questions),
            "costDenominator": str(denominator),
            "start": start,
            "steps": steps,
            "findings": list(map(_finding, self._findings)),
            "questions": [_question(question, denominator) for question in self._questions],
            "responses": _shown(self._responses),
            "yes": yes,
            "no": no,
            "table": None if self._problem is None else _table(self._problem),
        }

    def _step(self, step: KeyStep) -> dict[str, Any]:
        leads = [
            {"responses": self._places_of(lead.responses), **self._target(lead.target)} for lead in step.leads
        ]
        return {"question": self._question(step.question), "leads": leads}

    def _target(self, target: Target) -> dict[str, int]:
        if isinstance(target, int):
            return {"step": target - 1}
        if target.sure_question is None:
            return {"finding": self._findings.setdefault(target, len(self._findings))}
        lead = KeyLead((target.sure_response,), target._replace(sure_question=None))
        self._steps.append(KeyStep(target.sure_question, (lead,)))
        return {"step": len(self._steps) - 1}

    def _question(self, question: KeyQuestion) -> int:
        place = self._question_places.setdefault((question.name, question.guess), len(self._questions))
        if place == len(self._questions):
            self._questions.append(question)
        return place

    def _places_of(self, responses: Iterable[str]) -> list[int]:
        places = []
        for response in responses:
            if response not in self._response_places:
                self._add_response(response)
            places += self._response_places[response]
        return places

    def _add_response(self, response: str) -> None:
        self._response_places.setdefault(response, []).append(len(self._responses))
        self._responses.append(response)


def _maximum(tree: QueryTreeData) -> str:
    slack = 2 * tree.eps if tree._is_eps_greedy else tree.eps
    return f"a maximum to within {spell(slack)}" if slack else "a maximum"


def _shown(texts: Iterable[str]) -> list[str]:
    return [printable(text) for text in texts]


def _finding(finding: KeyFinding) -> dict[str, Any]:
    return {"name": printable(finding.name), "candidates": _shown(finding.candidates)}


def _question(question: KeyQuestion, cost_denominator: int) -> dict[str, Any]:
    """Exact numbers are texts, since JavaScript would round a long one."""
    fields: dict[str, Any] = {
        "name": printable(question.name),
        "text": printable(question.text),
        "cost": str((question.cost or 1) * cost_denominator),
    }
    if question.guess:
        fields["guess"] = True
    if question.threshold is not None:
        fields["column"] = printable(question.threshold.column)
        fields["atMost"] = str(question.threshold.value)
    return fields


def _table(problem: Problem) -> dict[str, Any]:
    """The whole table. `live` are the rows that the given answers leave, and the lists after it are about those."""
    table = problem.whole_table
    return {
        "rows": table.shape[0],
        "queries": problem.queries,
        "bitPlanes": _bit_planes(table.codes.T),
        "values": len(table.values),
        "sets": table._sets,
        "names": _shown(table.source_names),
        "rowOfName": table.source_rows.tolist(),
        "labelOfName": None if table._source_labels is None else _shown(table._source_labels),
        "given": problem.setting.given,
        "hasGuesses": problem.rules.has_guesses,
        "live": problem.whole_rows.tolist(),
        "labels": problem.labels.tolist() if problem.rules.stops_at_one_label else None,
        "finishing": _finishing_entries(problem) if problem.rules.maxima_finish else None,
    }


def _bit_planes(codes: Array) -> list[str]:
    """Plane b holds bit b of every code, in base 64. A table of yes and no so takes one bit a cell."""
    cells = codes.ravel()
    planes = (np.packbits((cells >> bit) & 1) for bit in range(int(cells.max()).bit_length()))
    return [base64.b64encode(plane.tobytes()).decode() for plane in planes]


def _finishing_entries(problem: Problem) -> list[int]:
    """For each live row, the least entry that ends the search for it."""
    entries = problem.whole_table.codes[problem.whole_rows]
    least: list[int] = entries.min(axis=1, where=problem.by_row == FINISHED, initial=entries.max()).tolist()
    return least
