"""The codes in which players of a guessing game write its responses."""

import re

from hdsolve.model.table import Table

_MEANINGS = {
    re.compile(r"\d+B\d+W"): (
        "A response such as 1B2W means 1 black peg and 2 white: one colour of the guess is in the right place, "
        "and two more are in the secret, but in other places."
    ),
    re.compile(r"\d+B\d+C"): (
        "A response such as 1B2C means 1 bull and 2 cows: one symbol of the guess is in the right place, "
        "and two more are in the secret, but in other places."
    ),
    re.compile("[GY-]+"): (
        "A response has a sign for each letter of the guess: G (green) if it is in the right place, "
        "Y (yellow) if the secret has it in another place, and - (grey) if the secret has no more of it."
    ),
}


def meaning_of_codes(table: Table) -> str | None:
    """How to read the responses of a game. None for any other table, even one that spells numbers as `50%`."""
    example = next(iter(table.legend.values()), "")
    for pattern, meaning in _MEANINGS.items():
        if pattern.fullmatch(example):
            return meaning
    return None
