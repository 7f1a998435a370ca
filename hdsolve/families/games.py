"""Guessing games. The winning response is the largest, so they are `max` problems."""

import logging
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import permutations, product
from math import perm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdsolve.families.registry import FamilyParameter, Recipe, WordList, family, power, whole
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.words import read_words
from hdsolve.model.coding import code_type
from hdsolve.model.errors import InputError
from hdsolve.model.origin import TableOrigin, TableWarnings
from hdsolve.model.table import Table

_SYMBOLS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_MAX_LETTERS = 12
_MAX_PEGS = 64

# What one symbol adds to the response to each guess, from where the secret and the guesses hold it.
Score = Callable[[NDArray[np.bool_], NDArray[np.bool_]], NDArray[Any]]


def _responses(
    secrets: Sequence[Sequence[int]], guesses: NDArray[Any], score: Score, top: int
) -> NDArray[Any]:
    """A response is a sum over the secret's symbols. Secrets share terms, so a row is a few additions."""
    codes = np.zeros((len(secrets), len(guesses)), code_type(top + 1))
    by_place = np.ascontiguousarray(guesses.T)

    @lru_cache(maxsize=1024)
    def term(symbol: int, places: tuple[bool, ...]) -> NDArray[Any]:
        return score(np.array(places)[:, None], by_place == symbol).astype(codes.dtype)

    for row, secret in zip(codes, secrets, strict=True):
        for symbol in set(secret):
            row += term(symbol, tuple(held == symbol for held in secret))
    return codes


def _peg_game(secrets: list[tuple[int, ...]], misplaced: str) -> Table:
    """A response is 10 × (right in place) + (right elsewhere), or 100 × from ten pegs on."""
    pegs = len(secrets[0])
    base = 10 if pegs < 10 else 100

    def score(secret: NDArray[np.bool_], guesses: NDArray[np.bool_]) -> NDArray[Any]:
        in_place = (secret & guesses).sum(0)
        elsewhere = np.minimum(secret.sum(), guesses.sum(0)) - in_place
        return np.asarray(base * in_place + elsewhere)

    def spelling(response: Fraction) -> str:
        in_place, elsewhere = divmod(response, base)
        return f"{in_place}B{elsewhere}{misplaced}"

    if max(map(max, secrets)) < len(_SYMBOLS):
        names = ["".join(_SYMBOLS[symbol] for symbol in secret) for secret in secrets]
    else:
        names = ["-".join(map(str, secret)) for secret in secrets]
    codes = _responses(secrets, np.array(secrets), score, base * pegs)
    return Table._from_integers(codes, names, names, spelling=spelling)


@family("mastermind", "4,6", whole("pegs"), whole("colours"))
def mastermind(pegs: int, colours: int) -> Recipe:
    """Mastermind: every code is a secret and a guess."""
    if pegs > _MAX_PEGS:
        raise InputError(f"mastermind's pegs is {pegs}, past the limit of {_MAX_PEGS}; give fewer")
    size = power(colours, pegs)
    return Recipe(size, size, lambda: _peg_game(list(product(range(1, colours + 1), repeat=pegs)), "W"))


@family("bulls-and-cows", "3,6", whole("digits", default=4), whole("symbols", default=10))
def bulls_and_cows(digits: int, symbols: int) -> Recipe:
    """Bulls and Cows: Mastermind with no symbol twice."""
    if digits > symbols:
        raise InputError(
            f"bulls-and-cows has {digits} digits but {symbols} symbols; give no more digits than symbols"
        )
    size = perm(symbols, min(digits, 20))
    return Recipe(size, size, lambda: _peg_game(list(permutations(range(symbols), digits)), "C"))


@family(
    "wordle",
    "answers.txt,guesses.txt",
    FamilyParameter("answers", WordList),
    FamilyParameter("guesses", WordList, ""),
)
def wordle(answer_list: WordList, guess_list: WordList) -> Recipe:
    """Wordle, from word lists. Every answer may be guessed."""
    notes = ReaderNotes()
    answers = read_words(*answer_list, notes)
    has_no_guess_list = isinstance(guess_list.source, str) and not guess_list.source
    listed = answers if has_no_guess_list else read_words(*guess_list, notes)
    if len(answers[0]) != len(listed[0]):
        raise InputError(
            f"the answers have {len(answers[0])} letters and the guesses {len(listed[0])}; "
            "give lists of one length"
        )
    if len(answers[0]) > _MAX_LETTERS:
        raise InputError(f"the word {answers[0][:40]!r} is past the limit of {_MAX_LETTERS} letters")
    guesses = list(dict.fromkeys(listed + answers))
    if len(guesses) > len(listed):
        logging.getLogger("hdsolve").info("Added %d answers to the guesses.", len(guesses) - len(listed))
    origin = TableOrigin(warnings=TableWarnings(always=tuple(notes.warnings)))
    return Recipe(len(answers), len(guesses), lambda: _wordle_table(answers, guesses, origin))


def _wordle_table(answers: list[str], guesses: list[str], origin: TableOrigin) -> Table:
    """A response is a number in base 3: grey 0, yellow 1, green 2, the first letter first."""
    weights = 3 ** np.arange(len(answers[0]))[::-1]

    def score(secret: NDArray[np.bool_], guessed: NDArray[np.bool_]) -> NDArray[Any]:
        # The answer's copies that are not green turn the guess's spare copies yellow, from the left.
        spare = guessed & ~secret
        yellow = spare & (spare.cumsum(0) <= (secret & ~guessed).sum(0))
        return np.asarray(weights @ (2 * (guessed & secret) + yellow))

    def spelling(value: Fraction) -> str:
        return "".join("-YG"[int(value) // weight % 3] for weight in weights)

    letters = np.array([list(map(ord, word)) for word in guesses])
    codes = _responses([list(map(ord, word)) for word in answers], letters, score, 2 * int(weights.sum()))
    return Table._from_integers(codes, answers, guesses, spelling=spelling, origin=origin)
