"""The constructions of the haystack paper (Amin, Kearns and Syed)."""

from fractions import Fraction
from itertools import combinations, product
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdsolve.families.pieces import bits, numbered, spikes, vector_name
from hdsolve.families.registry import Recipe, choice, family, power, rational, whole
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.limits import amount
from hdsolve.model.table import Table

_THEOREM_17_ROWS = 13


@family("needles", "8", whole("n"), aliases=("example1", "example5b"))
def needles(n: int) -> Recipe:
    """Examples 1 and 5(b): each row is 1 at its own query and 0 elsewhere."""
    return Recipe(n, n, lambda: Table._from_integers(np.eye(n, dtype=np.uint8)))


@family("example2", "4", whole("n"))
def example2(n: int) -> Recipe:
    """Example 2: n bits spell the place of the maximum among 2^n queries."""
    size = power(2, n)

    def build() -> Table:
        z = np.arange(size)
        cells = np.hstack([bits(z, n), spikes(z, size, 2)])
        return Table._from_integers(cells, numbered("z", size), numbered("a", n) + numbered("r", size))

    return Recipe(size, n + size, build)


@family("example3", "3", whole("d"), aliases=("example5a", "example6a", "example5", "example6"))
def example3(d: int) -> Recipe:
    """Examples 3, 5(a) and 6(a): the d-cube, and one query that is a maximum of every row."""
    size = power(2, d)

    def build() -> Table:
        cells = np.hstack([bits(np.arange(size), d), np.ones((size, 1), np.uint8)])
        return Table._from_integers(cells, numbered("z", size), [*numbered("a", d), "top"])

    return Recipe(size, d + 1, build)


@family("example4", "3,4,2", whole("n"), whole("m"), whole("c"))
def example4(n: int, m: int, c: int) -> Recipe:
    """Example 4: n bits name a group of c queries, and m more bits the maximum within it."""
    size = power(2, n + m)
    places = c * power(2, n)

    def build() -> Table:
        group, rest = np.divmod(np.arange(size), 2**m)
        cells = np.hstack([bits(group, n), bits(rest, m), spikes(group * c + rest % c, places, 2)])
        rows = [f"z{i}_{j}" for i in range(2**n) for j in range(2**m)]
        tops = [f"r{i}_{j}" for i in range(2**n) for j in range(c)]
        return Table._from_integers(cells, rows, numbered("a", n) + numbered("b", m) + tops)

    return Recipe(size, n + m + places, build)


@family("theorem12a", "5", whole("n"))
def theorem12a(n: int) -> Recipe:
    """Theorem 12(a): n needles, and for each set of rows a query that halves it."""
    return theorem12b(n, Fraction(1, 3))


@family("theorem12b", "5,1/10", whole("n"), rational("eps", lambda e: 0 < 2 * e < 1, "above 0 and below 1/2"))
def theorem12b(n: int, eps: Fraction) -> Recipe:
    """Theorem 12(b): the same, with the halves at eps and 2 eps."""
    sets = power(2, n)

    def build() -> Table:
        members = bits(np.arange(sets), n).T
        upper_half = members & (2 * members.cumsum(0, np.uint8) <= members.sum(0))
        codes = np.hstack([1 + upper_half, spikes(np.arange(n), n, 3)])
        values = [Fraction(0), eps, 2 * eps, Fraction(1)]
        return Table._from_codes(codes, values, None, numbered("s", sets) + numbered("x", n, 1))

    return Recipe(n, sets + n, build)


