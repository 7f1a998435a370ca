"""What the lemmas of a batch say. Each is taken apart, its numbers are checked for range, and its set is stored."""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.certificates.quick.batches import NULL, Batch
from hdsolve.certificates.quick.depth.arrays import DepthGameArrays
from hdsolve.certificates.quick.depth.sets import alike_in_pair, alike_in_rows
from hdsolve.certificates.quick.depth.store import DepthFacts, DepthLemmaHead

# The kind of a step is its place in the grammar of its family.
COUNT, CASES, COVER = range(3)
DEPTH_STEPS = {"count": "nl", "cases": "nlll"}
WORST_COST_STEPS = {"cost_count": "nol", "cost_cases": "nolll", "cost_cover": "nl"}


class DepthStepParts:
    """Where a step's lists lie among the items of its batch. A list that it lacks is empty."""

    kind: int
    number: int  # Of its lemma.
    cited_start: int
    cited_stop: int
    rows_start: int
    rows_stop: int
    symmetries_start: int
    symmetries_stop: int


@lean_kernel
def state_lemmas(
    game: DepthGameArrays,
    facts: DepthFacts,
    batch: Batch,
    steps: Array,
    has_depths: bool,
    first_number: int,
    start: int,
    stop: int,
) -> int:
    """Store the lemmas of the batch's steps from `start` on, and fill in `steps` for them.

    Return `stop`, or the first step that has an empty set or a number out of range. The other kernels see only the
    steps before that, and so may use their rows, lemmas and symmetries as indices.
    """
    items = batch.items
    for index in range(start, stop):
        step: DepthStepParts = steps[index]
        step.kind = batch.kinds[index]
        step.number = first_number + index
        lemma: DepthLemmaHead = facts.lemmas[step.number]
        _take_apart(items, batch.starts[index], has_depths, step, lemma)
        cited = items[step.cited_start : step.cited_stop]
        rows = items[step.rows_start : step.rows_stop]
        symmetries = items[step.symmetries_start : step.symmetries_stop]
        if not (_all_below(cited, step.number) and _all_below(symmetries, facts.symmetries)):
            return index
        if len(rows) + len(cited) == 0 or not _all_below(rows, game.rows):
            return index
        for row in rows:
            if row == game.guessed:
                return index
        lemma.anchor = rows[0] if len(rows) else facts.lemmas[cited[0]].anchor
        _store_set(game, facts, step.number, rows, cited)
    return stop


@inner_kernel
def _take_apart(items: Array, at: int, has_depths: bool, step: DepthStepParts, lemma: DepthLemmaHead) -> None:
    lemma.need = items[at]
    at += 1
    lemma.depth = NULL
    if has_depths and step.kind != COVER:
        lemma.depth = items[at]
        at += 1
    step.cited_start = 0
    step.cited_stop = 0
    step.symmetries_start = 0
    step.symmetries_stop = 0
    if step.kind == CASES:
        step.cited_start = at + 1
        step.cited_stop = at + 1 + items[at]
        at = step.cited_stop
    step.rows_start = at + 1
    step.rows_stop = at + 1 + items[at]
    if step.kind == CASES:
        step.symmetries_start = step.rows_stop + 1
        step.symmetries_stop = step.rows_stop + 1 + items[step.rows_stop]


@inner_kernel
def _all_below(numbers: Array, stop: int) -> bool:
    """The lists of a batch hold no negative number."""
    largest = int64(-1)
    for number in numbers:
        largest = max(largest, number)
    return largest < stop


@inner_kernel
def _store_set(game: DepthGameArrays, facts: DepthFacts, number: int, rows: Array, cited: Array) -> None:
    """The union of the rows and the cited lemmas' sets. Most of its words are 0 after a few of those."""
    anchor = facts.lemmas[number].anchor
    for word in range(len(game.all_queries)):
        alike = alike_in_rows(game, rows, word)
        for other in cited:
            if not alike:
                break
            alike &= facts.alike[other, word] & alike_in_pair(game, anchor, facts.lemmas[other].anchor, word)
        facts.alike[number, word] = alike
        for response in range(game.allowed.shape[1]):
            allowed: np.uint64 = game.allowed[anchor, response, word]
            for row in rows:
                allowed &= game.allowed[row, response, word]
            for other in cited:
                allowed &= facts.allowed[other, response, word]
            facts.allowed[number, response, word] = allowed
