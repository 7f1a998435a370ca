"""Reading values. Whatever comes from the file passes through one of these functions before it is used."""

import re
from fractions import Fraction
from typing import Any

from hdsolve.certificates.source.errors import MalformedError, well_formed

Fields = dict[str, Any]


def integer(value: Any, stop: int | None = None) -> int:
    """A whole number from 0, below `stop` if that is given. JSON's `true` is not one."""
    if type(value) is not int or value < 0 or (stop is not None and value >= stop):
        wanted = "0 or more" if stop is None else f"from 0 to {stop - 1}"
        raise MalformedError(f"{value!r:.40} is not a whole number {wanted}")
    return value


def integer_or_null(value: Any, stop: int | None = None) -> int | None:
    return None if value is None else integer(value, stop)


def array(value: Any, length: int | None = None) -> list[Any]:
    """A list, of this length if one is given."""
    if type(value) is not list or (length is not None and len(value) != length):
        wanted = "a list" if length is None else f"a list of {length} items"
        raise MalformedError(f"{value!r:.40} is not {wanted}")
    return value


def integers(value: Any, stop: int | None = None, length: int | None = None) -> list[int]:
    return [integer(item, stop) for item in array(value, length)]


def strings(value: Any, length: int | None = None) -> list[str]:
    items = array(value, length)
    well_formed(all(type(item) is str for item in items), "a list of strings holds something else")
    return items


def rational(value: Any) -> Fraction:
    """The number that a string such as "-5/2" or "7" spells."""
    spelled = type(value) is str and re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", value)
    well_formed(spelled, f'{value!r:.40} is not a rational such as "5/2"')
    return Fraction(value)


def record(value: Any, *names: str) -> list[Any]:
    """The members of an object that has exactly these names."""
    fits = type(value) is dict and set(value) == set(names)
    well_formed(fits, f"expected an object with {', '.join(names)}")
    return [value[name] for name in names]
