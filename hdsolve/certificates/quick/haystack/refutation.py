"""Following a refutation: runs of steps go to the kernels, and symmetries are declared between them.

At the first step that is not confirmed, the reference takes over. It repeats none of the costly checks before that.
"""

from collections.abc import Iterator
from functools import partial

from hdsolve.certificates import checker
from hdsolve.certificates.quick.batches import Batch
from hdsolve.certificates.quick.haystack.blocks import coded_blocks
from hdsolve.certificates.quick.haystack.knowledge import new_grammar, new_knowledge
from hdsolve.certificates.quick.haystack.multipliers import refutation_target
from hdsolve.certificates.quick.haystack.orbits import SymmetryStack
from hdsolve.certificates.quick.haystack.rules import ThreadTurn, follow_steps
from hdsolve.certificates.quick.reader import BlockReader, UnconfirmedError
from hdsolve.certificates.quick.threads import CheckThreads

# A thread takes a few milliseconds over so many steps times rows.
_SLICE_WORK = 2**25


def follow(reader: BlockReader, proof: checker.RefutationState) -> Iterator[checker.Step]:
    """No step is left to the reference's rules."""
    follower = RefutationFollower(proof, reader.threads)
    grammar = new_grammar()
    while True:
        batch = reader.batch(grammar)
        if len(batch.kinds):
            follower.take(batch)
            continue
        step = reader.next()
        if step == ["qed"]:
            proof.complete = follower.is_complete
            return iter(())
        if step[0] not in checker.SYMMETRY_RULES or follower.is_complete:
            raise UnconfirmedError(confirmed_before=reader.line)
        follower.declare(step)


class RefutationFollower:
    """Between its calls, all threads know the same."""

    def __init__(self, proof: checker.RefutationState, threads: CheckThreads) -> None:
        self._threads = threads
        self._target = refutation_target(proof)
        self._blocks = coded_blocks(proof.game)
        self._symmetries = SymmetryStack(proof)
        self._known = [new_knowledge(proof, self._blocks) for _ in range(threads.count)]
        self._slice_steps = threads.count * _SLICE_WORK // proof.game.rows

    @property
    def is_complete(self) -> bool:
        return bool(self._known[0].counts[0]["is_complete"])

    def declare(self, step: checker.Step) -> None:
        self._symmetries.declare(step, int(self._known[0].counts[0]["symmetries"]))
        for known in self._known:
            known.counts["symmetries"] += 1

    def take(self, batch: Batch) -> None:
        for start in range(0, len(batch.kinds), self._slice_steps):
            stop = min(start + self._slice_steps, len(batch.kinds))
            # Every thread has made its checks up to the place that it returns.
            confirmed = min(self._threads.each(partial(self._follow_slice, batch, start, stop)))
            if confirmed < stop:
                raise UnconfirmedError(confirmed_before=batch.first_line + confirmed)

    def _follow_slice(self, batch: Batch, start: int, stop: int, thread: int) -> int:
        turn = ThreadTurn(thread=thread, threads=self._threads.count, start=start, stop=stop)
        known = self._known[thread]
        return follow_steps(self._blocks, self._target, known, self._symmetries.images, batch, turn)
