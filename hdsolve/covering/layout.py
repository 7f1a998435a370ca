"""The arrays that the branch and bound for covers works on.

A node has *asked* some queries and *banned* others. It is refuted when no cover that holds the asked ones costs
less than the target. A query is banned once that is proved for the asked ones together with it.
"""

from typing import NamedTuple

from hdsolve._jit.kernels import Array, inner_kernel

NONE = -1


class CoverData(NamedTuple):
    """The pool as kernels see it. Its arrays have spare lines at the end."""

    costs: Array
    cheapest: int
    dearest: int
    scale: int  # A multiplier of this size is worth one unit of cost.
    pairs: Array  # (pairs, 2): the two rows.
    settles: Array  # (pairs, queries): 1 if the query settles the pair, else 0.
    masks: Array  # (pairs, words): the same, as bits.


class CliqueCuts(NamedTuple):
    """Each array has one line for each cut. `cliques.py` says what they are."""

    rows: Array  # Padded with NONE.
    needs: Array  # What the coefficients of a cover add up to, at least.
    masks: Array  # The queries whose coefficient is 1 or more,
    doubles: Array  # and those for which it is 2.
    multipliers: Array


class Relaxation(NamedTuple):
    """The linear relaxation of the top node. Each *line* is a pair or a cut."""

    # By line.
    numbers: Array
    needs: Array
    starts: (
        Array  # Its queries are `entries[starts[line] : starts[line + 1]]`, each as often as its coefficient.
    )
    duals: Array  # Its multiplier, as a float and in units of cost.
    best_duals: Array
    strides: Array  # How far that must move to change the line's shares by 1.

    entries: Array
    active: Array  # A list of lines.

    # By query.
    steps: Array  # How far a unit of load moves its share,
    moved: Array  # and the share that the present multipliers give, before it is held between 0 and 1.
    weights: Array  # For branching.


class CoverNode:
    spent: int  # What the asked queries cost.
    first_open: int  # The pairs that they leave unsettled are `order[first_open : listed]`.
    pair: int  # The node asks the queries of this pair in turn; NONE until one is chosen.
    query: int  # The one that its child has asked.
    has_orbits: int  # Whether its line of `orbits` is in use.
    bounds_tried: int  # The rest stay from one node of a level to the next.
    bounds_of_use: int
    visits: int
    drops_tried: int
    drops_of_use: int


class CoverRegisters:
    top: int  # The level of the deepest node, which is how many queries it has asked.
    target: int
    listed: int  # The length of `order`.
    lines: int  # Of the relaxation,
    pair_lines: int  # and how many of them are pairs.
    text_bytes: int
    uses_dominance: int  # It does not go with symmetry, so each proof chooses anew.
    fractional_cost: float  # Of the `shares`.


class CoverCounters:
    """The part of `CoverStatistics` that kernels count."""

    work: int
    nodes: int
    relaxations: int
    bans_by_cost: int
    last_queries: int
    bans_by_symmetry: int
    drops: int
    forced_queries: int
    fractional_branches: int


class CoverState(NamedTuple):
    """One search, which can stop after any step and go on later."""

    uses_multipliers: bool
    uses_bans: bool
    uses_last_query: bool
    uses_forced_queries: bool
    uses_shares: bool
    registers: Array  # One CoverRegisters.
    counters: Array  # One CoverCounters.
    nodes: Array
    allowed: Array  # (levels, words): the queries that are not asked, banned or dropped.
    dropped: Array  # (levels, words): those that others can replace.
    orbits: Array  # (first levels, queries): the least query of each one's orbit.
    order: Array  # Numbers of pairs. Those that a deeper node has yet to settle come later.

    multipliers: Array  # By pair, in 1/scale of a unit of cost.
    loads: Array  # By query: the sum of the multipliers of the open pairs that it settles.
    shares: Array  # By query: an estimate of its part in the best fractional cover.
    cuts: CliqueCuts
    relaxation: Relaxation

    met: Array  # A mask of the queries that settle some open pair,
    replacements: Array  # (queries, words): for each of them, the others that settle all that it does,
    replaceable: Array  # and a mask that lacks those which have none.

    common: Array  # A mask of queries, as scratch.
    cited: Array  # What a step of the proof lists.
    text: Array  # Lines of proof; empty if none is wanted.


@inner_kernel
def open_range(state: CoverState) -> slice:
    """Where the top node's open pairs stand in `order`."""
    node: CoverNode = state.nodes[state.registers[0].top]
    return slice(node.first_open, state.registers[0].listed)
