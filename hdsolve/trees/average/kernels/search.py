"""Depth-first branch and bound for the least weighted cost of a tree, on an explicit stack of frames.

Given a set and a target beta, it finds the least cost if that is below beta, and otherwise a lower bound that
reaches beta: the fail-soft form of game programs.
"""

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.trees.average.kernels.blocks import adopt_plan, open_query, tightens_bounds
from hdsolve.trees.average.kernels.cheapest import list_cheapest
from hdsolve.trees.average.kernels.counting import fill_levels, witness_bound
from hdsolve.trees.average.kernels.frames import open_frame
from hdsolve.trees.average.kernels.layout import (
    ALL_QUERIES,
    FINISHERS,
    GIVEN,
    NO_NAME,
    NONE,
    ONE_PLY_ROUND,
    UNLISTED,
    WITNESSED,
    AverageBlock,
    AverageCounters,
    AverageData,
    AverageFrame,
    AverageRegisters,
    AverageState,
)
from hdsolve.trees.average.kernels.lemmas import attempt_of, lemma_name, log_citations, log_lemma
from hdsolve.trees.average.kernels.memory import block_beam_width, block_depth, recall, remember
from hdsolve.trees.average.kernels.options import bound_listed, list_finishers, list_guesses, list_queries
from hdsolve.trees.average.kernels.orbits import drop_images, keep_symmetries
from hdsolve.trees.average.kernels.rank_scan import fits_rank_scan, scan_by_ranks
from hdsolve.trees.average.kernels.rounds import choose_block
from hdsolve.trees.average.kernels.size_scan import fits_size_scan, scan_by_sizes
from hdsolve.trees.average.kernels.tightening import tighten_options
from hdsolve.trees.cache import Cache

PAUSED = 0
DONE = 1
OUT_OF_ROOM = 2
WAITING = 3  # For the jobs that were split off from the top frame.
WANTS_SPINE = 4
# After so many options of a set, their order matters little.
_SORTED_OPTIONS = 24
_MOST_ROWS_FOR_FINISHERS = 16
_FRAME_WORK = 200


@lean_kernel
def advance(
    whole_data: AverageData, whole_state: AverageState, whole_cache: Cache, until: int, lemma_room: int
) -> int:
    """Search until the work passes `until` or the lemmas `lemma_room`. When DONE, frame 0 holds the answer."""
    data = refer(whole_data)
    state = refer(whole_state)
    cache = refer(whole_cache)
    registers: AverageRegisters = state.registers[0]
    counters: AverageCounters = state.counters[0]
    if registers.top == NONE and not _open_job(data, state):
        return OUT_OF_ROOM
    while counters.work < until and registers.lemma_bytes <= lemma_room:
        frame: AverageFrame = state.frames[registers.top]
        if frame.query != NONE and frame.query_bound >= frame.beta:
            frame.least_pruned = min(frame.least_pruned, frame.query_bound)
            frame.query = NONE
            if frame.beam_width == 0 and len(state.lemmas) > 0:
                log_citations(state, frame)
        elif frame.query != NONE:
            rise = choose_block(data, state, frame)
            if frame.block == NONE and frame.blocks_away > 0:
                return WAITING
            if frame.block == NONE:
                adopt_plan(data, state, frame)
            elif not _descend(data, state, cache, frame, rise):
                return OUT_OF_ROOM
        elif frame.best > frame.lower and _next_option(state.options, frame):
            counters.tries += 1
            open_query(data, state, cache, frame)
        elif frame.best > frame.lower and frame.options_away > 0:
            return WAITING
        elif frame.stage == UNLISTED or (frame.stage == FINISHERS and _needs_all_queries(frame)):
            if registers.spine_steps > 0 and _wants_spine(data, state, frame):
                return WANTS_SPINE
            _list_options(data, state, frame)
        else:
            _conclude(data, state, cache, frame)
            if registers.top == 0:
                return DONE
            registers.top -= 1
            _ascend(state, state.frames[registers.top], frame)
    return PAUSED


