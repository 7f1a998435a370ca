"""Word lists, as people save them: a word a line, or parted by commas or spaces, in any letter case."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.source import open_source
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.limits import MAX_SIDE

_WORD = re.compile(r"""[^\s,;|"'\[\]“”‘’\u200b\x1a]+""")
_HEADINGS = {"word", "words", "answer", "answers", "guess", "guesses", "solution", "solutions", "wordle"}


def read_words(what: str, given: object, encoding: str | None, notes: ReaderNotes) -> list[str]:
    """The distinct words, in lower case, of a file or of a Python list. They must have one length."""
    if isinstance(given, str | os.PathLike):
        with open_source(given) as source:
            return _words(source.name, source.lines(encoding), notes)
    if not isinstance(given, Iterable):
        raise InputError(f"{what} is {brief(given)}; give a file's name or a list of words")
    return _words(what, map(str, given), notes)


def _tokens(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith("#"):
            continue
        for match in _WORD.finditer(line):
            yield number, unicodedata.normalize("NFC", match[0].lower())


def _words(name: str, lines: Iterable[str], notes: ReaderNotes) -> list[str]:
    found: list[tuple[int, str]] = []
    for token in _tokens(lines):
        found.append(token)
        if len(found) > MAX_SIDE:
            raise InputError(f"{name} is past the limit of {MAX_SIDE:,} words; give a shorter list")
    if not found:
        raise InputError(f"{name} holds no words; write one on each line")
    length = Counter(len(word) for _, word in found).most_common(1)[0][0]
    logger = logging.getLogger("hdsolve")
    _, first_word = found[0]
    if first_word in _HEADINGS and len(first_word) != length:
        del found[0]
        logger.info("Passed over the heading %r of %s.", first_word, name)
    elif first_word in _HEADINGS:
        notes.warn(
            f"{name} starts with {first_word!r}, which is read as a word; delete it if it is a heading"
        )
    lettered = 2 * sum(word.isalpha() for _, word in found) > len(found)
    for number, word in found:
        if len(word) != length or (lettered and not word.isalpha()):
            raise InputError(
                f"{name}, line {number}: {brief(word)} is not a word of {length} letters, as most are; "
                "correct or delete it, and leave only words in the list"
            )
    words = list(dict.fromkeys(word for _, word in found))
    if len(words) < len(found):
        logger.info("Passed over %d repeated words of %s.", len(found) - len(words), name)
    return words
