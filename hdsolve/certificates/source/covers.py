"""Proofs that no cheap set of queries settles some pairs of rows. docs/certificates/covers.md defines the steps.

A claim says which queries settle a pair, and so what a *cover* is. Each node of the proof has asked some queries, and
is refuted when no cover that holds them costs less than the target. A query is *banned* at a node once that is
proved for the asked queries together with it. So a ban is a fact about the table, and assumes nothing.

A *relaxed* proof lists the pairs that it uses, and is about the sets that settle those. Every cover is one of them.
"""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import chain, combinations
from typing import Any

from hdsolve.certificates.source.errors import MalformedError, require, well_formed
from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.sets import mask_of, members
from hdsolve.certificates.source.steps import Step, StepReader, rule_for
from hdsolve.certificates.source.symmetries import SYMMETRY_RULES, ClaimState, StatedSymmetry, orbit_of
from hdsolve.certificates.source.values import array, integer, integers

# The mask of the queries that settle two rows. It refuses a pair that a cover need not settle.
Settling = Callable[[int, int], int]

MOST_CLIQUE_ROWS = 6


class CoverProofNode:
    def __init__(self, asked: list[int], spent: int, allowed: int, known_symmetries: int) -> None:
        self.asked = asked
        self.asked_mask = mask_of(asked)
        self.spent = spent
        self.allowed = allowed  # The queries that are not asked, banned or dropped.
        self.dropped = 0
        self.known_symmetries = known_symmetries  # How many were declared before the node.
        self.images: list[StatedSymmetry] = []


class CoverProof(ClaimState):
    """`path` holds the open nodes, from the root down."""

    def __init__(self, game: StatedGame, steps: StepReader, settling: Settling, target: int) -> None:
        super().__init__(game, steps)
        self.settling = cache(settling)
        self.target = target
        self.costs = game.costs[: game.table.queries]
        self.cheapest = min(self.costs)
        self.affordable = cache(self._affordable)
        self.coefficients = cache(self._coefficients)
        self.members = lru_cache(2**16)(members)
        self.path = [CoverProofNode([], 0, (1 << len(self.costs)) - 1, 0)]

    def _affordable(self, slack: int) -> int:
        return mask_of(query for query, cost in enumerate(self.costs) if cost <= slack)

    def require_needed(self, mask: int) -> None:
        """Every set that the proof is about holds one of these queries. For all covers, `settling` has seen to that."""

    def _coefficients(self, rows: tuple[int, ...]) -> list[int]:
        """The *coefficient* of a query on a clique is the number of these masks that hold it.

        That is how many rows must go for the query to settle no two of the others. All but one must go for a cover,
        which settles every two. So the coefficients of a cover add up to the number of rows less 1, at least.
        """
        well_formed(2 <= len(rows) <= MOST_CLIQUE_ROWS, f"a clique has 2 to {MOST_CLIQUE_ROWS} rows")
        for pair in combinations(rows, 2):
            self.require_needed(self.settling(*pair))
        masks = []
        for size in range(2, len(rows) + 1):
            within_all = (1 << len(self.costs)) - 1
            for subset in combinations(rows, size):
                within = 0
                for pair in combinations(subset, 2):
                    within |= self.settling(*pair)
                within_all &= within
            masks.append(within_all)
        return masks

    @property
    def slack(self) -> int:
        """The most that the deepest node may still spend."""
        return self.target - 1 - self.path[-1].spent

    def pair_masks(self, rows: Any) -> list[int]:
        """For each two rows of a list, the queries that settle them."""
        rows = integers(rows, self.game.rows)
        well_formed(len(rows) % 2 == 0, "a list of pairs has an odd number of rows")
        return list(map(self.settling, rows[::2], rows[1::2]))

    def open_pairs(self, rows: Any) -> list[int]:
        """For each two rows of a list, the allowed queries that settle them. No asked query may."""
        node = self.path[-1]
        masks = self.pair_masks(rows)
        require(not any(mask & node.asked_mask for mask in masks), "a pair is settled already")
        return [mask & node.allowed for mask in masks]

    def ban(self, queries: Iterable[int]) -> None:
        self.path[-1].allowed &= ~mask_of(queries)

    def close_node(self) -> None:
        """A refuted node bans its last query at its parent, with the images of that query."""
        node = self.path.pop()
        del self.symmetries[node.known_symmetries :]
        if self.path:
            self.ban(orbit_of(node.asked[-1:], [each.queries for each in self.path[-1].images]))


