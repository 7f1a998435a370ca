"""The haystack MILP in the file formats of other solvers. Every variable is binary, and every number whole."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from hdsolve.haystack.milp import Constraint

_TERMS_A_LINE = 12
_LEGEND = "s<f>: row f is in S. h<x>_<y>: query x is answered with its block y. k<i>: bit i of k - 1."


def lp_lines(
    names: Sequence[str], rows: int, constraints: Iterable[Constraint], minimise: bool
) -> Iterator[str]:
    """CPLEX's LP format. The objective is the sum of the first `rows` variables, or its negative."""
    sign = "-" if minimise else "+"
    yield from (
        f"\\ {_LEGEND}",
        "Minimize" if minimise else "Maximize",
        " size:",
        *_wrapped(f"{sign} {name}" for name in names[:rows]),
        "Subject To",
    )
    for each in constraints:
        yield f" {each.name}:"
        yield from _wrapped(
            f"{c:+d} {names[v]}" for v, c in zip(each.variables, each.coefficients, strict=True)
        )
        yield f"  >= {each.least}"
    yield from ("Binary", *_wrapped(iter(names)), "End")


def _wrapped(terms: Iterator[str]) -> Iterator[str]:
    while line := " ".join(islice(terms, _TERMS_A_LINE)):
        yield f"  {line}"


def mps_lines(
    names: Sequence[str], rows: int, constraints: Iterable[Constraint], minimise: bool
) -> Iterator[str]:
    """Free MPS, which lists the matrix by columns.

    MPS minimises. The section OBJSENSE is an extension, which some solvers ignore and others refuse.
    """
    objective = "size -1" if minimise else "size 1"
    columns = [[objective] if variable < rows else [] for variable in range(len(names))]
    sides = []
    yield f"* {_LEGEND}"
    if minimise:
        # Without the word FREE, CBC takes some lines for fixed columns.
        yield from ("* The objective is -|S|.", "NAME haystack FREE")
    else:
        yield "* This file maximises. For CBC or GLPK, write it with hdsolve export --minimise."
        yield from ("NAME haystack", "OBJSENSE", "    MAX")
    yield from ("ROWS", " N size")
    for each in constraints:
        yield f" G {each.name}"
        sides.append(f"    rhs {each.name} {each.least}")
        entries = {c: f"{each.name} {c}" for c in set(each.coefficients)}
        for variable, coefficient in zip(each.variables, each.coefficients, strict=True):
            columns[variable].append(entries[coefficient])
    yield from ("COLUMNS", "    first 'MARKER' 'INTORG'")
    for name, column in zip(names, columns, strict=True):
        yield from (f"    {name} {entry}" for entry in column)
    yield from ("    last 'MARKER' 'INTEND'", "RHS", *sides, "BOUNDS")
    yield from (f" BV bounds {name}" for name in names)
    yield "ENDATA"


def opb_lines(
    names: Sequence[str], rows: int, constraints: Iterable[Constraint], minimise: bool
) -> Iterator[str]:
    """The pseudo-Boolean competition's format, which always minimises and calls its variables x1, x2, …

    The header has the competition's four fields, which RoundingSat expects. `intsize` is the number of bits
    in the largest sum of the absolute values of a line's numbers.
    """
    lines = []
    largest_sum = rows
    for each in constraints:
        terms = " ".join(f"{c:+d} x{v + 1}" for v, c in zip(each.variables, each.coefficients, strict=True))
        lines.append(f"{terms} >= {each.least} ;")
        largest_sum = max(largest_sum, sum(map(abs, each.coefficients)) + abs(each.least))
    yield f"* #variable= {len(names)} #constraint= {len(lines)} #equal= 0 intsize= {largest_sum.bit_length()}"
    yield f"* x1 to x{rows} say which rows are in S, and the objective is -|S|."
    yield "min: " + " ".join(f"-1 x{row + 1}" for row in range(rows)) + " ;"
    yield from lines


WRITERS = {".mps": mps_lines, ".lp": lp_lines, ".opb": opb_lines}
