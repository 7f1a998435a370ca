"""Confirming lemmas by a case for every query. docs/certificates/trees.md defines the rules and their terms."""

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.certificates.quick.average.blocks import has_one_label
from hdsolve.certificates.quick.average.counting import use_shape
from hdsolve.certificates.quick.average.layout import MOST_ROWS, CaseData, CaseScratch, LemmaCase
from hdsolve.certificates.quick.average.prices import price_reaches_value
from hdsolve.certificates.quick.average.screen import add_suspect, screen
from hdsolve.certificates.quick.average.spine import spine_of_whole_set
from hdsolve.certificates.quick.average.store import (
    CITED,
    DEPTH,
    FOR_REFERENCE,
    KIND,
    ROWS,
    SIZE,
    SPINE,
    SUPERSEDED,
    VALUE,
    LemmaIndex,
    long_at,
)

NOT_SCREENED = -1
# Pricing one query takes about as long as screening so many.
_LANES_PER_PRICE = 32


@lean_kernel
def confirm_lemmas(
    whole_data: CaseData, whole_index: LemmaIndex, whole_scratch: CaseScratch, words: Array, starts: Array
) -> int:
    """Move the starts of the lemmas in `words` that are left to the reference to the front, and count them.

    Afterwards `suspects` has the table's queries that the last lemma has not ruled out, unless it was NOT_SCREENED.
    """
    data = refer(whole_data)
    index = refer(whole_index)
    scratch = refer(whole_scratch)
    left = 0
    for start in starts:
        if words[start + KIND] != SUPERSEDED and not _follows(data, index, scratch, words, start):
            starts[left] = start
            left += 1
    return left


@inner_kernel
def _follows(data: CaseData, index: LemmaIndex, scratch: CaseScratch, words: Array, start: int) -> bool:
    case: LemmaCase = scratch.case[0]
    case.suspects = NOT_SCREENED
    if words[start + KIND] == FOR_REFERENCE or words[start + SIZE] > MOST_ROWS:
        return False
    _open_case(data, scratch, words, start)
    if data.rules.stops_at_one_label and has_one_label(data, scratch, int64(0), case.size):
        return False
    use_shape(data, scratch, data.blocks, data.finished)
    if _finishers_may_decide(data, scratch):
        _suspect_finishers(data, scratch)
        if _rule_out_suspects(data, index, scratch, words):
            return True
    screen(data, scratch)
    if words[start + KIND] == SPINE and spine_of_whole_set(data, index.salts, scratch, words) >= case.value:
        for query in scratch.suspects[: case.suspects]:
            scratch.is_suspect[query] = False
        case.suspects = 0
        return True
    if not _rule_out_suspects(data, index, scratch, words):
        return False
    return not data.rules.has_guesses or _guesses_are_ruled_out(data, index, scratch)


@inner_kernel
def _open_case(data: CaseData, scratch: CaseScratch, words: Array, start: int) -> None:
    case: LemmaCase = scratch.case[0]
    case.size = words[start + SIZE]
    case.depth = words[start + DEPTH]
    case.value = long_at(words, start + VALUE)
    case.cited_at = start + ROWS + case.size
    case.cited = words[start + CITED]
    case.spine_scale = 0
    case.weight = 0
    for place in range(case.size):
        row = words[start + ROWS + place]
        scratch.members[place] = row
        case.weight += data.weights[row]


@inner_kernel
def _finishers_may_decide(data: CaseData, scratch: CaseScratch) -> bool:
    """After a query that finishes no row, every row takes a second one. Many finishers are quicker to screen."""
    case: LemmaCase = scratch.case[0]
    if not (data.rules.maxima_finish and data.rules.unit_cost and case.value <= 2 * case.weight):
        return False
    finishers = 0
    for row in scratch.members[: case.size]:
        finishers += data.finisher_starts[row + 1] - data.finisher_starts[row]
    return finishers * _LANES_PER_PRICE <= data.stride


