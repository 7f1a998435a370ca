"""Masks: sets of queries, 64 to a word."""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel

WORD_BITS = 64


def to_mask(is_member: Array) -> Array:
    """The mask of a Boolean array, or one for each of its lines."""
    queries = is_member.shape[-1]
    padded = np.zeros((*is_member.shape[:-1], queries + -queries % WORD_BITS), bool)
    padded[..., :queries] = is_member
    return np.packbits(padded, axis=-1, bitorder="little").view("<u8").astype(np.uint64)


def from_mask(mask: Array) -> Array:
    """The queries of a mask, ascending."""
    return np.flatnonzero(np.unpackbits(mask.astype("<u8").view(np.uint8), bitorder="little"))


@inner_kernel
def word_of(query: int) -> int:
    return query >> 6


@inner_kernel
def bit_of(query: int) -> np.uint64:
    return np.uint64(1) << np.uint64(query & (WORD_BITS - 1))
