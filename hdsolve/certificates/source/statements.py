"""Checked claims in words.

Text from the file enters a statement only in quotes, with its own quotes and control characters escaped, and a
number only after it has been read as one. So no file can write a sentence of its own.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from hdsolve.certificates.source.errors import well_formed
from hdsolve.certificates.source.game import MAX
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, rational

_MOST_LISTED = 12
# Of the values of c, the first few that are short are shown.
_SHOWN_VALUES = 4
_SHOWN_DIGITS = 13
_SHOWN_BELOW_CHARACTERS = 40
# What each objective is called without costs, and with them.
_MEASURES = {
    "depth": ("depth", "worst-case cost"),
    "average": ("average number of queries", "average cost"),
    "randomized": ("expected number of queries on the worst row", "expected cost on the worst row"),
}


def statement_of(table: StatedTable, kind: str, fields: Fields) -> str:
    """What a claim proves, and all that it assumes, in the names that the table has."""
    parts = [f"Proved: {_STATEMENTS[kind](table, fields)}"]
    if depends_on_prior(kind, fields):
        parts.append(_prior_in_words(table, fields))
    if kind not in ("allocations", "kl"):
        parts += _setting_in_words(table)
    return "; ".join(parts)


def depends_on_prior(kind: str, fields: Fields) -> bool:
    return kind in ("average", "ranking") or (kind == "strategy" and fields["objective"] == "average")


def rows_of_claim(table: StatedTable, fields: Fields) -> list[int]:
    """The rows of the table that a claim numbers 0, 1, 2 and so on."""
    return table.rows_left(maxima_finish=fields.get("goal") == MAX.name)


def _hd_in_words(table: StatedTable, fields: Fields) -> str:
    name = "HD"
    setting = f"under the goal {fields['goal']}"
    if rational(fields["eps"]):
        name += "-" if fields["side"] == "lower" else "+"
        setting += f", at eps = {rational(fields['eps'])}"
    if fields["fractional"]:
        name += "*"
    return f"{_inequality(name, fields)} {setting}"


def _panel_in_words(table: StatedTable, fields: Fields) -> str:
    name = "the least cost of a panel" if table.is_priced else "the least size of a panel"
    subject = "the rows" if table.labels is None else "the labels"
    return f"{_inequality(name, fields)}, to tell {subject} apart"


def _teaching_in_words(table: StatedTable, fields: Fields) -> str:
    name = "the extended teaching dimension" if fields["extended"] else "the teaching dimension"
    return _inequality(name, fields)


def _volume_in_words(table: StatedTable, fields: Fields) -> str:
    return f"{_inequality('the maximin volume', fields)}, at eps = {rational(fields.get('eps', '0'))}"


def _strategy_in_words(table: StatedTable, fields: Fields) -> str:
    setting = _game_in_words(fields)
    if rational(fields["eps"]) and "side" not in fields:
        setting = f"under the goal {fields['goal']}, at eps = {rational(fields['eps'])}"
    tree = "one tree"
    if "greedy" in fields:
        tree = "greedy's tree (so the certificate calls it; how the tree was chosen is not checked)"
    return (
        f"{setting}, the {_measure(table, fields['objective'])} is at least {rational(fields['lower'])} "
        f"for every strategy, and at most {rational(fields['upper'])} for {tree}"
    )


def _depth_in_words(table: StatedTable, fields: Fields) -> str:
    return _least_in_words(table, fields, "depth", "a tree")


def _average_in_words(table: StatedTable, fields: Fields) -> str:
    return _least_in_words(table, fields, "average", "a tree")


def _randomized_in_words(table: StatedTable, fields: Fields) -> str:
    return _least_in_words(table, fields, "randomized", "a random tree")


def _least_in_words(table: StatedTable, fields: Fields, objective: str, tree: str) -> str:
    if fields["max_depth"] is not None:
        tree += f" of depth {fields['max_depth']} or less"
    if fields.get("first") is not None:
        tree += f" that starts with {_query_in_words(table, fields, fields['first'])}"
    span = _span(fields["lower"], fields["upper"])
    if span is None:
        return f"{_game_in_words(fields)}, there is no {tree.removeprefix('a ')}"
    return f"{_game_in_words(fields)}, the least {_measure(table, objective)} of {tree} is {span}"


def _ranking_in_words(table: StatedTable, fields: Fields) -> str:
    starts = [(repr(table.query_names[query]), *bounds) for query, *bounds in fields["ranked"]]
    others = "any other query that tells something, and that no symmetry makes one of these,"
    parts = [_average_in_words(table, fields)]
    for first, lower, upper in [*starts, (others, fields["others"], None)]:
        span = _span(lower, upper)
        parts.append(f"with {first} first, " + ("there is no tree" if span is None else f"it is {span}"))
    return "; ".join(parts)


def _alike_in_words(table: StatedTable, fields: Fields) -> str:
    names = ", ".join(repr(table.query_names[query]) for query in fields["queries"]) or "none"
    return (
        f"{_game_in_words(fields)}, "
        f"a symmetry carries each query that tells something to one of these: {names}"
    )


def _allocations_in_words(table: StatedTable, fields: Fields) -> str:
    optima = fields["optima"]
    counts = Counter(optimum["program"] for optimum in optima)
    order = _listing([repr(name) for name in table.query_names])
    fewest_pulls = f", and T* of {counts['t_star']}," if counts["t_star"] else ""
    parts = [
        f"under Gaussian noise with sigma2 = {rational(fields['sigma2'])}{_ties_in_words(fields)}, "
        f"the stated gamma of {counts['gamma']} rows, phi of {counts['phi']} and psi ({fields['psi']}) of "
        f"{counts['psi']}{fewest_pulls} are the lexicographically smallest optima, "
        f"with the arms in the certificate's order ({order})"
    ]
    gammas = [optimum for optimum in optima if optimum["program"] == "gamma"]
    short = [gamma for gamma in gammas if len(gamma["value"]) < _SHOWN_BELOW_CHARACTERS]
    for gamma in short[:_SHOWN_VALUES]:
        parts.append(f"c({table.row_names[gamma['row']]!r}) = {rational(gamma['value'])}")
    if fields["k_psi"] is not None:
        parts.append(f"for those optima, K_psi = {fields['k_psi']}")
    return "; ".join(parts)


def _kl_in_words(table: StatedTable, fields: Fields) -> str:
    optima = fields["optima"]
    counts = Counter(optimum["program"] for optimum in optima)
    parts = [
        f"under {fields['noise'].capitalize()} noise{_ties_in_words(fields)}, "
        f"c of {counts['gamma']} rows and T* of {counts['t_star']} lie between the stated ends"
    ]
    for gamma in [optimum for optimum in optima if optimum["program"] == "gamma"][:_SHOWN_VALUES]:
        lower = _decimal_in_words(gamma["value"], ROUND_FLOOR)
        upper = _decimal_in_words(gamma["upper"], ROUND_CEILING)
        parts.append(f"{lower} <= c({table.row_names[gamma['row']]!r}) <= {upper}")
    return "; ".join(parts)


def _decimal_in_words(spelled: str, rounding: str) -> str:
    numerator, _, denominator = spelled.partition("/")
    return str(Context(_SHOWN_DIGITS, rounding).divide(Decimal(numerator), Decimal(denominator or 1)))


def _ties_in_words(fields: Fields) -> str:
    return ", taking the first of tied best arms in the certificate's order" if "ties" in fields else ""


_STATEMENTS: dict[str, Callable[[StatedTable, Fields], str]] = {
    "hd": _hd_in_words,
    "strategy": _strategy_in_words,
    "depth": _depth_in_words,
    "average": _average_in_words,
    "ranking": _ranking_in_words,
    "alike": _alike_in_words,
    "randomized": _randomized_in_words,
    "panel": _panel_in_words,
    "teaching": _teaching_in_words,
    "volume": _volume_in_words,
    "allocations": _allocations_in_words,
    "kl": _kl_in_words,
}


def _game_in_words(fields: Fields) -> str:
    """A game whose answers are exact."""
    game = f"under the goal {fields['goal']}"
    eps = rational(fields.get("eps", "0"))
    if eps:
        game += f", where answers are exact and a query within eps = {eps} of a row's maximum finishes it"
    return game


def _measure(table: StatedTable, objective: str) -> str:
    plain, priced = _MEASURES[objective]
    return priced if table.is_priced else plain


def _inequality(name: str, fields: Fields) -> str:
    lower = rational(fields["lower"])
    upper = rational(fields["upper"])
    if lower == upper:
        return f"{name} = {lower}"
    return f"{lower} <= {name} <= {upper}"


def _span(lower: Any, upper: Any) -> str | None:
    """Two bounds in words. Without a lower one there is no tree, and the answer is None."""
    if lower is None:
        well_formed(upper is None, "a claim that no tree fits has an upper bound")
        return None
    if upper is None:
        return f"at least {rational(lower)}"
    if rational(lower) == rational(upper):
        return str(rational(lower))
    return f"between {rational(lower)} and {rational(upper)}"


def _query_in_words(table: StatedTable, fields: Fields, query: int) -> str:
    if query < table.queries:
        return repr(table.query_names[query])
    guessed = rows_of_claim(table, fields)[query - table.queries]
    return f"the guess of {table.row_names[guessed]!r}"


def _prior_in_words(table: StatedTable, fields: Fields) -> str:
    weights = fields.get("prior") or fields.get("weights")
    rows = "the rows that the given answers leave" if table.given else "the distinct rows"
    if weights is None or len(set(weights)) == 1:
        return f"the prior is uniform over {rows}"
    names = [table.row_names[row] for row in rows_of_claim(table, fields)]
    total = sum(weights)
    chances = _amounts(names, [Fraction(weight, total) for weight in weights])
    return f"the prior, after the given answers, is {chances}" if table.given else f"the prior is {chances}"


def _setting_in_words(table: StatedTable) -> list[str]:
    costs = table.costs or [Fraction(1)]
    if len(set(costs)) == 1:
        terms = [f"each query costs {costs[0]}"]
    else:
        terms = [f"the costs are {_amounts(table.query_names, costs)}"]
    if table.guess_cost != 1:
        terms.append(f"a guess costs {table.guess_cost}")
    if table.labels is not None:
        terms.append("the rows have labels")
    if not table.certain_cells:
        terms.append("some cells are uncertain")
    for query, entry in table.given.items():
        answer = str([*table.numbers, *table.texts][entry])
        terms.append(f"the answer {answer!r} is given at {table.query_names[query]!r}")
    return terms


def _amounts(names: Sequence[str], amounts: Sequence[Fraction]) -> str:
    """An amount for each name, from the largest down."""
    places = sorted(range(len(names)), key=amounts.__getitem__, reverse=True)
    return _listing([f"{amounts[place]} for {names[place]!r}" for place in places])


def _listing(items: list[str]) -> str:
    if len(items) <= _MOST_LISTED:
        return ", ".join(items)
    return f"{', '.join(items[:_MOST_LISTED])} and {len(items) - _MOST_LISTED} more"
