"""The search's log: its lemmas, packed, and which of them each frame relies on.

A lemma's *name* is a hash of its set and depth. A frame's *attempt* is a hash of its set, depth and first
beta, which the jobs that take some of its options share. The log has two kinds of record:

    a lemma:    [its frame's attempt]  kind  value  depth  rows  symmetries or witness  [multipliers]  name  trailer
    citations:  the query's bound  (name  value  gain)...  the frame's attempt  trailer

Each citation is for a block of one query, and its gain is what the lemma adds to counting.
Hashes take eight bytes. Other numbers take seven bits a byte, the low ones first, and a list starts with its
length. A row is given by how far it is past the row before, going round the table's end. The log is read from its
end, so a trailer has its bytes reversed. It holds the record's length so far, and below that the record's type.
Checkpoints keep the log, so this layout is part of their format.
"""

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.hashing import mix
from hdsolve.trees.average.kernels.layout import (
    NO_NAME,
    WITNESSED,
    AverageBlock,
    AverageData,
    AverageFrame,
    AverageRegisters,
    AverageState,
)

# The types of record.
CITATIONS = 0
PLAIN_LEMMA = 1  # It cites nothing, and has no attempt.
CITING_LEMMA = 2
TYPE_BITS = 2

# The kinds of lemma.
NEEDS = 0
HIDES = 1
SPINE = 2

HASH_BYTES = 8
MORE = 0x80  # Set in each byte of a number but the last.
NUMBER_BITS = 7
_DEPTH_SALT = 0x2545F4914F6CDD1D
# A step has so many characters besides its numbers. A byte of a number gives three digits and a comma at most.
_STEP_CHARACTERS = 16
_CHARACTERS_PER_BYTE = 4


@inner_kernel
def lemma_name(digest: int, depth: int) -> int:
    return digest + depth * _DEPTH_SALT


@inner_kernel
def attempt_of(frame: AverageFrame) -> int:
    """Two frames with one attempt share their citations, which only keeps more lemmas."""
    return mix(lemma_name(frame.digest, frame.depth) + frame.beta)


@inner_kernel
def log_citations(state: AverageState, frame: AverageFrame) -> None:
    """Cite what has raised the blocks of the frame's query above counting, now that the query is done with."""
    log = state.lemmas
    registers: AverageRegisters = state.registers[0]
    start = _put_number(log, registers.lemma_bytes, frame.query_bound)
    at = start
    for place in range(frame.first_block, frame.end_block):
        block: AverageBlock = state.blocks[place]
        if block.lemma != NO_NAME:
            at = _put_hash(log, at, block.lemma)
            at = _put_number(log, at, block.value)
            at = _put_number(log, at, block.value - block.counted)
    if at > start:
        frame.has_cited = 1
        _end_record(log, registers, at, frame.attempt, int64(CITATIONS))


@inner_kernel
def log_lemma(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """Log the frame's value, for a step `needs`, `hides` or `spine`."""
    log = state.lemmas
    registers: AverageRegisters = state.registers[0]
    at = registers.lemma_bytes
    if frame.has_cited:
        at = _put_hash(log, at, frame.attempt)
    kind = NEEDS
    if frame.stage == WITNESSED:
        kind = HIDES
    elif frame.spine_scale > 0:
        kind = SPINE
    start = at
    at = _put_number(log, at, int64(kind))
    at = _put_number(log, at, frame.value)
    at = _put_number(log, at, frame.depth)
    at = _put_number(log, at, frame.size)
    rows_start = at
    previous = int64(0)
    for place in range(frame.rows_at, frame.rows_at + frame.size):
        row = int64(state.rows[place])
        at = _put_number(log, at, row - previous + len(data.weights) * (row < previous))
        previous = row
    row_bytes = at - rows_start
    if kind == HIDES:
        at = _put_witness(data, state, frame, at)
    else:
        at = _put_number(log, at, frame.cited_count)
        for i in range(frame.cited_count):
            at = _put_number(log, at, data.first_symmetry + state.symmetries[frame.symmetries_at + i])
    if kind == SPINE:
        at = _put_multipliers(state, frame, at)
    registers.text_bytes += _STEP_CHARACTERS + _CHARACTERS_PER_BYTE * (at - start - row_bytes)
    registers.text_bytes += frame.size * registers.row_characters
    _end_record(log, registers, at, frame.lemma, int64(CITING_LEMMA if frame.has_cited else PLAIN_LEMMA))


@inner_kernel
def _put_witness(data: AverageData, state: AverageState, frame: AverageFrame, at: int) -> int:
    rows = state.rows[frame.rows_at : frame.rows_at + frame.size]
    count = int64(0)
    for row in rows:
        count += data.witness[row] > 0
    at = _put_number(state.lemmas, at, count)
    for row in rows:
        if data.witness[row] > 0:
            at = _put_number(state.lemmas, at, int64(row))
    return at


@inner_kernel
def _put_multipliers(state: AverageState, frame: AverageFrame, at: int) -> int:
    log = state.lemmas
    level = state.registers[0].top
    at = _put_number(log, at, frame.spine_scale)
    at = _put_number(log, at, frame.size)
    for row in state.rows[frame.rows_at : frame.rows_at + frame.size]:
        at = _put_number(log, at, state.prices[level, row])
    at = _put_number(log, at, frame.spine_steps)
    for step in range(frame.spine_steps):
        at = _put_number(log, at, state.kraft[level, step])
    return at


@inner_kernel
def _end_record(log: Array, registers: AverageRegisters, at: int, name: int, record_type: int) -> None:
    start = _put_hash(log, at, name)
    stop = _put_number(log, start, (start - registers.lemma_bytes) << TYPE_BITS | record_type)
    for i in range((stop - start) // 2):
        log[start + i], log[stop - 1 - i] = log[stop - 1 - i], log[start + i]
    registers.lemma_bytes = stop


@inner_kernel
def _put_number(log: Array, at: int, number: int) -> int:
    while number >= MORE:
        log[at] = number % MORE + MORE
        number >>= NUMBER_BITS
        at += 1
    log[at] = number
    return at + 1


@inner_kernel
def _put_hash(log: Array, at: int, value: int) -> int:
    for i in range(HASH_BYTES):
        log[at + i] = value >> 8 * i & 0xFF
    return at + HASH_BYTES
