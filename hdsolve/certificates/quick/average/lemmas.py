"""The short cut for claims about the average on certain cells.

Kernels read and confirm `needs` and `spine`. The reference reads all other steps, and its lemmas then join those.
"""

from collections.abc import Iterator

from hdsolve.certificates import checker
from hdsolve.certificates.quick.average.books import StoredBook
from hdsolve.certificates.quick.average.layout import MOST_COST, case_data
from hdsolve.certificates.quick.average.pool import LemmaPool
from hdsolve.certificates.quick.average.store import StepLimits
from hdsolve.certificates.quick.batches import Grammar
from hdsolve.certificates.quick.matrices import byte_responses
from hdsolve.certificates.quick.reader import BlockReader, UnconfirmedError
from hdsolve.certificates.quick.symmetries import declare_product, image_matrices


def follow(reader: BlockReader, proof: checker.CostClaimState) -> Iterator[checker.Step]:
    game = proof.game
    responses = byte_responses(game)
    # Version 1 has other bounds under `identify`.
    if responses is None or (game.goal.stops_at_one_label and game.table.version == 1):
        raise UnconfirmedError
    pool = LemmaPool(proof.weights)
    yield from _read_lemmas(reader, proof, pool)
    pool.finish()
    if max(proof.rounded.infinity, *game.costs) >= MOST_COST:
        raise UnconfirmedError
    data = case_data(proof, responses, pool.order, *image_matrices(proof))
    proof.rounded = StoredBook(proof, pool, data, reader.threads)


def _read_lemmas(
    reader: BlockReader, proof: checker.CostClaimState, pool: LemmaPool
) -> Iterator[checker.Step]:
    grammar = Grammar({"needs": "nnll", "spine": "nnllnll"})
    has_spines = proof.game.goal.stops_at_one_label and proof.game.unit_cost
    spine_steps = checker.MOST_SPINE_STEPS if has_spines else 0
    while True:
        batch = reader.batch(grammar)
        if len(batch.kinds):
            pool.add_batch(batch, StepLimits(len(proof.symmetries), spine_steps))
            continue
        step = reader.next()
        if step == ["qed"]:
            return
        if step[0] == "scale" and pool.count:
            raise UnconfirmedError
        if step[0] == "product":
            declare_product(proof, step)
            continue
        yield step
        if proof.rounded.lemmas:
            pool.add_parsed(proof.rounded.lemmas.popitem()[1])
