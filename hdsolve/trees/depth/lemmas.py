"""The binary log of lemmas. Most are never cited, so they become text only in `evidence`."""

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.hashing import mix
from hdsolve.trees.depth.state import (
    KIND_BITS,
    LEMMA_CITATIONS,
    LEMMA_HEADER,
    LEMMA_KIND,
    LEMMA_NAME,
    LEMMA_NEED,
    LEMMA_PATH,
    LEMMA_ROWS,
    DepthNode,
    DepthState,
    DepthStatus,
)

# The kinds of lemma.
BY_COUNT = int64(0)  # The rows are too many for the depth.
BY_CASES = int64(1)  # Every query fails.
BY_ORBITS = int64(2)  # One query of every orbit fails, under the group of the path.
BY_COVER = int64(3)  # The path of the first row costs too much, since it must remove the others.

# The name of every lemma while no proof is wanted.
UNLOGGED = 0
# All other names have this bit and none above, so that they fit a value of the cache.
_NAME_BIT = 2**60


@inner_kernel
def log_lemma(state: DepthState, level: int, kind: int, rows: Array) -> None:
    """Name the lemma of a refuted node, which lists `rows`, and log it if a proof is wanted.

    The name is a hash of the content, so that every worker and every resumed run agrees on it.
    """
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    status: DepthStatus = stack.status[0]
    node.lemma = UNLOGGED
    if not status.is_logging:
        return
    citation_count = 0 if kind == BY_COUNT else node.citation_count
    path_length = level if kind == BY_ORBITS else 0

    log = stack.log
    start = status.log_length
    log[start + LEMMA_KIND] = kind
    log[start + LEMMA_NEED] = node.depth + 1
    if state.data.has_budgets:
        log[start + LEMMA_NEED] = node.need
        if state.data.is_capped:
            log[start + LEMMA_KIND] |= (node.depth + 1) << KIND_BITS
    log[start + LEMMA_CITATIONS] = citation_count
    log[start + LEMMA_ROWS] = len(rows)
    log[start + LEMMA_PATH] = path_length
    end = start + LEMMA_HEADER
    for i in range(citation_count):
        log[end + i] = stack.citations[level, i]
    end += citation_count
    for i in range(len(rows)):
        log[end + i] = rows[i]
    end += len(rows)
    for above in range(path_length):
        log[end] = stack.nodes[above].query
        log[end + 1] = stack.nodes[above].code
        end += 2

    digest = 0
    for i in range(start + LEMMA_KIND, end):
        digest = mix(digest + log[i])
    name = ((digest >> 4) & (_NAME_BIT - 1)) | _NAME_BIT
    log[start + LEMMA_NAME] = name
    node.lemma = name
    # A lemma that was logged lately is left to be overwritten.
    slot = name & (len(stack.logged_names) - 1)
    if stack.logged_names[slot] != name:
        stack.logged_names[slot] = name
        status.log_length = end


@inner_kernel
def cite(state: DepthState, level: int, lemma: int) -> None:
    """Have a node's lemma cite another."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    stack.citations[level, node.citation_count] = lemma
    node.citation_count += 1
