"""A square integer system, solved exactly by elimination modulo many primes and Chinese remaindering.

By Cramer's rule the determinant times the solution is a vector of minors, and Hadamard's inequality says how
many primes pin those down. No number in the elimination outgrows a machine word.
"""

import math
from functools import cache, lru_cache

import numpy as np

from hdsolve._jit.kernels import inner_kernel, lean_kernel
from hdsolve.lp.polling import Array, Stop, long_work, mapped, poll, polled, product, tiles
from hdsolve.lp.program import largest_bits

# A product of two residues is below 2**52, so an entry takes 2047 of them before it must be reduced.
_PRIME_BITS = 26
MAX_ORDER = 2000
_SIEVE = 2**17
_CELLS_PER_SLICE = 20_000_000
# The weights of up to this many primes are quick to make and small, so they are kept.
_KEPT_PRIMES = 256


def solve_square(matrix: Array, right: Array, stop: Stop | None) -> tuple[int, Array] | None:
    """|det| and |det|·matrix⁻¹·right. None if a prime divides the determinant, or the system is too large."""
    order = len(right)
    if order > MAX_ORDER:
        return None
    count = math.ceil(_minor_bits(matrix, right, stop) / (_PRIME_BITS - 0.01))
    if count > len(_primes()):
        return None
    primes = _primes()[:count]
    residues = np.empty((count, order + 1), np.int64)
    batch = _CELLS_PER_SLICE // (order**3 + 1) + 1
    for first in range(0, count, batch):
        part = slice(first, first + batch)
        if not _solve_modulo(matrix, right, primes[part], residues[part], stop):
            return None
    minors = _from_residues(residues, stop)
    det = minors[-1]
    if det < 0:
        return -det, -minors[:-1]
    return det, minors[:-1]


def _minor_bits(matrix: Array, right: Array, stop: Stop | None) -> float:
    """More than the bits, sign included, of the determinant with or without `right` in a column's place."""
    if matrix.dtype == object:
        squares = [_squared_norm(column, stop) for column in matrix.T]
    else:
        squares = np.square(matrix, dtype=float).sum(axis=0).tolist()
    squares.append(_squared_norm(right, stop))
    return sum(math.log2(square + 1) for square in squares) / 2 + 3


def _squared_norm(vector: Array, stop: Stop | None) -> int:
    return int(product(vector[None], vector, long_work(largest_bits(vector)), stop)[0])


def _solve_modulo(matrix: Array, right: Array, primes: Array, residues: Array, stop: Stop | None) -> bool:
    """Fill `residues` (primes, order + 1) with the minors, the determinant last. False if that is ever 0."""
    order = len(right)
    systems = np.empty((len(primes), order, order + 1), np.int64)
    systems[:, :, order] = _reduced(right, primes, stop)
    if matrix.dtype == object:
        for row in range(order):
            systems[:, row, :order] = _reduced(matrix[row], primes, stop)
    else:
        systems[:, :, :order] = matrix
    residues[:, order] = 1
    step = _CELLS_PER_SLICE // (order**2 + 1) + 1
    for first in range(0, order, step):
        poll(stop)
        if not _eliminate_all(systems, primes, residues, first, min(first + step, order)):
            return False
    return True


def _reduced(integers: Array, primes: Array, stop: Stop | None) -> Array:
    """(primes, integers): the residues."""
    residues = np.empty((len(primes), len(integers)), np.int64)
    for rows, columns in tiles(residues, 1 + largest_bits(integers) // 64, stop):
        residues[rows, columns] = integers[columns] % primes[rows, None]
    return residues


def _from_residues(residues: Array, stop: Stop | None) -> Array:
    """The integers nearest to 0 that have these residues (primes, integers)."""
    count = len(residues)
    if count <= _KEPT_PRIMES:
        weights, modulus = _kept_weights(count)
    else:
        weights, modulus = _remainder_weights(count, stop)
    half = modulus // 2
    # Each step pairs a long number with a short one, so its work is linear in the primes.
    work = 1 + count // 8
    sums = product(residues.T, weights, work, stop)
    return mapped(lambda part: (part + half) % modulus - half, (sums,), work, stop)


@cache
def _primes() -> Array:
    """The primes just below 2**_PRIME_BITS, by a segment of the sieve of Eratosthenes."""
    low = 2**_PRIME_BITS - _SIEVE
    is_prime = np.ones(_SIEVE, bool)
    for divisor in (2, *range(3, 2 ** (_PRIME_BITS // 2), 2)):
        is_prime[-low % divisor :: divisor] = False
    primes: Array = low + np.flatnonzero(is_prime)
    return primes


@lru_cache(64)
def _kept_weights(count: int) -> tuple[Array, int]:
    return _remainder_weights(count, None)


def _remainder_weights(count: int, stop: Stop | None) -> tuple[Array, int]:
    """For each prime, a number that is 1 modulo it and 0 modulo the others; and the primes' product."""
    primes = _primes()[:count].tolist()
    modulus = math.prod(polled(primes, stop, count))
    weights = []
    for prime in polled(primes, stop, count):
        others = modulus // prime
        weights.append(others * pow(others, -1, prime))
    return np.array(weights, object), modulus


@lean_kernel
def _eliminate_all(systems: Array, primes: Array, residues: Array, first: int, last: int) -> bool:
    """Eliminate the columns from `first` up to `last` in each system, and solve it if no column is left."""
    order = systems.shape[1]
    for at in range(len(primes)):
        minors = residues[at]
        minors[order] = _eliminate(systems[at], primes[at], minors[order], first, last)
        if minors[order] == 0:
            return False
        if last == order:
            _substitute_back(systems[at], primes[at], minors)
    return True


@inner_kernel
def _eliminate(system: Array, prime: int, det: int, first: int, last: int) -> int:
    """Gaussian elimination towards a unit upper triangle of residues. Return `det` times the pivots."""
    order = len(system)
    for i in range(first, last):
        source = i
        while source < order and system[source, i] % prime == 0:
            source += 1
        if source == order:
            return 0
        if source != i:
            # Adding a row, unlike swapping two, keeps the determinant's sign.
            for j in range(i, order + 1):
                system[i, j] += system[source, j] % prime
        pivot = system[i, i] % prime
        det = det * pivot % prime
        inverse = _inverse(pivot, prime)
        tail = system[i, i + 1 :]
        for j in range(len(tail)):
            tail[j] = tail[j] % prime * inverse % prime
        for below in range(i + 1, order):
            factor = system[below, i] % prime
            target = system[below, i + 1 :]
            for j in range(len(tail)):
                target[j] -= factor * tail[j]
    return det


@inner_kernel
def _substitute_back(system: Array, prime: int, minors: Array) -> None:
    """Fill `minors` with the solution times the determinant, which is its last entry."""
    order = len(system)
    for i in range(order - 1, -1, -1):
        total = system[i, order] * minors[order]
        for j in range(i + 1, order):
            total -= system[i, j] * minors[j]
        minors[i] = total % prime


@inner_kernel
def _inverse(residue: int, prime: int) -> int:
    """The extended Euclidean algorithm. Modulo the prime, each remainder is its factor times `residue`."""
    larger = prime
    larger_factor = 0
    smaller = residue
    smaller_factor = 1
    while smaller > 1:
        quotient = larger // smaller
        remainder = larger - quotient * smaller
        remainder_factor = larger_factor - quotient * smaller_factor
        larger = smaller
        larger_factor = smaller_factor
        smaller = remainder
        smaller_factor = remainder_factor
    return smaller_factor % prime
