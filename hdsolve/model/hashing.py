"""Hashing in kernels."""

from hdsolve._jit.kernels import inner_kernel


@inner_kernel
def mix(value: int) -> int:
    """A hash of 64 bits, by two rounds of shift, xor and multiply, in the manner of SplitMix64."""
    value = (value ^ (value >> 31)) * 0x2545F4914F6CDD1D + 0x632BE59BD9B4E019
    return (value ^ (value >> 29)) * 0x369DEA0F31A53F85
