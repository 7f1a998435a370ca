"""Which of a query's responses a cell means. The rules are those of `ask`, as far as a tree alone knows them."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction

from hdsolve.formats.spellings import read_values, spells_number
from hdsolve.model.errors import InputError
from hdsolve.model.exact import parse_number, spell
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.trees.named.typed import as_players_write, column_spellings, loose_match, tuple_match
from hdsolve.trees.predicting.data import Observation

_SAME_TRUTH = {"true": ("true", "yes"), "false": ("false", "no")}
_BITS = {"true": "1", "false": "0"}


class KnownResponses:
    """The responses of a tree's queries, as the tree spells them. While it has its table, they are the table's."""

    def __init__(self, tree: QueryTreeData) -> None:
        self._table = None if tree._problem is None else tree._problem.whole_table
        self._in_tree: dict[str, set[str]] = {query: {response} for query, response in tree.given}
        for node in tree.nodes:
            if node.query is not None and not node.guess:
                self._in_tree.setdefault(node.query, set()).update(
                    branch.response for branch in node.branches
                )
        spellings = sorted(set().union(*self._in_tree.values()))
        self._numbers = _written_numbers(spellings)
        self._game_code = _game_code(spellings)
        self._positions: dict[str, int] = {}
        if self._table is not None:
            legend = self._table.legend
            self._numbers |= {text: value for value, text in legend.items() if isinstance(value, Fraction)}
            self._game_code = _game_code(list(legend.values()))
            self._positions = {name: at for at, name in enumerate(self._table.query_names)}
        self._by_query: dict[str, dict[Fraction | None, set[str]]] = {}

    @property
    def are_complete(self) -> bool:
        """A saved tree lacks the responses of the rows that were finished before a query was asked."""
        return self._table is not None

    def number(self, spelling: str) -> Fraction | None:
        """The number that a response stands for, if that is known."""
        return self._numbers[spelling] if spelling in self._numbers else parse_number(spelling)

    def match(self, query: str, seen: Observation) -> str | None:
        """The response that was seen, or None if the query is not known to have it."""
        if seen.value is None:
            return None
        by_number = self._responses(query)
        texts = by_number.get(None, set())
        written = seen.written or spell(seen.value)
        if seen.is_typed or isinstance(seen.value, str):
            if written in by_number.get(self.number(written), ()):
                return written
            # The pair (1, 2) is a game's two counts.
            if self._game_code and (code := as_players_write(written.strip("()"), self._game_code)):
                return code if code in by_number.get(self.number(code), ()) else None
        if isinstance(seen.value, Fraction) and (equal := by_number.get(seen.value)):
            # Only a table that was read as text has two spellings of one number, such as 1 and 1.0.
            if written in equal:
                return written
            return min(equal) if len(equal) == 1 else loose_match(spell(seen.value), equal)
        return loose_match(written, texts) or tuple_match(written, texts) or _same_truth(written, by_number)

    def _responses(self, query: str) -> dict[Fraction | None, set[str]]:
        """A query's spellings by the number that they stand for. Text is under None."""
        if query not in self._by_query:
            spellings: Iterable[str] = self._in_tree.get(query, ())
            if self._table is not None:
                spellings = column_spellings(self._table, self._positions[query])
            by_number: dict[Fraction | None, set[str]] = {}
            for spelling in spellings:
                by_number.setdefault(self.number(spelling), set()).add(spelling)
            self._by_query[query] = by_number
        return self._by_query[query]


def _written_numbers(spellings: list[str]) -> dict[str, Fraction]:
    """A tree keeps 50% and 0,5 as its file had them. If 1,234 reads two ways, such spellings count as text."""
    written = dict(
        enumerate(text for text in spellings if spells_number(text) and parse_number(text) is None)
    )
    with suppress(InputError):
        values = read_values(written, decimal=None, semicolons=False, place=str).values
        return {written[code]: value for code, value in values.items() if isinstance(value, Fraction)}
    return {}


def _game_code(spellings: list[str]) -> str | None:
    """One of the spellings, if all are codes of one game. A lone G or Y is more likely something else."""
    if not spellings or len(spellings[0]) < 2:
        return None
    example = spellings[0]
    return example if all(as_players_write(text, example) == text for text in spellings) else None


def _same_truth(written: str, by_number: dict[Fraction | None, set[str]]) -> str | None:
    """pandas reads the text True as a boolean, and writes a boolean, which a table holds as 1, as that text."""
    truth = written.casefold()
    if truth not in _SAME_TRUTH:
        return None
    if by_number.keys() <= {0, 1}:
        return loose_match(_BITS[truth], set().union(*by_number.values()))
    matches = (loose_match(word, by_number.get(None, ())) for word in _SAME_TRUTH[truth])
    return next(filter(None, matches), None)
