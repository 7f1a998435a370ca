"""The claim `hd`: multipliers.

Each multiplier λ names an assumed block, and the *load* ℓ(f) is the sum of the λ whose block leaves row f outside.
Every assumed block holds, so the loads of S add up to at most k·Σλ. For any scale M it follows that

    M·|S| ≤ k·Σλ + Σ over S of (M − ℓ(f)) ≤ k·Σλ + forced gain + free gain,

where the forced gain is Σ (M − ℓ(f)) over the rows forced in, and the free gain is Σ max(0, M − ℓ(f)) over the rows
that are forced neither way. This is weak duality. The multipliers refute k if the right side is too small for a
set of more than U·k rows.

When costs differ, k·Σλ gives way to the sum of each λ times its query's capacity, and S needs k rows.
"""

from functools import lru_cache
from typing import Any

from hdsolve.certificates.source.claims.hd.refutation import RefutationState
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.sets import members
from hdsolve.certificates.source.values import integer, integers


class StatedMultipliers:
    """A scale M and a list [query, λ, query, λ, …] from the file, on the blocks that are assumed just now."""

    def __init__(self, proof: RefutationState, scale: Any, listed: Any) -> None:
        numbers = integers(listed)
        well_formed(len(numbers) % 2 == 0, "multipliers come in pairs")
        self.scale = integer(scale)
        self.by_query: list[tuple[int, int]] = []  # A query, and its λ.
        self.terms: list[tuple[int, int]] = []  # The mask of a block, and its λ.
        for query, multiplier in zip(numbers[::2], numbers[1::2], strict=True):
            require(query in proof.assumed, "a multiplier names a query that is not assumed")
            self.terms.append((proof.assumed[query], multiplier))
            self.by_query.append((query, multiplier))


def forced_gain(proof: RefutationState, multipliers: StatedMultipliers) -> int:
    """Σ (M − ℓ(f)) over the rows forced in."""
    if not proof.forced_in:
        return 0
    gain = multipliers.scale * proof.forced_in.bit_count()
    for block, multiplier in multipliers.terms:
        outside = proof.forced_in & ~block
        gain -= multiplier * outside.bit_count()
    return gain


def free_rows_by_gain(proof: RefutationState, multipliers: StatedMultipliers) -> dict[int, int]:
    """For each gain M − ℓ(f), the mask of the free rows that have it. Rows that gain nothing may be left out.

    All start at M, and each multiplier lowers those outside its block.
    """
    free = proof.game.all_rows & ~(proof.forced_in | proof.forced_out)
    # Many multipliers leave nearly every row with a gain of its own, and masks then save nothing.
    if 2 * len(multipliers.terms) ** 2 > proof.game.rows:
        return _gains_row_by_row(proof.game.all_rows, free, multipliers)
    return _gains_mask_by_mask(free, multipliers)


def _gains_row_by_row(all_rows: int, free: int, multipliers: StatedMultipliers) -> dict[int, int]:
    gains = [multipliers.scale] * all_rows.bit_length()
    for block, multiplier in multipliers.terms:
        for row in _listed_rows(all_rows & ~block):
            gains[row] -= multiplier
    by_gain: dict[int, int] = {}
    for row, gain in enumerate(gains):
        if gain > 0 and free >> row & 1:
            by_gain[gain] = by_gain.get(gain, 0) | 1 << row
    return by_gain


@lru_cache(maxsize=1024)
def _listed_rows(mask: int) -> tuple[int, ...]:
    return tuple(members(mask))


def _gains_mask_by_mask(free: int, multipliers: StatedMultipliers) -> dict[int, int]:
    by_gain = {multipliers.scale: free}
    for block, multiplier in multipliers.terms:
        before = by_gain
        by_gain = {}
        for gain, rows in before.items():
            inside = rows & block
            if inside:
                by_gain[gain] = by_gain.get(gain, 0) | inside
            if gain > multiplier and inside != rows:
                lowered = gain - multiplier
                by_gain[lowered] = by_gain.get(lowered, 0) | (rows ^ inside)
    return by_gain


def allowed_gain(
    proof: RefutationState, scale: int, by_query: list[tuple[int, int]], most_k: int
) -> int | None:
    """The largest gain, forced and free together, that refutes every k left up to `most_k`.

    None means any gain: no such k is possible. Write U = p/q.

    For HD*, a gain of at most M·U − Σλ gives |S| ≤ U. Otherwise S has at least ⌊U·k⌋ + 1 rows, so a gain below
    M·(⌊U·k⌋ + 1) − k·Σλ refutes k. That limit is linear along steps of q, so its least value is among the first q
    and the last q values of the range. The two ends alone would not do.
    """
    ks = range(max(proof.least_k, proof.first_possible_k), min(most_k, proof.last_possible_k) + 1)
    if not proof.game.unit_cost:
        return _allowed_gain_by_size(proof, scale, by_query, ks) if ks else None
    total = sum(multiplier for _, multiplier in by_query)
    p = proof.upper_numerator
    q = proof.upper_denominator
    if proof.fractional:
        require(scale, "the scale is 0")
        return scale * p // q - total
    if not ks:
        return None
    deciding = [*ks[:q], *ks[-q:]]
    limit: int = min(scale * (p * k // q + 1) - k * total for k in deciding)
    return limit - 1


def _allowed_gain_by_size(
    proof: RefutationState, scale: int, by_query: list[tuple[int, int]], ks: range
) -> int:
    """A gain below M·k − D(k) refutes the size k, where D(k) is the sum of each λ times its query's capacity.

    Go down from the largest size. D never grows on the way, so a smaller size j can lower the limit only if
    M·j − D(k) is below it, and the sizes in between are skipped.
    """

    def weighted_capacity(k: int) -> int:
        return sum(multiplier * proof.capacity(query, k) for query, multiplier in by_query)

    if scale == 0:
        return -weighted_capacity(ks[-1]) - 1
    limit = scale * ks[0] - weighted_capacity(ks[0])
    k = ks[-1]
    while k > ks[0]:
        weighted = weighted_capacity(k)
        limit = min(limit, scale * k - weighted)
        k = (limit + weighted - 1) // scale
    return limit - 1