@family(
    "theorem16",
    "2,1/2",
    whole("n"),
    rational("eps", lambda e: 0 < e <= 1, "above 0 and at most 1"),
    choice("grid", "signed", "printed"),
    choice("queries", "cube", "l1"),
    whole("steps", default=1),
)
def theorem16(n: int, eps: Fraction, grid: str, queries: str, steps: int) -> Recipe:
    """Theorem 16: hyperplanes with weights on a grid of step eps/n, queried in the cube or the l1 ball.

    The queries are the points of the ball whose coordinates are multiples of 1/steps, its corners among them.
    """
    step = eps / n
    if (1 / step).denominator != 1:
        raise InputError(
            f"theorem16's grid has step eps/n = {brief(str(step))}, which misses 1; make n/eps a whole number"
        )
    reach = int(1 / step)
    low = -reach if grid == "signed" else 0
    rows = power(reach - low + 1, n)
    count = power(2 * steps + 1, n) if queries == "cube" else _ball_size(min(n, 64), steps)

    def build() -> Table:
        weights = list(product(range(low, reach + 1), repeat=n))
        points = list(product(range(-steps, steps + 1), repeat=n)) if queries == "cube" else _ball(n, steps)
        kind = np.min_scalar_type(-n * reach * steps - 1)
        return Table._from_integers(
            np.array(weights, kind) @ np.array(points, kind).T,
            [vector_name("w", w, step) for w in weights],
            [vector_name("x", x, Fraction(1, steps)) for x in points],
            unit=step / steps,
        )

    return Recipe(rows, count, build)


def _ball_size(n: int, radius: int) -> int:
    """How many whole points have an l1 norm of at most `radius`: the sum of 2^k C(n, k) C(radius, k)."""
    total = 1
    term = 1
    for k in range(min(n, radius)):
        term = term * 2 * (n - k) * (radius - k) // (k + 1) ** 2
        total += term
    return total


def _ball(n: int, radius: int) -> list[tuple[int, ...]]:
    points: list[tuple[int, ...]] = [()]
    for _ in range(n):
        rooms = [radius - sum(map(abs, point)) for point in points]
        points = [(*p, x) for p, room in zip(points, rooms, strict=True) for x in range(-room, room + 1)]
    return points


@family("theorem17", "1/8", rational("eps", lambda e: 0 < e <= 1, "above 0 and at most 1"))
def theorem17(eps: Fraction) -> Recipe:
    """Theorem 17: the cover C(eps) of the class whose lower and upper dimensions lie far apart."""
    size = int(1 / eps) + 1
    if size > _THEOREM_17_ROWS:
        raise InputError(
            f"theorem17 at eps = {brief(str(eps))} has {amount(size)} rows, and row n holds 2^(-2^n), "
            "which is past the limit on digits "
            f"beyond {_THEOREM_17_ROWS} rows; give an eps above 1/{_THEOREM_17_ROWS}"
        )

    def entry(n: int, m: int) -> Fraction:
        if m > n:
            return Fraction(0)
        if m == n:
            return Fraction(1, n)
        return Fraction(1, 2 ** (n - 1).bit_length()) - Fraction(1, 2**2**n)

    numbers = range(1, size + 1)
    return Recipe(size, size, lambda: Table([[entry(n, m) for m in numbers] for n in numbers]))


@family("section12", "4", whole("n", least=4))
def section12(n: int) -> Recipe:
    """Section 12: the maximum's place z is encrypted as z^2 mod pq, for primes p < q of n/2 bits."""
    if n % 2:
        raise InputError(f"section12's n is {n}; give an even number, since each prime has n/2 bits")
    places = power(2, n)
    # Past 24 bits the queries alone are too many, so the count of primes no longer matters.
    top = 2 ** min(n // 2, 12)
    primes = [p for p in range(top // 2, top) if all(p % d for d in range(2, isqrt(p) + 1))]

    def build() -> Table:
        keys = list(combinations(primes, 2))
        modulus: NDArray[Any] = np.repeat([p * q for p, q in keys], places)
        z = np.tile(np.arange(places), len(keys))
        cells = np.hstack([bits(modulus, n), bits(z * z % modulus, n), spikes(z, places, 2)])
        rows = [f"z{place}_p{p}_q{q}" for p, q in keys for place in range(places)]
        return Table._from_integers(cells, rows, numbered("n", n) + numbered("e", n) + numbered("r", places))

    return Recipe(places * len(primes) * (len(primes) - 1) // 2, 2 * n + places, build)