class RelaxedCoverProof(CoverProof):
    """Listing more pairs leaves fewer sets that settle them all, so what was refuted before stays refuted."""

    def __init__(self, game: StatedGame, steps: StepReader, settling: Settling, target: int) -> None:
        super().__init__(game, steps, settling, target)
        self.listed: dict[int, int] = {}  # The mask of each listed pair, and its number.
        self.settled_by = [0] * len(self.costs)  # For each query, a mask of the numbers of its pairs.

    def pair_masks(self, rows: Any) -> list[int]:
        masks = super().pair_masks(rows)
        require(all(mask in self.listed for mask in masks), "a pair is not listed")
        return masks

    def require_needed(self, mask: int) -> None:
        """It is enough that some listed pair has no queries but these."""
        settled_by_others = 0
        for query, pairs in enumerate(self.settled_by):
            if not mask >> query & 1:
                settled_by_others |= pairs
        require(settled_by_others.bit_count() < len(self.listed), "no listed pair implies a pair of a clique")


def cover_ask(proof: CoverProof, step: Step) -> None:
    """["ask", query]: open a node that has asked this query too."""
    _, query = array(step, 2)
    query = integer(query, len(proof.costs))
    node = proof.path[-1]
    require(query not in node.asked, "a query is asked twice")
    spent = node.spent + proof.costs[query]
    allowed = node.allowed & ~(1 << query)
    child = CoverProofNode([*node.asked, query], spent, allowed, len(proof.symmetries))
    child.dropped = node.dropped
    proof.path.append(child)


def cover_last(proof: CoverProof, step: Step) -> None:
    """["last", pairs]: the node has spent too much, or no query that it can afford settles all the pairs.

    That refutes it if there is one pair, or if it cannot afford two queries.
    """
    _, rows = array(step, 2)
    masks = proof.open_pairs(rows)
    if proof.slack >= 0:
        is_last = len(masks) == 1 or (len(masks) > 1 and proof.slack < 2 * proof.cheapest)
        require(is_last, "the node need not settle these pairs with one query")
        common = proof.affordable(proof.slack)
        for mask in masks:
            common &= mask
        require(not common, "one query settles all the pairs")
    proof.close_node()


def _lagrangian(proof: CoverProof, step: Step) -> tuple[int, list[int]]:
    """What the node may spend beyond the multipliers' bound, and each query's cost less its load, times the scale.

    A query's *load* is the sum of the multipliers of the pairs that it settles. A cover loads each multiplier once at
    least. So it costs at least their sum, plus cost less load for each of its queries, which may be negative.
    Two more lists may give cliques and their multipliers, which load each query by its coefficient.
    """
    has_cliques = len(step) == 6
    _, scale, rows, multipliers, cliques, clique_multipliers = (
        step if has_cliques else [*array(step, 4), [], []]
    )
    well_formed(integer(scale) > 0, "the scale is 0")
    node = proof.path[-1]
    masks = proof.open_pairs(rows)
    multipliers = integers(multipliers, length=len(masks))
    loads = list(zip(masks, multipliers, strict=True))
    least = sum(multipliers)
    for clique, multiplier in zip(
        array(cliques), integers(clique_multipliers, length=len(cliques)), strict=True
    ):
        # Each mask adds 1 to the need, and the asked queries meet some of that.
        for mask in proof.coefficients(tuple(integers(clique, proof.game.rows))):
            least += multiplier * (1 - (mask & node.asked_mask).bit_count())
            loads.append((mask & node.allowed, multiplier))
    reduced_costs = [cost * scale for cost in proof.costs]
    for mask, multiplier in loads:
        for query in proof.members(mask):
            reduced_costs[query] -= multiplier
    least += sum(cost for cost in reduced_costs if cost < 0)
    return proof.slack * scale - least, reduced_costs


def cover_refute(proof: CoverProof, step: Step) -> None:
    """["refute", scale, pairs, multipliers]: the bound is more than the node may spend."""
    if proof.steps.next_part_is_mine():
        room, _ = _lagrangian(proof, step)
        require(room < 0, "the multipliers do not refute the node")
    proof.close_node()


def cover_ban(proof: CoverProof, step: Step) -> None:
    """["ban", scale, pairs, multipliers]: ban each query that would take the bound past what the node may spend."""
    room, reduced_costs = _lagrangian(proof, step)
    proof.ban(query for query, cost in enumerate(reduced_costs) if max(0, cost) > room)


def cover_orbits(proof: CoverProof, step: Step) -> None:
    """["orbits", symmetries]: they keep the asked queries, and so carry each refuted child to another."""
    _, numbers = array(step, 2)
    node = proof.path[-1]
    node.images = proof.cited_symmetries(numbers)
    for symmetry in node.images:
        moved = {symmetry.queries[query] for query in node.asked}
        require(moved == set(node.asked), "a symmetry moves the asked queries")


