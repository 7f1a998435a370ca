"""Whole subtrees of plain steps. All that one leaves behind is a ban on the query that its first step asks."""

from collections.abc import Generator
from functools import cache

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.certificates import checker
from hdsolve.certificates.quick.batches import Batch, Grammar
from hdsolve.certificates.quick.panels.rules import ASK, LAST, PairMasks, SubtreeWalk, confirm_children
from hdsolve.certificates.quick.reader import BlockReader, UnconfirmedError

_GRAMMAR = {"ask": "n", "last": "l", "drop": "l"}
_NAMES = list(_GRAMMAR)
# The kernel asks only while its slack is not negative, so that stays within this of 0.
_MOST_COST = 2**62


class SubtreeChecker:
    def __init__(self, reader: BlockReader, proof: checker.CoverProof) -> None:
        if max(proof.target, *proof.costs) > _MOST_COST:
            raise UnconfirmedError(confirmed_before=reader.line)
        self._reader = reader
        self._proof = proof
        self._grammar = Grammar(_GRAMMAR)
        self._costs = np.array(proof.costs, np.int64)
        self._packed_pair = cache(self._pack_pair)
        self._allowed = _as_words([], 0)
        self._listed = 0
        self._settled_by = _as_words([], 0)

    def take_batch(self) -> Generator[checker.Step, None, int]:
        """Yield the steps of the next batch that lie in no confirmed subtree. Return how many steps it has."""
        reader = self._reader
        batch = reader.batch(self._grammar)
        count = len(batch.kinds)
        if not count:
            return 0
        # How far below the present node each step leaves the proof.
        depths = np.cumsum((batch.kinds == ASK).astype(np.int64) - (batch.kinds == LAST))
        if depths[:-1].min(initial=0) <= -len(self._proof.path):
            raise UnconfirmedError(confirmed_before=batch.first_line)  # Steps follow the root's refutation.
        least_ahead = np.minimum.accumulate(depths[::-1])[::-1]
        opens_subtree = (batch.kinds == ASK) & (least_ahead < depths)
        masks = self._pair_masks(batch)
        # Each level asks another query.
        levels = 1 + min(len(self._costs), depths.max(initial=0) - depths.min(initial=0))
        self._allowed = np.empty((levels, _words(len(self._costs))), np.uint64)

        place = 0
        while place < count:
            stop = self._take_children(batch, masks, opens_subtree, place) if opens_subtree[place] else place
            if stop == place:
                reader.line = batch.first_line + place
                yield _as_step(batch, place)
                stop += 1
            place = stop
        reader.line = batch.first_line + count - 1
        return count

    def _take_children(self, batch: Batch, masks: PairMasks, opens_subtree: Array, start: int) -> int:
        """Ban the children of the deepest open node that the kernel refutes from here on. Return the next place."""
        proof = self._proof
        node = proof.path[-1]
        if proof.slack < 0:
            return start
        queries = len(proof.costs)
        allowed, asked_mask = _as_words([node.allowed, node.asked_mask], queries)
        walk = SubtreeWalk(
            slack=proof.slack,
            known_asked=len(node.asked),
            # The kernel bans no images, so it comes back after each child that has some.
            most_children=1 if node.images else queries,
            asked=np.empty(queries, np.int64),
            asked_mask=asked_mask,
            allowed=self._allowed,
            children=np.empty(queries, np.int64),
        )
        walk.asked[: len(node.asked)] = node.asked
        walk.allowed[0] = allowed
        stop, children = confirm_children(masks, walk, batch, opens_subtree, start)
        images = [symmetry.queries for symmetry in node.images]
        proof.ban(checker.orbit_of(walk.children[:children].tolist(), images))
        return stop

    def _pair_masks(self, batch: Batch) -> PairMasks:
        """The masks are the reference's. If it refuses a pair, it is left to find that step."""
        proof = self._proof
        rows = proof.game.rows
        lengths = np.where(batch.kinds == LAST, np.diff(batch.starts) - 1, 0)
        is_row = np.repeat(batch.kinds == LAST, np.diff(batch.starts))
        is_row[batch.starts[:-1]] = False
        listed = batch.items[is_row]
        if (lengths % 2).any() or listed.max(initial=0) >= rows:
            raise UnconfirmedError(confirmed_before=batch.first_line)
        # A table's rows are named in one line of the file, so they are far fewer than 2^31.
        pairs, numbers = np.unique(listed[::2] * rows + listed[1::2], return_inverse=True)
        try:
            packed = bytearray().join(map(self._packed_pair, pairs.tolist()))
        except checker.CertificateError:
            raise UnconfirmedError(confirmed_before=batch.first_line) from None
        if isinstance(proof, checker.RelaxedCoverProof) and len(proof.listed) != self._listed:
            self._listed = len(proof.listed)
            self._settled_by = _as_words(proof.settled_by, self._listed)
        return PairMasks(
            costs=self._costs,
            cheapest=proof.cheapest,
            first_pair=np.append(0, np.cumsum(lengths // 2)),
            numbers=numbers.astype(np.int64),
            settling=np.frombuffer(packed, np.uint64).reshape(-1, _words(len(proof.costs))),
            settled_by=self._settled_by,
        )

    def _pack_pair(self, pair: int) -> bytes:
        """A pair that is listed stays so, and so the answer may be kept."""
        masks = self._proof.pair_masks(list(divmod(pair, self._proof.game.rows)))
        return _as_words(masks, len(self._proof.costs)).tobytes()


def _words(bits: int) -> int:
    return bits // 64 + 1


def _as_words(masks: list[int], bits: int) -> Array:
    """A line for each mask, with its lowest word first."""
    packed = b"".join(mask.to_bytes(8 * _words(bits), "little") for mask in masks)
    return np.frombuffer(packed, "<u8").astype(np.uint64).reshape(-1, _words(bits))


def _as_step(batch: Batch, place: int) -> checker.Step:
    kind = batch.kinds[place]
    first, *listed = batch.items[batch.starts[place] : batch.starts[place + 1]].tolist()
    return [_NAMES[kind], first if kind == ASK else listed]
