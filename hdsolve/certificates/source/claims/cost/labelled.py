"""The claims `average` and `randomized`: the cases of a lemma under `identify` with equal costs. Sets are masks here.

The rules are those of the general cases. Masks split faster than lists, and the quick bounds of a block go first.
"""

from collections.abc import Callable

from hdsolve.certificates.source.claims.cost.counting import ideal_tree
from hdsolve.certificates.source.claims.cost.lemmas import CostLemma, LemmaBook
from hdsolve.certificates.source.claims.cost.spine import SpineBounds
from hdsolve.certificates.source.sets import mask_of, members

# With more labels, Huffman's bound settles more blocks than the lookahead.
FEW_LABELS = 4


def queries_ruled_out(book: LemmaBook, lemma: CostLemma, spine: SpineBounds | None) -> list[int]:
    """The queries that leave S whole, or whose price is at least v."""
    masks = book.masks
    whole = mask_of(lemma.rows)
    splits = [tuple(filter(None, map(whole.__and__, blocks))) for blocks in masks.blocks_by_query]
    ideal = ideal_tree(book.game.goal, (max(map(len, splits)), 1), len(lemma.rows))
    depth = lemma.depth - 1
    uncapped = book.uncapped_value

    bounds: list[Callable[[int], int]] = []
    if spine is not None:
        bounds.append(lambda block: spine.of_block(members(block)))
    if book.looks_ahead and masks.label_count <= FEW_LABELS:
        bounds.append(masks.lookahead)
    bounds.append(lambda block: book.bound(members(block), depth, ideal))

    needed = lemma.value - masks.weight(whole)

    def is_ruled_out(split: tuple[int, ...]) -> bool:
        # A block that is not done pays for one query at least.
        known = {block: uncapped(block) or masks.weight(block) for block in split if not masks.is_done(block)}
        for bound in bounds:
            for block in known:
                if sum(known.values()) >= needed:
                    return True
                known[block] = max(known[block], bound(block))
        return sum(known.values()) >= needed

    settled = book.ruled_out_by_short_cut(lemma)
    left = {split for query, split in enumerate(splits) if query not in settled}
    cheap = {split for split in left if len(split) > 1 and not is_ruled_out(split)}
    return [query for query, split in enumerate(splits) if split not in cheap]
