"""Responses as people type them."""

import re
from collections.abc import Collection, Iterable

from hdsolve.model.exact import spell, to_value
from hdsolve.model.table import Table
from hdsolve.model.uncertain import column_responses

_COUNTS = re.compile(r"\d+([A-Z])\d+([A-Z])")
_TILES = re.compile("[GY-]+")
_TUPLE_PART = re.compile(r"""[^\s(),'"]+""")
_SAME_TILE = str.maketrans({"🟩": "G", "🟨": "Y", "\ufe0f": "", " ": ""} | dict.fromkeys("⬛⬜BX._", "-"))


def column_spellings(table: Table, query: int) -> dict[str, int]:
    """The responses that a query can bring, as players write them, each with its index in the table's values."""
    return {table._spelling(entry): entry for entry in column_responses(table, query)}


def table_spelling(table: Table, response: object, known: Collection[str]) -> str | None:
    """What was typed or passed, as the table spells it, or None. `known` holds the query's own responses."""
    legend = table.legend
    if isinstance(response, str):
        typed = response.strip()
        if typed in known:
            return typed
        if legend:
            return as_players_write(typed, next(iter(legend.values())))
    value = to_value(response)
    if isinstance(response, tuple):
        if value in table.values or not legend:
            return str(value)
        parts = " ".join(spell(to_value(part)) for part in response)
        return as_players_write(parts, next(iter(legend.values())))
    if isinstance(value, str):
        texts = [entry for entry in table.values if isinstance(entry, str)]
        return loose_match(value, known) or loose_match(value, texts) or tuple_match(value, known)
    return legend.get(value) or spell(value)


def tuple_match(typed: str, spellings: Iterable[str]) -> str | None:
    """The one tuple that has the parts typed, with or without its brackets, commas and quotes."""
    parts = _TUPLE_PART.findall(typed)
    matches = [each for each in spellings if each.startswith("(") and _TUPLE_PART.findall(each) == parts]
    return matches[0] if len(matches) == 1 and len(parts) > 1 else None


def as_players_write(typed: str, example: str) -> str | None:
    """`typed` in the form of `example`, which comes from a legend, or None if it is no such response.

    Counts such as 1B2W may be typed as `1 2`, `12`, `2w1b` or `bww`. Tiles such as G-Y-- may be typed in
    lower case, with b, x, . or _ for grey, or pasted as coloured squares.
    """
    typed = typed.upper()
    if counts := _COUNTS.fullmatch(example):
        return _counts(typed, counts[1], counts[2])
    tiles = typed.translate(_SAME_TILE)
    if _TILES.fullmatch(example) and _TILES.fullmatch(tiles) and len(tiles) == len(example):
        return tiles
    return None


def how_to_type(example: str) -> str:
    """A hint for the responses of the legend that `example` comes from."""
    if counts := _COUNTS.fullmatch(example):
        return f"give the two counts, as 1{counts[1]}2{counts[2]} or as 1 2"
    return "give the colours in order: G for green, Y for yellow, - for grey"


def _counts(typed: str, first: str, second: str) -> str | None:
    pair = re.fullmatch(r"([0-9]{1,3})[ ,]+([0-9]{1,3})", typed) or re.fullmatch("([0-9])([0-9])", typed)
    if pair:
        return f"{int(pair[1])}{first}{int(pair[2])}{second}"
    peg = f"([0-9]{{0,3}}) ?([{first}{second}])[ ,]*"
    if typed != "0" and not re.fullmatch(f"(?:{peg})+", typed):
        return None
    pegs = re.findall(peg, typed)
    totals = {first: 0, second: 0}
    for number, kind in pegs:
        totals[kind] += int(number or 1)
    return f"{totals[first]}{first}{totals[second]}{second}"


def loose_match(typed: str, spellings: Iterable[str]) -> str | None:
    """The one spelling that `typed` means in any letter case; y and n stand for yes and no."""
    folded = typed.casefold()
    known = list(spellings)
    for wanted in (folded, {"y": "yes", "n": "no"}.get(folded)):
        if matches := [spelling for spelling in known if spelling.casefold() == wanted]:
            return matches[0] if len(matches) == 1 else None
    return None
