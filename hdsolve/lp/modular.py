"""A square integer system, solved exactly by elimination modulo many primes and Chinese remaindering.

By Cramer's rule the determinant times the solution is a vector of minors, and Hadamard's inequality says how
many primes pin those down. No number in the elimination outgrows a machine word.
"""

import math
from functools import cache, lru_cache

import numpy as np

from hdsolve._jit.kernels import inner_kernel, lean_kernel
from hdsolve.lp.program import Array, Stop, poll

# A product of two residues is below 2**52, so an entry takes 2047 of them before it must be reduced.
_PRIME_BITS = 26
MAX_ORDER = 2000
_SIEVE = 2**17
_WORK_PER_SLICE = 20_000_000


def solve_square(matrix: Array, right: Array, stop: Stop | None) -> tuple[int, Array] | None:
    """|det| and |det|·matrix⁻¹·right. None if a prime divides the determinant, or the system is too large."""
    order = len(right)
    count = math.ceil(_minor_bits(matrix, right) / (_PRIME_BITS - 0.01))
    if order > MAX_ORDER or count > len(_primes()):
        return None
    residues = np.empty((count, order + 1), np.int64)
    step = _WORK_PER_SLICE // (order**2 * (order + (count if matrix.dtype == object else 0)) + 1) + 1
    for first in range(0, count, step):
        poll(stop)
        primes = _primes()[first : min(first + step, count)]
        systems = np.empty((len(primes), order, order + 1), np.int64)
        systems[:, :, :order] = matrix % primes[:, None, None] if matrix.dtype == object else matrix
        systems[:, :, order] = right % primes[:, None]
        if not _solve_all(systems, primes, residues[first : first + step]):
            return None
    weights, modulus = _remainder_weights(count)
    minors = (weights @ residues + modulus // 2) % modulus - modulus // 2
    return abs(minors[-1]), minors[:-1] if minors[-1] > 0 else -minors[:-1]


def _minor_bits(matrix: Array, right: Array) -> float:
    """More than the bits, sign included, of the determinant with or without `right` in a column's place."""
    wide = matrix if matrix.dtype == object else matrix.astype(float)
    squares = [*(wide * wide).sum(axis=0).tolist(), right @ right]
    return sum(math.log2(square + 1) for square in squares) / 2 + 3


@cache
def _primes() -> Array:
    """The primes just below 2**_PRIME_BITS."""
    low, is_prime = 2**_PRIME_BITS - _SIEVE, np.ones(_SIEVE, bool)
    for divisor in (2, *range(3, 2 ** (_PRIME_BITS // 2), 2)):
        is_prime[-low % divisor :: divisor] = False
    primes: Array = low + np.flatnonzero(is_prime)
    return primes


@lru_cache(64)
def _remainder_weights(count: int) -> tuple[Array, int]:
    primes = _primes()[:count].tolist()
    modulus = math.prod(primes)
    return np.array([modulus // p * pow(modulus // p, -1, p) for p in primes], object), modulus


@lean_kernel
def _solve_all(systems: Array, primes: Array, residues: Array) -> bool:
    for at in range(len(primes)):
        system, prime, answer = systems[at], primes[at], residues[at]
        order = len(system)
        det = _eliminate(system, prime)
        if det == 0:
            return False
        for i in range(order - 1, -1, -1):
            total = system[i, order] * det
            for j in range(i + 1, order):
                total -= system[i, j] * answer[j]
            answer[i] = total % prime
        answer[order] = det
    return True


@inner_kernel
def _eliminate(system: Array, prime: int) -> int:
    """Leave a unit upper triangle of residues, and return the determinant."""
    order, det = len(system), 1
    for i in range(order):
        source = i
        while source < order and system[source, i] % prime == 0:
            source += 1
        if source == order:
            return 0
        if source != i:
            for j in range(i, order + 1):
                system[i, j] += system[source, j] % prime
        pivot = system[i, i] % prime
        det = det * pivot % prime
        inverse, tail = _inverse(pivot, prime), system[i, i + 1 :]
        for j in range(len(tail)):
            tail[j] = tail[j] % prime * inverse % prime
        for below in range(i + 1, order):
            factor, target = system[below, i] % prime, system[below, i + 1 :]
            for j in range(len(tail)):
                target[j] -= factor * tail[j]
    return det


@inner_kernel
def _inverse(residue: int, prime: int) -> int:
    """The extended Euclidean algorithm."""
    larger, smaller, before, inverse = prime, residue, 0, 1
    while smaller > 1:
        quotient = larger // smaller
        larger, smaller = smaller, larger - quotient * smaller
        before, inverse = inverse, before - quotient * inverse
    return inverse % prime
