"""The reader's words for a problem: the table's nouns, and the unit of its answers."""

import re
from dataclasses import dataclass
from fractions import Fraction

from hdsolve.model.bounds import Bound
from hdsolve.model.names import counted
from hdsolve.model.nouns import Nouns
from hdsolve.model.problem import Problem
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.games import meaning_of_codes
from hdsolve.views.html.numbers import decimal, outward

_BARE_TITLES = frozenset({"cost", "costs", "value", "values", "weight", "weights"})
# The titles `time (min)`, `cost [EUR]` and `cost in euros` each name their unit.
_TITLE_WITH_UNIT = re.compile(r".{1,40}?(?: ?[(\[]| in )(?:in )?(?P<unit>[^()\[\]]{1,20})[)\]]?")
_UNIT = re.compile(r"[a-z]{2,14}[^siu]s|s|ms|sec|min|h|hr|usd|eur|gbp|[$€£¥]", re.IGNORECASE)
_NO_UNITS = frozenset({"charges", "fees", "prices", "rates", "times"})
_WITH_SINGULAR = frozenset({"seconds", "minutes", "hours", "days", "weeks", "dollars", "euros", "pounds"})


@dataclass(frozen=True, kw_only=True)
class ReaderWords:
    """`codes` says how to read a game's responses. In a game that `is_guessed`, each query is a guess."""

    nouns: Nouns
    priced: bool
    cost_title: str | None = None
    codes: str | None = None
    is_guessed: bool = False

    @classmethod
    def of_problem(cls, problem: Problem) -> "ReaderWords":
        codes = meaning_of_codes(problem.whole_table)
        title = (problem.setting.cost_title or "").replace("_", " ").strip()
        is_telling = title.lower() not in _BARE_TITLES and not title.isdecimal()
        return cls(
            nouns=problem.whole_table._nouns if codes is None else Nouns("secret"),
            priced=problem.setting.is_priced,
            cost_title=title if title and is_telling else None,
            codes=codes,
            is_guessed=codes is not None and problem.rules.maxima_finish,
        )

    @classmethod
    def of_tree(cls, tree: QueryTreeData) -> "ReaderWords":
        """A tree from a file knows its nouns only."""
        if tree._problem is None:
            return cls(nouns=tree._nouns, priced=tree.nodes[0].cost is not None)
        return cls.of_problem(tree._problem)

    @property
    def question(self) -> str:
        return "guess" if self.is_guessed else "question"

    @property
    def questions(self) -> str:
        return "guesses" if self.is_guessed else "questions"

    @property
    def takes(self) -> str:
        """The verb before an amount."""
        return "costs" if self.cost_unit else "takes"

    @property
    def cost_unit(self) -> str:
        """The unit that the title of the costs names, or nothing if it names none, as `effort` does not."""
        title = self.cost_title or ""
        if named := _TITLE_WITH_UNIT.fullmatch(title):
            return named["unit"]
        if _UNIT.fullmatch(title) and title.lower() not in _NO_UNITS:
            return title.lower() if title.istitle() else title
        return ""

    @property
    def measure(self) -> str:
        """What amounts are amounts of: `questions`, `minutes`, `effort` or `cost`."""
        if self.priced:
            return self.cost_unit or self.cost_title or "cost"
        return self.questions

    def counted(self, questions: int) -> str:
        return counted(questions, self.question, self.questions)

    def unit(self, value: Fraction | int) -> str:
        """The words after a number: `questions`, `minute` or `units of effort`."""
        if not self.priced:
            return self.question if value == 1 else self.questions
        if not self.cost_unit:
            return f"{'unit' if value == 1 else 'units'} of {self.measure}"
        if value == 1 and self.cost_unit in _WITH_SINGULAR:
            return self.cost_unit.removesuffix("s")
        return self.cost_unit

    def amount(self, value: Fraction | int) -> str:
        """`3 questions` or `51.5 minutes`."""
        return f"{decimal(value)} {self.unit(value)}"

    def price(self, cost: Fraction) -> str:
        """What stands beside a question: `5 minutes`, or `cost 5`."""
        return self.amount(cost) if self.cost_unit else f"{self.measure} {decimal(cost)}"


def between(bound: Bound) -> str:
    """The sides of a value that is still open."""
    lower = outward(bound.lower or 0, "lower")
    if bound.upper is None:
        return f"at least {lower}"
    return f"between {lower} and {outward(bound.upper, 'upper')}"