def cover_pairs(proof: RelaxedCoverProof, step: Step) -> None:
    """["pairs", pairs]: list these too. They may need the dropped queries, which are therefore allowed again."""
    _, rows = array(step, 2)
    for mask in CoverProof.pair_masks(proof, rows):
        number = proof.listed.setdefault(mask, len(proof.listed))
        for query in members(mask):
            proof.settled_by[query] |= 1 << number
    for node in proof.path:
        node.allowed |= node.dropped
        node.dropped = 0


def cover_drop(proof: RelaxedCoverProof, step: Step) -> None:
    """["drop", queries]: of each two queries, neither asked nor dropped, the second can take the first's place.

    It costs no more, and settles every open listed pair that the first does. It is not dropped before the first, so
    no chain of replacements is a circle. One that ends at a banned query leads to a set that is refuted already.
    """
    _, queries = array(step, 2)
    queries = integers(queries, len(proof.costs))
    well_formed(len(queries) % 2 == 0, "a dropped query lacks its replacement")
    node = proof.path[-1]
    settled = 0
    for query in node.asked:
        settled |= proof.settled_by[query]
    for query, replacement in zip(queries[::2], queries[1::2], strict=True):
        require(
            not (node.asked_mask | node.dropped) >> query & 1, "a dropped query is asked or dropped already"
        )
        node.allowed &= ~(1 << query)
        node.dropped |= 1 << query
        require(not (node.asked_mask | node.dropped) >> replacement & 1, "a replacement is asked or dropped")
        require(proof.costs[replacement] <= proof.costs[query], "a replacement costs more")
        missed = proof.settled_by[query] & ~(settled | proof.settled_by[replacement])
        require(not missed, "a replacement fails an open pair")


COVER_RULES: dict[str, Callable[[Any, Step], None]] = {
    "ask": cover_ask,
    "last": cover_last,
    "refute": cover_refute,
    "ban": cover_ban,
}
SYMMETRIC_COVER_RULES = {**COVER_RULES, **SYMMETRY_RULES, "orbits": cover_orbits}
# A symmetry need not keep the listed pairs, so a relaxed proof has none.
RELAXED_COVER_RULES = {**COVER_RULES, "pairs": cover_pairs, "drop": cover_drop}


def check_cover_bound(
    game: StatedGame,
    steps: StepReader,
    settling: Settling,
    target: int,
    *,
    is_symmetric: bool = False,
    ends_claim: bool = False,
) -> None:
    """Read steps until they prove that every cover costs `target` units or more. A target of 0 takes none.

    `is_symmetric` says that every symmetry of the game carries covers to covers, and `ends_claim` that `qed` follows.
    """
    if target <= 0:
        return
    first_step = steps.next()
    proof: CoverProof
    if first_step[0] == "pairs":
        proof = RelaxedCoverProof(game, steps, settling, target)
        rules = RELAXED_COVER_RULES
    else:
        proof = CoverProof(game, steps, settling, target)
        rules = SYMMETRIC_COVER_RULES if is_symmetric else COVER_RULES
    later_steps = steps.until_qed(proof) if ends_claim else iter(steps.next, ["qed"])
    for step in chain([first_step], later_steps):
        rule_for(step, rules, "this proof about covers")(proof, step)
        if not proof.path:
            return
    raise MalformedError("'qed' is no step of this proof about covers")


def specifying(game: StatedGame, responses: Any) -> Settling:
    """Covers are then specifying sets: given these answers, one value a query, they leave rows of one label at most.

    Two rows of different labels must be settled if any answer rules one of them out.
    """
    table = game.table
    responses = integers(responses, table.values, table.queries)

    @cache
    def removing(row: int) -> int:
        answers = enumerate(zip(table.columns, responses, strict=True))
        return mask_of(query for query, (column, value) in answers if value not in table.allowed(column[row]))

    def settling(row: int, other: int) -> int:
        mask = removing(row) | removing(other)
        require(game.labels[row] != game.labels[other] and mask, "a pair need not be settled")
        return mask

    return settling


def parting(game: StatedGame) -> Settling:
    """Covers are then panels: they part every two rows of different labels whose cells are disjoint at some query."""
    table = game.table
    responses = cache(lambda entry: mask_of(table.allowed(entry)))

    @cache
    def cells(row: int) -> list[int]:
        return [responses(column[row]) for column in table.columns]

    def settling(row: int, other: int) -> int:
        pairs = enumerate(zip(cells(row), cells(other), strict=True))
        mask = mask_of(query for query, (ours, theirs) in pairs if not ours & theirs)
        require(game.labels[row] != game.labels[other] and mask, "a pair need not be parted")
        return mask

    return settling
