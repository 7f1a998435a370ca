"""The claim `hd`: the steps of a refutation."""

from collections.abc import Callable

from hdsolve.certificates.source.claims.hd.multipliers import (
    StatedMultipliers,
    allowed_gain,
    forced_gain,
    free_rows_by_gain,
)
from hdsolve.certificates.source.claims.hd.refutation import RefutationState
from hdsolve.certificates.source.errors import require
from hdsolve.certificates.source.steps import Step
from hdsolve.certificates.source.symmetries import SYMMETRY_RULES, StatedSymmetry
from hdsolve.certificates.source.values import array, integer, integers


def hd_assume(proof: RefutationState, step: Step) -> None:
    """["assume", query, block]: suppose that the block holds. Once that is refuted, it does not."""
    _, query, block = array(step, 3)
    rows = proof.block_mask(query, block)
    require(query not in proof.assumed, "a query is assumed twice")

    def add_negation() -> None:
        proof.ban(query, block)

    proof.open_scope(add_negation)
    proof.assumed[query] = rows


def hd_upto(proof: RefutationState, step: Step) -> None:
    """["upto", limit]: suppose that k is at most the limit. Once that is refuted, k is larger."""
    _, limit = array(step, 2)
    require(proof.least_k <= integer(limit) < proof.most_k, "the range of k is not split inside it")

    def add_negation() -> None:
        proof.least_k = limit + 1

    proof.open_scope(add_negation)
    proof.most_k = limit


def hd_with(proof: RefutationState, step: Step) -> None:
    """["with", row]: suppose that a free row is in S. Once that is refuted, it is out.

    For HD* a row can be in S in part, so these two cases would not be all.
    """
    _, row = array(step, 2)
    bit = 1 << integer(row, proof.game.rows)
    forced = bit & (proof.forced_in | proof.forced_out)
    require(not proof.fractional and not forced, "the row is not free")

    def add_negation() -> None:
        proof.forced_out |= bit

    proof.open_scope(add_negation)
    proof.forced_in |= bit


def hd_cases(proof: RefutationState, step: Step) -> None:
    """["cases", query]: every block of the query is banned. In a solution one holds, so the scope is refuted."""
    _, query = array(step, 2)
    blocks = proof.game.blocks(integer(query, proof.game.table.queries))
    for block in range(len(blocks)):
        require((query, block) in proof.banned, "a block of the query is not refuted")
    proof.refute_scope()


def hd_bound(proof: RefutationState, step: Step) -> None:
    """["bound", limit, M, multipliers]: the multipliers refute every k that is left up to the limit.

    So k is larger. If the range has no larger k, the scope is refuted.
    """
    _, limit, scale, listed = array(step, 4)
    require(integer(limit) >= proof.least_k, "the bound refutes no k")
    if proof.steps.next_part_is_mine():
        _require_refuted_range(proof, StatedMultipliers(proof, scale, listed), min(limit, proof.most_k))
    proof.least_k = limit + 1
    if limit >= proof.most_k:
        proof.refute_scope()


def _require_refuted_range(proof: RefutationState, multipliers: StatedMultipliers, most_k: int) -> None:
    allowed = allowed_gain(proof, multipliers.scale, multipliers.by_query, most_k)
    if allowed is None:
        return
    total_gain = forced_gain(proof, multipliers)
    for gain, rows in free_rows_by_gain(proof, multipliers).items():
        total_gain += gain * rows.bit_count()
    require(total_gain <= allowed, "the multipliers do not refute the node")


def hd_drop(proof: RefutationState, step: Step) -> None:
    """["drop", query, blocks, μ, M, multipliers]: none of these blocks holds.

    For each block it stands for `assume`, and then a `bound` on the whole range that gives the block the
    multiplier μ beside the others.
    """
    _, query, blocks, extra, scale, listed = array(step, 6)
    masks = proof.game.blocks(integer(query, proof.game.table.queries))
    if proof.steps.next_part_is_mine():
        extra = integer(extra)
        multipliers = StatedMultipliers(proof, scale, listed)
        allowed = allowed_gain(
            proof, multipliers.scale, [*multipliers.by_query, (query, extra)], proof.most_k
        )
        if allowed is not None:
            dropped = [masks[block] for block in integers(blocks, len(masks))]
            _require_refuted_blocks(proof, multipliers, extra, dropped, allowed)
    for block in integers(blocks, len(masks)):
        proof.ban(query, block)


def _require_refuted_blocks(
    proof: RefutationState, multipliers: StatedMultipliers, extra: int, blocks: list[int], allowed: int
) -> None:
    """The blocks share one sum: charge μ to every row, and then refund the rows inside each block in turn.

    A forced row pays all of μ. A free row's gain stops at 0, so it pays μ or its gain, whichever is less.
    """
    charged_gain = forced_gain(proof, multipliers) - extra * proof.forced_in.bit_count()
    rows_by_charge = {extra: proof.forced_in}
    for gain, rows in free_rows_by_gain(proof, multipliers).items():
        charge = min(gain, extra)
        charged_gain += (gain - charge) * rows.bit_count()
        rows_by_charge[charge] = rows_by_charge.get(charge, 0) | rows
    for block in blocks:
        refund = sum(charge * (rows & block).bit_count() for charge, rows in rows_by_charge.items())
        require(charged_gain + refund <= allowed, "the multipliers do not refute a block")


def hd_orbit(proof: RefutationState, step: Step) -> None:
    """["orbit", query, block, symmetries]: the images of a banned block are banned too.

    All that is known follows from the assumed blocks, the rows forced in and the largest k. Symmetries that keep
    those map solutions to solutions. If an image held in some solution, the block would hold in its preimage.
    """
    _, query, block, numbers = array(step, 4)
    proof.block_mask(query, block)  # The block must exist.
    require((query, block) in proof.banned, "the orbit starts from a block that is not refuted")
    require(not proof.forced_in, "an orbit is taken while a row is forced in")
    symmetries = proof.cited_symmetries(numbers)
    for symmetry in symmetries:
        for assumed_query, rows in proof.assumed.items():
            image = _image_of_block(proof, symmetry, assumed_query, rows)
            require(proof.block_mask(*image) == rows, "a symmetry moves an assumed block")

    waiting = [(query, block)]
    reached = set(waiting)
    while waiting:
        query, block = waiting.pop()
        proof.ban(query, block)
        rows = proof.game.blocks(query)[block]
        images = {_image_of_block(proof, symmetry, query, rows) for symmetry in symmetries} - reached
        reached |= images
        waiting += images


def _image_of_block(
    proof: RefutationState, symmetry: StatedSymmetry, query: int, rows: int
) -> tuple[int, int]:
    """The query and the number of a block's image. Symmetries carry blocks to blocks, so one of its rows tells."""
    image_query = symmetry.queries[query]
    if not rows:
        return image_query, 0  # An empty block is its query's only one.
    image_row = symmetry.rows[rows.bit_length() - 1]
    blocks = enumerate(proof.game.blocks(image_query))
    return image_query, next(number for number, block in blocks if block >> image_row & 1)


HD_RULES: dict[str, Callable[[RefutationState, Step], None]] = {
    "assume": hd_assume,
    "upto": hd_upto,
    "with": hd_with,
    "cases": hd_cases,
    "bound": hd_bound,
    "drop": hd_drop,
    "orbit": hd_orbit,
    **SYMMETRY_RULES,
}
