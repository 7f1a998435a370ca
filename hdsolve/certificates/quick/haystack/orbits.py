"""Symmetries, and the orbits of blocks under them.

The reference checks each `symmetry`, and passes none unless blocks are disjoint. So wherever a kernel meets one, a
block has one code, or else is empty and its query's only block.
"""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.certificates import checker
from hdsolve.certificates.quick.haystack.blocks import CodedBlocks, is_inside
from hdsolve.certificates.quick.haystack.knowledge import ASSUME, Knowledge, KnownCounts, OpenScope, ban
from hdsolve.certificates.quick.symmetries import declare_product


class SymmetryStack:
    """Each line of `images` is one permutation of the rows and then the queries, with query x as `rows + x`."""

    def __init__(self, proof: checker.RefutationState) -> None:
        self._proof = proof
        self.images = np.zeros((1, proof.game.rows + proof.game.table.queries), np.int32)

    def declare(self, step: checker.Step, count: int) -> None:
        """Put a `symmetry` or a `product` after the first `count`. A faulty one raises as in the reference."""
        proof = self._proof
        del proof.symmetries[count:]
        if step[0] == "symmetry":
            checker.declare_symmetry(proof, step)
        else:
            declare_product(proof, step)
        if count == len(self.images):
            self.images = np.concatenate([self.images, self.images])
        rows, queries = proof.symmetries[count]
        self.images[count] = np.append(rows, np.add(queries, len(rows)))


@inner_kernel
def keeps_assumed_blocks(blocks: CodedBlocks, known: Knowledge, images: Array, symmetry: int) -> bool:
    """A permutation that maps a set into itself maps it onto itself."""
    counts: KnownCounts = known.counts[0]
    for depth in range(counts.scopes):
        scope: OpenScope = known.scopes[depth]
        if scope.kind != ASSUME:
            continue
        block = scope.subject
        for row in range(blocks.rows):
            if is_inside(blocks, block, row) and not is_inside(blocks, block, int64(images[symmetry, row])):
                return False
    return True


@inner_kernel
def ban_orbit(
    blocks: CodedBlocks, known: Knowledge, images: Array, block: int, items: Array, start: int, stop: int
) -> None:
    """Ban all the images of a block under the symmetries `items[start:stop]`."""
    known.reached[0] = block
    known.is_reached[block] = True
    size = 1
    done = 0
    while done < size:
        for at in range(start, stop):
            image = _image_of_block(blocks, images, items[at], known.reached[done])
            if not known.is_reached[image]:
                known.is_reached[image] = True
                known.reached[size] = image
                size += 1
        done += 1
    for place in range(size):
        known.is_reached[known.reached[place]] = False
        ban(known, known.reached[place])


@inner_kernel
def _image_of_block(blocks: CodedBlocks, images: Array, symmetry: int, block: int) -> int:
    """Symmetries carry blocks to blocks, so one row tells, and the image is the last block if it is no other."""
    query = images[symmetry, blocks.rows + blocks.query_of[block]] - blocks.rows
    last = int64(blocks.first_block[query + 1] - 1)
    for image in range(blocks.first_block[query], last):
        row = blocks.member_rows[blocks.first_member[block]]
        if is_inside(blocks, image, int64(images[symmetry, row])):
            return image
    return last
