"""The names of rows and queries: making them distinct, and finding the one that a user means."""

import difflib
from collections.abc import Iterable, Sequence

from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief


def locate(names: Sequence[str], wanted: str | int, what: str) -> int:
    """The index that `wanted` means: a name, else a position from 1. `@3` is always a position."""
    text = str(wanted)
    digits = text.removeprefix("@")
    is_position = digits.isascii() and digits.isdigit() and len(digits) < 19
    is_marked_position = is_position and text.startswith("@")
    if text in names and not is_marked_position:
        return names.index(text)
    if is_position and 1 <= int(digits) <= len(names):
        return int(digits) - 1
    raise InputError(
        f"there is no {what} {brief(text)}; {close_name_hint(names, text)}give a name ({listing(names)}) "
        f"or a position from 1 to {len(names)}"
    )


def close_name_hint(names: Sequence[str], text: str) -> str:
    """`did you mean 'relay'? `, or nothing if no name is close to the text."""
    close = next((name for name in names if name.casefold() == text.strip().casefold()), None)
    if close is None:
        close = similar_name(names, text)
    return "" if close is None else f"did you mean {brief(close)}? "


def similar_name(names: Sequence[str], text: str) -> str | None:
    """The start of the name that the text may be a misspelling of. The search is bounded for huge tables."""
    candidates = [name[:60] for name in names[:2000]]
    return next(iter(difflib.get_close_matches(text[:60], candidates, n=1, cutoff=0.8)), None)


def listing(names: Sequence[str], most: int = 6) -> str:
    """The first few names, for a message."""
    return ", ".join(name[:40] for name in names[:most]) + (", …" if len(names) > most else "")


def some(names: Sequence[str], shown: int = 4) -> str:
    """A list of names for a reader, cut short if it is long."""
    if len(names) <= shown:
        return ", ".join(names)
    return f"{', '.join(names[: shown - 1])} and {len(names) - shown + 1} more"


def either(names: Sequence[str]) -> str:
    """`relay or wire`; `a, b or c`."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} or {names[-1]}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `2 rows`."""
    if count == 1:
        return f"1 {noun}"
    return f"{count} {plural or noun + 's'}"


def distinct_names(given: Iterable[object] | None, count: int, prefix: str) -> tuple[str, ...]:
    """One name each: a missing one is `prefix` and its position, and a repeated one is numbered."""
    if given is None:
        return tuple(f"{prefix}{i}" for i in range(1, count + 1))
    what = "rows" if prefix == "f" else "queries"
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"the names of the {what} are {brief(given)}; give a list of {count} names")
    names = [str(name) or f"{prefix}{i}" for i, name in enumerate(given, 1)]
    if len(names) != count:
        raise InputError(f"{len(names)} names were given for {count} {what}; give one name each")
    uses = dict.fromkeys(names, 0)
    if len(uses) == count:
        return tuple(names)
    for i, name in enumerate(names):
        uses[name] += 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in uses:
                uses[name] += 1
            names[i] = f"{name} ({uses[name]})"
    return tuple(names)
