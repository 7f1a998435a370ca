"""Taking the lemmas in batches. A lemma that the kernels do not confirm goes to the reference, by itself."""

from collections.abc import Iterator

import numpy as np

from hdsolve._jit.kernels import Array, record_type
from hdsolve.certificates import checker
from hdsolve.certificates.quick.batches import NULL, Batch, Grammar
from hdsolve.certificates.quick.depth.arrays import game_arrays, new_scratch
from hdsolve.certificates.quick.depth.costs import confirm_cost_lemmas
from hdsolve.certificates.quick.depth.queries import confirm_depth_lemmas
from hdsolve.certificates.quick.depth.stating import (
    DEPTH_STEPS,
    WORST_COST_STEPS,
    DepthStepParts,
    state_lemmas,
)
from hdsolve.certificates.quick.depth.store import DepthStore
from hdsolve.certificates.quick.reader import BlockReader
from hdsolve.certificates.quick.symmetries import declare_product

# The work on a step grows as its numbers times the queries. One call of a kernel gets about so much.
_SLICE_WORK = 2**22


class DepthFollower:
    def __init__(self, reader: BlockReader, proof: checker.DepthClaimState) -> None:
        self._reader = reader
        self._proof = proof
        self._has_costs = isinstance(proof, checker.WorstCostState)
        self._spellings = WORST_COST_STEPS if self._has_costs else DEPTH_STEPS
        self._game = game_arrays(proof)
        self._store = DepthStore(proof, self._game)
        self._scratches = [new_scratch(self._game) for _ in range(reader.threads.count)]

    def steps_left(self) -> Iterator[checker.Step]:
        """Read the claim through its `qed`, and yield what is left to the reference."""
        grammar = Grammar(self._spellings)
        while True:
            batch = self._reader.batch(grammar)
            if len(batch.kinds):
                yield from self._unconfirmed_steps(batch)
                continue
            step = self._reader.next()
            if step == ["qed"]:
                return
            if step[0] == "product":
                declare_product(self._proof, step)
            else:
                yield step

    def _unconfirmed_steps(self, batch: Batch) -> Iterator[checker.Step]:
        """They come in order, so the first fault is the one that the reference would meet.

        Each is checked at its own line, and against the lemmas before it. If it passes, it is stored once more.
        """
        store = self._store
        store.copy_new_symmetries()
        store.make_room(len(batch.kinds))
        first_number = store.count
        steps = np.zeros(len(batch.kinds), record_type(DepthStepParts))
        start = 0
        while start < len(steps):
            stop = self._state(batch, steps, first_number, start)
            confirmed = self._confirm(batch, steps, start, stop)
            left = (start + np.flatnonzero(~confirmed[start:stop])).tolist()
            if stop < len(steps):
                left.append(stop)
            for index in left:
                store.count = first_number + index
                self._reader.line = batch.first_line + index
                yield self._step_at(batch, index)
            start = stop + 1
        store.count = first_number + len(steps)
        self._reader.line = batch.first_line + len(steps) - 1

    def _slices(self, batch: Batch, start: int, stop: int) -> list[tuple[int, int]]:
        slice_items = max(1, _SLICE_WORK // self._game.queries)
        slice_numbers = batch.starts[start:stop] // slice_items
        cuts = (start + 1 + np.flatnonzero(np.diff(slice_numbers))).tolist()
        return list(zip([start, *cuts], [*cuts, stop], strict=True))

    def _state(self, batch: Batch, steps: Array, first_number: int, start: int) -> int:
        """Return the first step from `start` on that could not be stated, or the end of the batch."""
        for first, stop in self._slices(batch, start, len(steps)):
            end = state_lemmas(
                self._game, self._store.facts, batch, steps, self._has_costs, first_number, first, stop
            )
            if end < stop:
                return end
        return len(steps)

    def _confirm(self, batch: Batch, steps: Array, start: int, stop: int) -> Array:
        """For each step of the batch, whether it lies in this range and holds."""
        confirm = confirm_cost_lemmas if self._has_costs else confirm_depth_lemmas
        confirmed = np.zeros(len(steps), np.bool_)
        slices = self._slices(batch, start, stop)

        def confirm_slice(thread: int, number: int, _: int) -> None:
            part = slice(*slices[number])
            confirm(
                self._game,
                self._store.facts,
                self._scratches[thread],
                batch.items,
                steps[part],
                confirmed[part],
            )

        self._reader.threads.spread(len(slices), 1, confirm_slice)
        return confirmed

    def _step_at(self, batch: Batch, index: int) -> checker.Step:
        name, letters = list(self._spellings.items())[batch.kinds[index]]
        items = iter(batch.items[batch.starts[index] : batch.starts[index + 1]].tolist())
        step: checker.Step = [name]
        for letter in letters:
            item = next(items)
            if letter == "l":
                step.append([next(items) for _ in range(item)])
            else:
                step.append(None if item == NULL else item)
        return step
