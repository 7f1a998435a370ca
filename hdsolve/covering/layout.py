"""The arrays that the branch and bound for covers works on.

A node has *asked* some queries and *banned* others. It is refuted when no cover that holds the asked ones costs
less than the target. A query is banned once that is proved for the asked ones together with it.
"""

from typing import NamedTuple

from hdsolve._jit.kernels import Array

NONE = -1


class CoverNode:
    spent: int  # What the asked queries cost.
    first_open: int  # The pairs that they leave unsettled are `order[first_open : listed]`.
    pair: int  # The node asks the queries of this pair in turn; NONE until one is chosen.
    query: int  # The one that its child has asked.
    has_orbits: int  # Whether its line of `orbits` is in use.
    bounds_tried: int  # These two stay from one node of a level to the next.
    bounds_of_use: int
    visits: int


class CoverRegisters:
    top: int  # The level of the deepest node, which is how many queries it has asked.
    target: int
    listed: int  # The length of `order`.
    text_bytes: int
    step_size: float  # Of the ascent at the root.


class CoverCounters:
    """The part of `CoverStatistics` that kernels count."""

    work: int
    nodes: int
    ascents: int
    bans_by_cost: int
    last_queries: int
    bans_by_symmetry: int


class CoverState(NamedTuple):
    """One search, which can stop after any step and go on later."""

    uses_multipliers: bool
    uses_bans: bool
    uses_last_query: bool
    registers: Array  # One CoverRegisters.
    counters: Array  # One CoverCounters.
    nodes: Array
    allowed: Array  # (levels, words): the queries that are neither asked nor banned.
    orbits: Array  # (first levels, queries): the least query of each one's orbit.
    order: Array  # Numbers of pairs. Those that a deeper node has yet to settle come later.

    multipliers: Array  # By pair, in 1/scale of a unit of cost.
    best_multipliers: Array
    direction: Array  # By pair, of the ascent.
    loads: Array  # By query: the sum of the multipliers of the open pairs that it settles.
    overloaded: Array  # A mask of the allowed queries whose load is above their cost.

    common: Array  # A mask, for the last query.
    cited: Array  # Numbers of pairs, for the last query.
    text: Array  # Lines of proof; empty if none is wanted.