@inner_kernel
def _open_job(data: AverageData, state: AverageState) -> bool:
    """Open the first frame, with the terms that the caller holds for it."""
    caller: AverageFrame = state.caller[0]
    if not open_frame(data, state, caller, state.blocks[0]):
        return False
    frame: AverageFrame = state.frames[0]
    frame.depth = caller.depth
    frame.beam_width = caller.beam_width
    frame.beta = caller.beta
    frame.lower = 0
    frame.attempt = attempt_of(frame) if caller.attempt == NO_NAME else caller.attempt
    frame.is_one_ply = 0
    frame.spine_scale = caller.spine_scale
    frame.spine_steps = caller.spine_steps
    frame.spine_tail = caller.spine_tail
    given_options = state.registers[0].given_options
    if given_options != NONE:
        frame.stage = GIVEN
        frame.end_option += given_options
        fill_levels(data, state, frame)
        if not data.game.rules.unit_cost:
            list_cheapest(data, state, frame)
    return True


@inner_kernel
def _descend(data: AverageData, state: AverageState, cache: Cache, parent: AverageFrame, rise: int) -> bool:
    """Start on the chosen block, unless another worker has been there meanwhile. False if the stack is full."""
    block: AverageBlock = state.blocks[parent.block]
    beta = block.value + rise
    known = 0
    if data.uses_cache:
        known = recall(cache, state, parent, block)
    if block.value >= beta or block.plan_length != NONE:
        return True
    if not open_frame(data, state, parent, block):
        return False
    frame: AverageFrame = state.frames[state.registers[0].top]
    frame.depth = block_depth(parent, block)
    frame.beam_width = block_beam_width(parent, block)
    frame.beta = beta
    frame.lower = known
    frame.attempt = attempt_of(frame)
    frame.is_one_ply = parent.round == ONE_PLY_ROUND
    state.counters[0].one_ply_bounds += frame.is_one_ply
    state.counters[0].work += _FRAME_WORK
    return True


@inner_kernel
def _ascend(state: AverageState, parent: AverageFrame, frame: AverageFrame) -> None:
    block: AverageBlock = state.blocks[parent.block]
    # A scan rounds the weights down, so by itself it may show less than was known.
    if frame.is_one_ply and frame.value < block.value:
        return
    if frame.value > block.value:
        block.lemma = frame.lemma
    parent.query_bound += frame.value - block.value
    block.value = frame.value
    block.plan_length = frame.plan_length


@inner_kernel
def _needs_all_queries(frame: AverageFrame) -> bool:
    """Whether a query that finishes no row, and so costs every row two, could still be of use."""
    return frame.beta > 2 * frame.weight and frame.best > frame.lower


@inner_kernel
def _wants_spine(data: AverageData, state: AverageState, frame: AverageFrame) -> bool:
    """Whether to pause for the frame's spine bound. A beam proves nothing, and a small set is quickly searched."""
    is_worth_it = frame.beam_width == 0 and frame.size >= data.least_spine_rows and frame.weight > 0
    return (
        frame.spine_scale == NONE
        and is_worth_it
        and not frame.is_one_ply
        and state.registers[0].top < len(state.prices)
    )


