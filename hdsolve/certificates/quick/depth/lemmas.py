"""The way in. It loads no kernel for a proof that has only an adversary's lemmas."""

from collections.abc import Iterator

from hdsolve.certificates import checker
from hdsolve.certificates.quick.reader import BlockReader


def follow(reader: BlockReader, proof: checker.DepthClaimState) -> Iterator[checker.Step]:
    while reader.next_name() in ("haystack", "specifying"):
        yield reader.next()
    if reader.next_name() == "qed":
        yield from iter(reader.next, ["qed"])
        return
    from hdsolve.certificates.quick.depth.following import DepthFollower

    yield from DepthFollower(reader, proof).steps_left()
