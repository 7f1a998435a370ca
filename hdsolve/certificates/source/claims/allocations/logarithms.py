"""The claim `kl`: logarithms of whole numbers, in whole numbers."""

from functools import lru_cache

# `scaled_logarithm` is off by less than this.
LOGARITHM_ERROR = 2


def scaled_logarithm(number: int, bits: int) -> int:
    """2^bits times the natural logarithm of a whole number from 1.

    With 2^k ≤ number < 2^(k + 1), that logarithm is k·ln 2 + ln(number / 2^k). The spare bits hold the error of
    k + 1 series.
    """
    k = number.bit_length() - 1
    spare = (k + 1).bit_length() + bits.bit_length() + 8
    fine = bits + spare
    return (k * _log_ratio(2, 1, fine) + _log_ratio(number, 1 << k, fine)) >> spare


@lru_cache(64)
def _log_ratio(larger: int, smaller: int, bits: int) -> int:
    """2^bits·ln(larger / smaller) for a ratio from 1 to 2, too small by less than 2·bits + 10.

    It is 2·(z + z³/3 + z⁵/5 + …) for z = (larger − smaller) / (larger + smaller), which is at most 1/3. Each power
    is too small by less than 9/8, so each term by less than 3. There are at most bits/3 + 1 terms, and those
    that are left out add up to less than 2.
    """
    difference = larger - smaller
    total = larger + smaller
    power = (difference << bits) // total
    odd = 1
    series = 0
    while power:
        series += power // odd
        power = power * difference**2 // total**2
        odd += 2
    return 2 * series
