"""The columns that a tree wants, and where the data has them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from hdsolve.formats.costs import query_columns
from hdsolve.formats.grid import title_key
from hdsolve.formats.notes import ReaderNotes
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, parse_number
from hdsolve.model.names import counted, distinct_names, listing, similar_name, some
from hdsolve.model.rules import rules_of
from hdsolve.model.table import Table
from hdsolve.model.thresholds import ABOVE, AT_MOST, Threshold
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.trees.predicting.data import DataColumn, NewRows, RowNames

_NAMES_SHOWN = 8


class Question(NamedTuple):
    """A query. If it has a threshold, the data answers with the measurement or, lacking that, with yes or no."""

    query: str
    threshold: Threshold | None

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that would answer it, the better one first."""
        return (self.query,) if self.threshold is None else (self.threshold.column, self.query)


def given_question(query: str, response: str) -> Question:
    """A tree keeps only the name of a query whose answer was given, and that name spells its threshold."""
    column, sign, spelled = query.rpartition(" ≤ ")
    if sign and response in (AT_MOST, ABOVE) and (value := parse_number(spelled)) is not None:
        return Question(query, Threshold(column, value))
    return Question(query, None)


class WantedColumns:
    """`names` has every column that could answer one of a tree's queries, or contradict a given answer or a guess."""

    def __init__(self, tree: QueryTreeData, columns: Iterable[object] | None, notes: ReaderNotes) -> None:
        self._notes = notes
        queries = {node.query: node.threshold for node in tree.nodes if not node.guess}
        self._asked = [Question(query, each) for query, each in queries.items() if query is not None]
        questions = [*self._asked, *(given_question(*answer) for answer in tree.given)]
        self._table = None if tree._problem is None else tree._problem.whole_table
        if self._table is not None and rules_of(tree.goal).has_guesses:
            questions += [
                Question(name, self._table._thresholds.get(name)) for name in self._table.query_names
            ]
        self.names = tuple(dict.fromkeys(name for question in questions for name in question.columns))
        self.row_title = tree._nouns.row_title
        self.users_order = _checked_order(columns)

    @property
    def knows_order(self) -> bool:
        return self.users_order is not None or self._table is not None

    def in_order(self, source: str, width: int) -> Sequence[str]:
        """The titles of columns that have none."""
        if self.users_order is not None:
            if len(self.users_order) != width:
                raise InputError(
                    f"{source} has {counted(width, 'column')}, and {option('columns')} names "
                    f"{len(self.users_order)}; give one name for each"
                )
            return self.users_order
        if self._table is None:
            asked = list(dict.fromkeys(question.columns[0] for question in self._asked))
            raise InputError(
                f"{source} has no names for its columns, and a saved tree does not know their order; "
                f"name all {width} with {option('columns')}. The tree asks {listing(asked)}"
            )
        orders = _orders(self._table)
        for order in orders:
            if len(order) == width:
                return order
        raise InputError(
            f"{source} has {counted(width, 'column')} without names, and the tree's table has {len(orders[0])} "
            f"({listing(orders[0])}); give those in that order, or name yours with {option('columns')}"
        )

    def refuse_order(self, source: str) -> None:
        if self.users_order is not None:
            raise InputError(f"{source} names its columns itself; leave out {option('columns')}")

    def located(self, source: str, titles: Sequence[str], way_out: str = "") -> dict[str, int]:
        """The position of each wanted column that the data has. Those that the tree asks must all be there."""
        # A table numbers its repeated titles in the same way.
        titled = [at for at, title in enumerate(titles) if title]
        exact = dict(
            zip(distinct_names([titles[at] for at in titled], len(titled), "x"), titled, strict=True)
        )
        wanted = set(self.names)
        alike: dict[str, list[int]] = {}
        for title, at in exact.items():
            if title not in wanted:
                alike.setdefault(title_key(title), []).append(at)
        uses = Counter(titles)
        sharing = Counter(map(title_key, self.names))
        positions = {}
        for name in self.names:
            key = title_key(name)
            if name in exact:
                positions[name] = exact[name]
            elif len(alike.get(key, ())) == 1 and sharing[key] == 1:
                positions[name] = alike[key][0]
            if uses[name] > 1:
                self._notes.warn(
                    f"{source} has {uses[name]} columns named {brief(name)}, and that name means the first"
                )
        lacking = [each.columns[0] for each in self._asked if positions.keys().isdisjoint(each.columns)]
        if lacking:
            raise _lacks(source, list(dict.fromkeys(lacking)), titles, way_out)
        return positions


def new_rows(names: RowNames, positions: dict[str, int], column_at: Callable[[int], DataColumn]) -> NewRows:
    return NewRows(names, frozenset(positions), cache(lambda name: column_at(positions[name])))


def _checked_order(columns: Iterable[object] | None) -> tuple[str, ...] | None:
    if columns is None:
        return None
    if isinstance(columns, str | set | frozenset) or not isinstance(columns, Iterable):
        raise InputError(
            f"{option('columns')} is {brief(columns)}; give a list with one name for each column"
        )
    return tuple(map(str, columns))


def _orders(table: Table) -> list[Sequence[str]]:
    """The ways to lay out a table's columns. Of two that have one width, the first is meant."""
    measured_once = list(dict.fromkeys(query_columns(table)))
    orders: list[Sequence[str]] = [measured_once]
    with_others = {*measured_once, *table._origin.other_columns}
    numbered = distinct_names(None, len(with_others), "x")
    if table._origin.titles:
        orders.append(table._origin.titles)
    elif with_others == set(numbered):
        orders.append(numbered)  # The table was an array, which held its labels too.
    return [*orders, table.query_names]


def _lacks(source: str, lacking: list[str], titles: Sequence[str], way_out: str) -> InputError:
    close = similar_name(titles, lacking[0])
    hint = f"is it {brief(close)}? " if close is not None and len(lacking) == 1 else ""
    held = listing(list(filter(None, titles)), _NAMES_SHOWN)
    what = "column" if len(lacking) == 1 else "columns"
    return InputError(
        f"{source} lacks the {what} {some(list(map(brief, lacking)), _NAMES_SHOWN)}, which the tree asks; {hint}"
        f"it has {held or 'none'}. {way_out or 'Add what it lacks, or correct the names'}"
    )
