"""A claim's symmetries as arrays. A game's proof declares hundreds of products, which NumPy multiplies."""

from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.certificates import checker


def declare_product(proof: checker.ClaimState, step: checker.Step) -> None:
    """As the reference's. It can read a view of an array like a list."""
    _, word = checker.array(step, 2)
    word = checker.integers(word, 2 * len(proof.symmetries))
    checker.well_formed(word, "a product is empty")
    rows = np.arange(proof.game.rows, dtype=np.int32)
    queries = np.arange(proof.game.table.queries, dtype=np.int32)
    for letter in word:
        number, inverted = divmod(letter, 2)
        factor = proof.symmetries[number] = _viewed(*proof.symmetries[number])
        rows = _permutation(factor.rows, inverted).take(rows)
        queries = _permutation(factor.queries, inverted).take(queries)
    proof.symmetries.append(_viewed(rows, queries))


def _viewed(rows: Any, queries: Any) -> checker.StatedSymmetry:
    return checker.StatedSymmetry(np.asarray(rows, np.int32).data, np.asarray(queries, np.int32).data)


def _permutation(images: Any, inverted: int) -> Array:
    forwards = np.asarray(images)
    if not inverted:
        return forwards
    backwards = np.empty_like(forwards)
    backwards[forwards] = np.arange(len(forwards))
    return backwards


def image_matrices(proof: checker.ClaimState) -> tuple[Array, Array]:
    """The images of the rows and of the queries, with a line for each symmetry."""
    rows = np.empty((len(proof.symmetries), proof.game.rows), np.int32)
    queries = np.empty((len(proof.symmetries), proof.game.table.queries), np.int32)
    for number, symmetry in enumerate(proof.symmetries):
        rows[number] = symmetry.rows
        queries[number] = symmetry.queries
    return rows, queries