@inner_kernel
def _suspect_finishers(data: CaseData, scratch: CaseScratch) -> None:
    case: LemmaCase = scratch.case[0]
    case.suspects = 0
    for row in scratch.members[: case.size]:
        for query in data.finishers[data.finisher_starts[row] : data.finisher_starts[row + 1]]:
            if not scratch.is_suspect[query]:
                add_suspect(scratch, int64(query))


@inner_kernel
def _rule_out_suspects(data: CaseData, index: LemmaIndex, scratch: CaseScratch, words: Array) -> bool:
    """By rules 1 and 3. Only those that are left stay listed."""
    case: LemmaCase = scratch.case[0]
    has_symmetries = case.cited > 0 and case.suspects > 0 and _symmetries_hold(data, scratch, words)
    for query in scratch.suspects[: case.suspects]:
        if not scratch.is_suspect[query]:
            continue
        # The reference gives a query the price of its cheapest twin. That matters only to its images.
        priced = (
            _cheapest_twin(data, scratch, query) if has_symmetries and not data.rules.unit_cost else query
        )
        if price_reaches_value(data, index, scratch, priced):
            scratch.is_suspect[query] = False
            if has_symmetries:
                _rule_out_images(data, scratch, words, query)
    left = 0
    for query in scratch.suspects[: case.suspects]:
        if scratch.is_suspect[query]:
            scratch.is_suspect[query] = False
            scratch.suspects[left] = query
            left += 1
    case.suspects = left
    return left == 0


@inner_kernel
def _symmetries_hold(data: CaseData, scratch: CaseScratch, words: Array) -> bool:
    """Whether each cited symmetry keeps the prior and maps S to itself."""
    case: LemmaCase = scratch.case[0]
    rows = scratch.members[: case.size]
    for row in rows:
        scratch.is_member[row] = True
    hold = True
    for symmetry in words[case.cited_at : case.cited_at + case.cited]:
        hold &= data.keeps_prior[symmetry]
        for row in rows:
            hold &= scratch.is_member[data.row_images[symmetry, row]]
    for row in rows:
        scratch.is_member[row] = False
    return hold


@inner_kernel
def _cheapest_twin(data: CaseData, scratch: CaseScratch, query: int) -> int:
    """The cheapest query that gets the same responses from S."""
    case: LemmaCase = scratch.case[0]
    for other in scratch.useful[: case.useful]:
        agreeing = 0
        for row in scratch.members[: case.size]:
            if data.by_row[row * data.stride + other] != data.by_row[row * data.stride + query]:
                break
            agreeing += 1
        if agreeing == case.size:
            return int64(other)
    return query


@inner_kernel
def _rule_out_images(data: CaseData, scratch: CaseScratch, words: Array, query: int) -> None:
    case: LemmaCase = scratch.case[0]
    scratch.orbit[0] = query
    waiting = 1
    while waiting:
        waiting -= 1
        reached = scratch.orbit[waiting]
        for symmetry in words[case.cited_at : case.cited_at + case.cited]:
            image = data.query_images[symmetry, reached]
            if scratch.is_suspect[image]:
                scratch.is_suspect[image] = False
                scratch.orbit[waiting] = image
                waiting += 1


@inner_kernel
def _guesses_are_ruled_out(data: CaseData, index: LemmaIndex, scratch: CaseScratch) -> bool:
    """The guess of each row of S meets rule 4 or rule 1."""
    case: LemmaCase = scratch.case[0]
    for row in scratch.members[: case.size]:
        weight = data.weights[row]
        guess = data.queries + row
        last = case.size - 1
        if weight:
            last = min(last, case.weight // weight)
        if_optimal = (last + 1) * case.weight - weight * last * (last + 1) // 2
        if not data.rules.unit_cost:
            if_optimal = data.costs[guess] * (if_optimal - (case.weight - weight))
        if if_optimal < case.value and not price_reaches_value(data, index, scratch, guess):
            return False
    return True
