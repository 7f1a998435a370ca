"""Reading the answer to one question of a walk, and finding the rows that it leaves."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief, spell, to_value
from hdsolve.model.names import some
from hdsolve.model.setting import rows_allowing
from hdsolve.model.thresholds import Threshold
from hdsolve.trees.named.responses import NO, YES, Responses
from hdsolve.trees.named.typed import column_spellings, how_to_type, loose_match, table_spelling
from hdsolve.trees.named.windows import Windows

_NUMBERS_SHOWN = 12
_ANSWERS_SHOWN = 15


class WalkAnswer(NamedTuple):
    query: int
    response: str
    fitting: Array  # The rows of the whole table that fit this answer and all before it.
    entry: int | None = None  # Its index in the table's values. A guess and ε-greedy's numbers have none.
    value: Fraction = Fraction(0)  # The response as a number, if it is one.


class WalkQuestion:
    """A query or a guess, put when the rows `fitting` of the whole table fit the answers so far."""

    def __init__(self, responses: Responses, query: int, fitting: Array) -> None:
        self.query = query
        self.name = responses.name(query)
        self.is_guess = responses.problem.is_guess(query)
        self._responses = responses
        self._problem = responses.problem
        self._table = responses.problem.whole_table
        self._fitting = fitting

    @property
    def threshold(self) -> Threshold | None:
        return None if self.is_guess else self._table._thresholds.get(self.name)

    @property
    def answers(self) -> tuple[str, ...]:
        """The responses that some row still gives."""
        if self.is_guess:
            return tuple(response for response in (YES, NO) if len(self._read_guess(response).fitting))
        given = dict(self._problem.setting.given)
        if self.query in given:
            return (self._table._spelling(given[self.query]),)
        codes = np.unique(self._table.codes[self._fitting, self.query]).tolist()
        entries = {entry for code in codes for entry in self._table._responses_of(code)}
        return tuple(map(self._table._spelling, sorted(entries)))

    @property
    def hint(self) -> str:
        """How to type the responses of a game, if the table is one."""
        if self._table.legend and not self.is_guess:
            return how_to_type(self.answers[0])
        return ""

    @property
    def expected(self) -> str:
        """What may be answered, for a message."""
        answers = self.answers
        if isinstance(self._responses, Windows):
            eps = spell(self._problem.eps)
            return f"give a number within {eps} of one of: {some(answers, _NUMBERS_SHOWN)}"
        if len(answers) == 1:
            return f"only {answers[0]} is possible"
        measured = "" if self.threshold is None else ", or the measurement itself"
        return f"the possible answers are {some(answers, _ANSWERS_SHOWN)}{measured}"

    def read(self, response: object) -> WalkAnswer:
        """Raises for what is no response at all. One that no row gives here leaves no rows."""
        if self.is_guess:
            return self._read_guess(_yes_or_no(response))
        if isinstance(self._responses, Windows):
            number = to_value(response)
            if isinstance(number, str):
                raise InputError(f"{brief(response)} is not a number; {self.expected}")
            fitting = self._responses.near(self.query, self._fitting, number)
            return WalkAnswer(self.query, spell(number), fitting, value=number)
        return self._read_entry(response)

    def _read_guess(self, response: str) -> WalkAnswer:
        is_guessed = self._fitting == self._problem.whole_rows[self.query - self._problem.queries]
        return WalkAnswer(self.query, response, self._fitting[is_guessed if response == YES else ~is_guessed])

    def _read_entry(self, response: object) -> WalkAnswer:
        entries = column_spellings(self._table, self.query)
        spelled = table_spelling(self._table, response, entries)
        if spelled is None:
            raise InputError(f"{brief(response)} is not a response; {self.hint or self.expected}")
        if spelled not in self.answers:
            return WalkAnswer(self.query, spelled, self._fitting[:0])
        entry = entries[spelled]
        answer = WalkAnswer(
            self.query, spelled, rows_allowing(self._table, self._fitting, self.query, entry), entry
        )
        value = self._table.values[entry]
        return answer if isinstance(value, str) else answer._replace(value=value)


def _yes_or_no(response: object) -> str:
    if isinstance(response, bool | np.bool_):
        return YES if response else NO
    spelled = loose_match(str(response).strip(), (YES, NO))
    if spelled is None:
        raise InputError(f"{brief(response)} is not an answer to a guess; give yes or no")
    return spelled
