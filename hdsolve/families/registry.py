"""How a family is declared, and how a spec such as `mastermind:4,6` becomes checked arguments."""

import difflib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from hdsolve.families.pieces import MAX_SYMBOLIC_CELLS, CodedEntries
from hdsolve.model.errors import InputError, require_choice
from hdsolve.model.exact import brief, to_number
from hdsolve.model.limits import ASTRONOMICAL, amount, require_size
from hdsolve.model.table import Table


class FamilyParameter(NamedTuple):
    """`read(place, given)` checks a value and converts it. `default` is spelled as a user would type it."""

    name: str
    read: Callable[[str, object], Any]
    default: str | None = None


class Recipe(NamedTuple):
    """A table's size, known before the work of building it. Unless `exact`, there are more rows still.

    A family with a `symbolic` parameter builds its entries, which become a table or a SymPy matrix.
    """

    rows: int
    queries: int
    build: Callable[[], Table | CodedEntries]
    exact: bool = True


@dataclass(frozen=True)
class Family:
    name: str
    summary: str
    example: str
    parameters: tuple[FamilyParameter, ...]
    recipe: Callable[..., Recipe]
    aliases: tuple[str, ...]

    @property
    def usage(self) -> str:
        """`cheating-code:ARMS[,eps=1/32][,signal=1/2]`"""
        parts = []
        for place, (name, _, default) in enumerate(self.parameters):
            mark = "," if place else ":"
            if default is None:
                parts.append(f"{mark}{name.upper()}")
            elif default:
                parts.append(f"[{mark}{name}={default}]")
            else:
                parts.append(f"[{mark}{name.upper()}]")
        return self.name + "".join(parts)


FAMILIES: dict[str, Family] = {}
RecipeMaker = Callable[..., Recipe]


def family(
    name: str, example: str, *parameters: FamilyParameter, aliases: tuple[str, ...] = ()
) -> Callable[[RecipeMaker], RecipeMaker]:
    """Register a function from parameters to a Recipe. Its docstring's first line is the family's summary."""

    def register(recipe: RecipeMaker) -> RecipeMaker:
        summary = (recipe.__doc__ or "").partition("\n")[0]
        FAMILIES[name] = Family(
            name=name,
            summary=summary,
            example=f"{name}:{example}".rstrip(":"),
            parameters=parameters,
            recipe=recipe,
            aliases=aliases,
        )
        return recipe

    return register


def whole(name: str, least: int = 1, default: int | None = None) -> FamilyParameter:
    def read(place: str, given: object) -> int:
        value = to_number(place, given)
        if value.denominator != 1 or value < least:
            raise InputError(f"{place} is {brief(str(given))}; give a whole number of at least {least}")
        if value > ASTRONOMICAL and name != "seed":
            raise InputError(f"{place} is past the limit of 10^18; give less")
        return int(value)

    return FamilyParameter(name, read, None if default is None else str(default))


def rational(
    name: str, holds: Callable[[Fraction], bool], rule: str, default: str | None = None
) -> FamilyParameter:
    def read(place: str, given: object) -> Fraction:
        value = to_number(place, given)
        if not holds(value):
            raise InputError(f"{place} is {brief(str(given))}; give a number {rule}")
        return value

    return FamilyParameter(name, read, default)


def symbolic(name: str, holds: Callable[[Fraction], bool], rule: str, default: str) -> FamilyParameter:
    """A `rational` for which a SymPy expression may stand. The rule binds only numbers."""
    number = rational(name, holds, rule, default)

    def read(place: str, given: object) -> object:
        return given if has_symbols(given) else number.read(place, given)

    return FamilyParameter(name, read, default)


def has_symbols(given: object) -> bool:
    """Whether it is a scalar SymPy expression with a symbol. Found without importing SymPy."""
    return bool(getattr(given, "is_commutative", False) and getattr(given, "free_symbols", None))


def choice(name: str, *choices: str) -> FamilyParameter:
    def read(place: str, given: object) -> object:
        require_choice(place, str(given)[:40], choices)
        return given

    return FamilyParameter(name, read, choices[0])


def power(base: int, exponent: int) -> int:
    """base ** exponent, or a number past every limit when that would take long to compute."""
    if base > 1 and exponent and (exponent > 64 or base > ASTRONOMICAL):
        return ASTRONOMICAL
    return int(base**exponent)


def lookup(spec: str) -> Family | None:
    """The family that a spec starts with."""
    name = spec.partition(":")[0].strip().lower().replace("_", "-")
    return next((each for each in FAMILIES.values() if name in (each.name, *each.aliases)), None)


def suggestion(spec: str) -> str:
    """The way out of a spec that names no family."""
    close = difflib.get_close_matches(spec.partition(":")[0][:40].lower(), FAMILIES, 1, 0.7)
    hint = f"did you mean {FAMILIES[close[0]].example}? " if close else ""
    return f"{hint}`hdsolve make` lists the families"


def build(
    spec: str, keywords: Mapping[str, object], max_cells: int, encoding: str | None = None
) -> Table | Any:
    """The table of a spec, or a SymPy matrix if a keyword holds a symbol. `encoding` is that of its word lists."""
    found = lookup(spec)
    if found is None:
        raise InputError(f"there is no family {spec.partition(':')[0][:40]!r}; {suggestion(spec)}")
    given = _bind(found, spec.partition(":")[2], keywords)
    arguments = []
    for name, read, default in found.parameters:
        value = given.get(name, default)
        if value is None:
            raise InputError(f"{found.name} needs {name}: write {found.usage}, such as {found.example}")
        argument = read(f"{found.name}'s {name}", value)
        if isinstance(argument, WordList):
            argument = argument._replace(encoding=encoding)
        arguments.append(argument)
    recipe = found.recipe(*arguments)
    is_symbolic = any(map(has_symbols, arguments))
    if is_symbolic and recipe.rows * recipe.queries > MAX_SYMBOLIC_CELLS:
        raise InputError(
            f"{found.name} has {amount(recipe.rows * recipe.queries)} cells, past the limit of "
            f"{MAX_SYMBOLIC_CELLS:,} for a matrix with symbols; choose a smaller one"
        )
    require_size(spec[:80], recipe.rows, recipe.queries, max_cells, recipe.exact)
    table = recipe.build()
    if isinstance(table, CodedEntries):
        if is_symbolic:
            from hdsolve.families.symbolic import symbolic_matrix

            return symbolic_matrix(table)
        table = Table._from_codes(table.codes, list(map(Fraction, table.values)), table.rows, table.queries)
    return table._with_origin(replace(table._origin, is_literal=True))


class WordList(NamedTuple):
    """A file of words, or the words themselves."""

    place: str
    source: object
    encoding: str | None = None


def _bind(found: Family, text: str, keywords: Mapping[str, object]) -> dict[str, object]:
    names = [parameter.name for parameter in found.parameters]
    pairs: list[tuple[str, object]] = []
    parts = text.split(",") if text.strip() else []
    for position, part in enumerate(parts):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if equals and key.isidentifier() and not os.path.exists(part):  # noqa: PTH110
            pairs.append((key.lower(), value))
        elif position < len(names):
            pairs.append((names[position], part.strip()))
        else:
            raise InputError(f"{found.name} takes at most {len(names)} parameters: write {found.usage}")
    given: dict[str, object] = {}
    for key, argument in [*pairs, *keywords.items()]:
        name = "colours" if key == "colors" else key
        if name not in names or name in given:
            fault = f"was given {name} twice" if name in given else f"has no parameter {name[:40]!r}"
            raise InputError(f"{found.name} {fault}: write {found.usage}")
        given[name] = argument
    return given
