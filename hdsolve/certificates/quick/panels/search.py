"""Following a proof about panels. The reference keeps the open nodes, and a kernel checks whole subtrees below them.

On dense tables nearly all steps are `ask`, `last` and `drop`, and those are what the kernel knows. On sparse tables
multipliers come every few steps, so the kernel is not even loaded until a long run has gone by without them.
"""

from collections.abc import Iterator

from hdsolve.certificates import checker
from hdsolve.certificates.quick.reader import BlockReader

_PLAIN_STEPS = ("ask", "last", "drop")
# The reference gets through so many plain steps in the time that it takes to prepare a batch.
_LONG_RUN = 32
_MOST_CREDIT = 16 * _LONG_RUN


def follow(reader: BlockReader, proof: checker.CoverProof) -> Iterator[checker.Step]:
    """The caller stops asking for steps once the root is refuted, and reads `qed` itself."""
    subtrees = None
    # Plain steps earn credit, and each other step, which would end a batch, spends a long run's worth.
    credit = 0
    for step in iter(reader.next, ["qed"]):
        yield step
        credit += 1 if step[0] in _PLAIN_STEPS else -_LONG_RUN
        credit = min(max(credit, 0), _MOST_CREDIT)
        if credit < _LONG_RUN:
            continue
        if subtrees is None:
            from hdsolve.certificates.quick.panels.subtrees import SubtreeChecker

            subtrees = SubtreeChecker(reader, proof)
        while taken := (yield from subtrees.take_batch()):
            credit += taken
