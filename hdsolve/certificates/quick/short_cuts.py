"""Which short cut serves which kind of proof, and when it is worth loading.

A short cut is a module with the function `follow(reader, proof)`. That takes the place of `until_qed`: it reads the
claim through its `qed`, yields the steps that it leaves to the reference, and brings `proof` to the state that the
claim's conclusion needs. It raises UnconfirmedError to give up.
"""

import importlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from hdsolve.certificates import checker
from hdsolve.certificates.quick.reader import BlockReader

Follow = Callable[[BlockReader, Any], Iterator[checker.Step]]

# The reference gets through so much work before a kernel would have loaded.
_LEAST_NANOSECONDS = 4 * 10**8


class ShortCut(NamedTuple):
    """For the states of one class. `nanoseconds` estimates what a byte of the proof costs the reference."""

    state: type
    module: str
    nanoseconds: Callable[[checker.StatedGame], int]


SHORT_CUTS = (
    ShortCut(checker.RefutationState, "haystack.refutation", lambda game: 500 + 2 * game.rows),
    ShortCut(checker.CostClaimState, "average.lemmas", lambda game: 200 * game.table.queries),
    ShortCut(checker.ChanceProof, "uncertain.lemmas", lambda game: 200 * game.table.queries),
    ShortCut(checker.DepthClaimState, "depth.lemmas", lambda game: 20 * game.table.queries),
    ShortCut(checker.WorstCostState, "depth.lemmas", lambda game: 50 * game.table.queries),
    ShortCut(checker.CoverProof, "panels.search", lambda game: 300),
)


def short_cut_for(proof: Any, claim_bytes: int | None) -> Follow | None:
    """`claim_bytes` is None for a claim that is long in any case."""
    game = proof.game
    for short_cut in SHORT_CUTS:
        if not isinstance(proof, short_cut.state):
            continue
        if claim_bytes is None or claim_bytes * short_cut.nanoseconds(game) >= _LEAST_NANOSECONDS:
            follow: Follow = importlib.import_module(f"{__package__}.{short_cut.module}").follow
            return follow
    return None
