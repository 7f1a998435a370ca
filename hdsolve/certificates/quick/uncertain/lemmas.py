"""Following a claim on uncertain cells: kernels take the whole-numbered lemmas, and the reference takes the rest.

Lemmas are checked after the last step, and each may rest on any other. So the kernels may use a lemma that they
could not confirm: it goes to the reference, and if it is wrong, so is the claim.
"""

from collections.abc import Iterator

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.certificates import checker
from hdsolve.certificates.quick.batches import Grammar
from hdsolve.certificates.quick.reader import BlockReader, UnconfirmedError
from hdsolve.certificates.quick.threads import CheckThreads
from hdsolve.certificates.quick.uncertain.cases import confirm_lemmas
from hdsolve.certificates.quick.uncertain.layout import chance_arrays, chance_scratch
from hdsolve.certificates.quick.uncertain.store import SpendsStore

# A slice of lemmas has about so many pairs of a row and a response, which take a few milliseconds.
_PAIRS_PER_SLICE = 2**19


def follow(reader: BlockReader, proof: checker.ChanceProof) -> Iterator[checker.Step]:
    grammar = Grammar({"spends": "noll"})
    store = SpendsStore(proof.game.rows, proof.game.table.queries)
    while True:
        batch = reader.batch(grammar)
        if len(batch.kinds):
            store.add(batch.starts, batch.items)
            continue
        step = reader.next()
        if step == ["qed"]:
            break
        yield step
    store.take_whole_lemmas(proof.lemmas)
    store.build_index()
    is_confirmed = _confirm(store, proof, reader.threads)
    _hand_back(store, np.flatnonzero(~is_confirmed), proof)


def _confirm(store: SpendsStore, proof: checker.ChanceProof, threads: CheckThreads) -> Array:
    """For each lemma, whether it follows or has given way to another on its state."""
    arrays = chance_arrays(proof)
    scratches = [chance_scratch(arrays) for _ in range(threads.count)]
    index = store.index
    is_confirmed = np.zeros(len(store.starts), np.bool_)

    def confirm_slice(thread: int, start: int, stop: int) -> None:
        lemmas = slice(*np.searchsorted(store.starts, [start, stop]))
        confirm_lemmas(arrays, index, scratches[thread], store.starts[lemmas], is_confirmed[lemmas])

    guesses = proof.game.queries - proof.game.table.queries
    responses = arrays.allows.shape[1] + guesses
    threads.spread(len(index.items), 1 + _PAIRS_PER_SLICE // responses, confirm_slice)
    return is_confirmed


def _hand_back(store: SpendsStore, unconfirmed: Array, proof: checker.ChanceProof) -> None:
    """Leave the reference the lemmas that it must still check. Of several for one state, only the largest counts."""
    proof.bound_by_short_cut = store.bound
    proof.lemmas = {state: value for state, value in proof.lemmas.items() if value >= store.bound(state)}
    for number in unconfirmed.tolist():
        state, value = store.lemma(number)
        rival = proof.lemmas.get(state, 0)
        if value == rival:
            # The rival is spelled as a rational, and is checked under other weights. The earlier in the file counts.
            raise UnconfirmedError
        if value > rival:
            proof.lemmas[state] = value