@inner_kernel
def _list_options(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """Move the frame to its next stage, and list the options of that stage."""
    fill_levels(data, state, frame)
    frame.next_option = frame.first_option
    frame.end_option = frame.first_option
    is_new = frame.stage == UNLISTED
    witnessed = 0
    if is_new and frame.beam_width == 0:
        witnessed = witness_bound(data, state, frame)
    if witnessed >= frame.beta:
        frame.stage = WITNESSED
        frame.least_pruned = witnessed
        state.counters[0].witness_cutoffs += 1
        return
    beta = frame.beta
    if not data.game.rules.unit_cost or (tightens_bounds(data) and state.registers[0].top == 0):
        # Counting then dismisses nothing, so that a refutation returns the tighter bounds.
        frame.beta = data.infinity
    if data.uses_finishers and is_new and _is_for_finishers(frame):
        frame.stage = FINISHERS
        # This is the least that any other query costs.
        frame.least_pruned = 2 * frame.weight
        list_finishers(data, state, frame)
        bound_listed(data, state, frame)
    else:
        frame.stage = ALL_QUERIES
        frame.least_pruned = data.infinity
        _scan(data, state, frame)
    # A scan of all queries has narrowed the frame's branching and finishing, which may raise its levels.
    fill_levels(data, state, frame)
    frame.beta = beta
    if not data.game.rules.unit_cost:
        list_cheapest(data, state, frame)
    if tightens_bounds(data):
        tighten_options(data, state, frame)
    if data.game.rules.has_guesses:
        list_guesses(data, state, frame)
    if frame.is_one_ply:
        _dismiss_untried(state.options, frame)


@inner_kernel
def _is_for_finishers(frame: AverageFrame) -> bool:
    if frame.is_one_ply or frame.lower >= 2 * frame.weight:
        return False
    return frame.size <= _MOST_ROWS_FOR_FINISHERS or frame.beta == 2 * frame.weight


@inner_kernel
def _scan(data: AverageData, state: AverageState, frame: AverageFrame) -> None:
    """List one query of each orbit whose counting bound is below beta."""
    state.counters[0].scans += 1
    are_bounded = True
    if fits_size_scan(data, state, frame):
        scan_by_sizes(data, state, frame)
    elif fits_rank_scan(data, frame):
        scan_by_ranks(data, state, frame)
    else:
        list_queries(data, state, frame)
        are_bounded = False
    if frame.symmetry_count > 0 and frame.end_option > frame.first_option:
        keep_symmetries(data, state, frame)
        if frame.symmetry_count > 0:
            drop_images(data, state, frame)
    if not are_bounded:
        bound_listed(data, state, frame)


@inner_kernel
def _next_option(options: Array, frame: AverageFrame) -> bool:
    """Set `frame.query` to the most promising option left; False if there is none."""
    while frame.next_option < frame.end_option:
        at = frame.next_option
        taken = at - frame.first_option
        if frame.beam_width > 0 and frame.stage != GIVEN and taken >= frame.beam_width:
            frame.least_pruned = min(frame.least_pruned, frame.beta)
            return False
        chosen = at
        if taken < max(_SORTED_OPTIONS, frame.beam_width):
            chosen = _most_promising(options, frame)
            if chosen == NONE:
                _dismiss_untried(options, frame)
                return False
        query = options[chosen].query
        bound = options[chosen].bound
        options[chosen] = options[at]
        frame.next_option += 1
        # A finisher that costs more than twice the weight has to face the other queries.
        is_put_off = frame.stage == FINISHERS and bound > 2 * frame.weight
        if bound < frame.beta and not is_put_off:
            frame.query = query
            return True
        frame.least_pruned = min(frame.least_pruned, bound)
    return False


@inner_kernel
def _dismiss_untried(options: Array, frame: AverageFrame) -> None:
    for at in range(frame.next_option, frame.end_option):
        frame.least_pruned = min(frame.least_pruned, options[at].bound)
    frame.next_option = frame.end_option


@inner_kernel
def _most_promising(options: Array, frame: AverageFrame) -> int:
    """Of the untried options that may beat beta, the one with the least key; or NONE."""
    chosen = NONE
    for at in range(frame.next_option, frame.end_option):
        if options[at].bound < frame.beta and (chosen == NONE or options[at].key < options[chosen].key):
            chosen = at
    return chosen


@inner_kernel
def _conclude(data: AverageData, state: AverageState, cache: Cache, frame: AverageFrame) -> None:
    """Leave the set's cost, or a bound that reaches beta, in the frame, the cache and the proof."""
    if frame.plan_length != NONE:
        frame.value = frame.best
    else:
        frame.value = max(frame.least_pruned, frame.lower)
    if frame.stage == GIVEN:
        # Its value holds for its options only, so it is no lemma, and stands on their citations.
        if frame.has_cited:
            frame.lemma = frame.attempt
        return
    if frame.value > 0:
        # If the value is not new, the lemma that gave `frame.lower` has this name.
        frame.lemma = lemma_name(frame.digest, frame.depth)
    is_newly_proved = frame.beam_width == 0 and frame.value > frame.lower
    state.counters[0].lemmas += is_newly_proved
    if is_newly_proved and len(state.lemmas) > 0:
        log_lemma(data, state, frame)
    if data.uses_cache:
        remember(cache, state, frame)
