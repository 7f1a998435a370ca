from fractions import Fraction
from math import ceil

from hdsolve.certificates.checker import *  # noqa: F403
from hdsolve.certificates.checker import CLAIMS, Game, Steps, Table

# ---- The haystack dimension ----


class Scope(NamedTuple):
    """An assumption that is being refuted, and what held before it was made."""

    step: Step
    low: int
    high: int
    inside: int
    outside: int
    bans: int
    symmetries: int


class Refutation:
    """A proof that no set S has k(S) ≤ k and |S| > U·k for any k; for HD*, that no weights total over U with k = 1.

    A block *holds* if at most k rows of S lie outside it. Every query has a block that holds.
    """

    def __init__(self, game: Game, upper: Fraction, fractional: bool, steps: Steps) -> None:
        self.game, self.fractional, self.steps = game, fractional, steps
        self.p, self.q = upper.numerator, upper.denominator
        self.last = ceil(game.rows / upper) - 1  # No larger k has enough rows.
        self.low, self.high = 1, 1 if fractional else game.rows
        self.inside = self.outside = 0
        self.assumed: dict[int, int] = {}
        self.banned: dict[tuple[int, int], None] = {}  # In the order of banning.
        self.symmetries: list[Symmetry] = []
        self.scopes: list[Scope] = []
        self.refuted = False

    def check(self, step: Step) -> None:
        rules = {"assume": self.assume, "upto": self.upto, "with": self.force, "bound": self.bound}
        rules |= {"drop": self.drop, "cases": self.cases, "orbit": self.orbit}
        rules |= {"symmetry": self.symmetry, "product": self.product}
        while step != ["qed"]:
            require(not self.refuted, "the search goes on after it is complete")
            well_formed(step[0] in rules, f"{step[0]!r:.40} is no step of a search")
            rules[step[0]](step)
            step = self.steps.next()
        require(self.refuted, "the search leaves a case open")

    def block(self, query: Any, block: Any) -> int:
        blocks = self.game.blocks(integer(query, self.game.table.queries))
        return blocks[integer(block, len(blocks))]

    def open(self, step: Step) -> None:
        state = self.low, self.high, self.inside, self.outside, len(self.banned), len(self.symmetries)
        self.scopes.append(Scope(step, *state))

    def assume(self, step: Step) -> None:
        _, query, block = array(step, 3)
        rows = self.block(query, block)
        require(query not in self.assumed, "a query is assumed twice")
        self.open(step)
        self.assumed[query] = rows

    def upto(self, step: Step) -> None:
        self.open(step)
        self.high = integer(array(step, 2)[1])
        require(self.low <= self.high < self.scopes[-1].high, "the range of k is not split inside it")

    def force(self, step: Step) -> None:
        row = 1 << integer(array(step, 2)[1], self.game.rows)
        require(not self.fractional and not row & (self.inside | self.outside), "the row is not free")
        self.open(step)
        self.inside |= row

    def close(self) -> None:
        """The innermost assumption is refuted: forget what followed from it, and keep its negation."""
        if not self.scopes:
            self.refuted = True
            return
        step, self.low, self.high, self.inside, self.outside, bans, symmetries = self.scopes.pop()
        while len(self.banned) > bans:
            self.banned.popitem()
        del self.symmetries[symmetries:]
        if step[0] == "assume":
            del self.assumed[step[1]]
            self.banned[step[1], step[2]] = None
        elif step[0] == "upto":
            self.low = step[1] + 1
        else:
            self.outside |= 1 << step[1]

    def cases(self, step: Step) -> None:
        query = integer(array(step, 2)[1], self.game.table.queries)
        for block in range(len(self.game.blocks(query))):
            require((query, block) in self.banned, "a block of the query is not refuted")
        self.close()

    def weigh(self, scale: Any, multipliers: Any, extra: int, upto: int) -> tuple[dict[int, int], int]:
        """The free rows by M − ℓ(f), where that is positive, and how much they may add if k ≤ `upto` is refuted.

        `extra` is a further multiplier, which counts in Σλ and, for now, against every forced row.
        """
        numbers, total = integers(multipliers), extra
        well_formed(len(numbers) % 2 == 0, "multipliers come in pairs")
        forced = (integer(scale) - extra) * self.inside.bit_count()
        short = {scale: self.game.everyone & ~(self.inside | self.outside)}
        for query, multiplier in zip(numbers[::2], numbers[1::2], strict=True):
            require(query in self.assumed, "a multiplier names a query that is not assumed")
            block, before, short = self.assumed[query], short, {}
            total += multiplier
            forced -= multiplier * (self.inside & ~block).bit_count() if self.inside else 0
            for amount, rows in before.items():
                if kept := rows & block:
                    short[amount] = short.get(amount, 0) | kept
                if amount > multiplier and kept != rows:
                    short[amount - multiplier] = short.get(amount - multiplier, 0) | rows ^ kept
        if self.fractional:
            require(scale, "the scale is 0")
            return short, scale * self.p // self.q - total
        # The room is linear along steps of q, so the q values at each end of the range decide.
        ks = range(self.low, min(upto, self.last) + 1)
        room = (scale * (self.p * k // self.q + 1) - k * total - 1 for k in (*ks[: self.q], *ks[-self.q :]))
        return short, min(room, default=(scale + total) * self.game.rows + forced) - forced

    def bound(self, step: Step) -> None:
        _, upto, scale, multipliers = array(step, 4)
        require(integer(upto) >= self.low, "the bound refutes no k")
        if self.steps.mine():
            short, room = self.weigh(scale, multipliers, 0, min(upto, self.high))
            require(sum(a * rows.bit_count() for a, rows in short.items()) <= room, "the multipliers do not refute the node")
        self.low = upto + 1
        if upto >= self.high:
            self.close()

    def drop(self, step: Step) -> None:
        _, query, blocks, extra, scale, multipliers = array(step, 6)
        known = self.game.blocks(integer(query, self.game.table.queries))
        if self.steps.mine():
            short, room = self.weigh(scale, multipliers, integer(extra), self.high)
            gains = {extra: self.inside}
            for amount, rows in short.items():
                room -= max(0, amount - extra) * rows.bit_count()
                gains[min(amount, extra)] = gains.get(min(amount, extra), 0) | rows
            for block in integers(blocks, len(known)):
                gained = sum(gain * (rows & known[block]).bit_count() for gain, rows in gains.items())
                require(gained <= room, "the multipliers do not refute a block")
        for block in integers(blocks, len(known)):
            self.banned[query, block] = None

    def symmetry(self, step: Step) -> None:
        self.symmetries.append(read_symmetry(self.game, step))

    def product(self, step: Step) -> None:
        self.symmetries.append(read_product(self.symmetries, step))

    def image(self, symmetry: Symmetry, query: int, rows: int) -> tuple[int, int]:
        """Where a block goes. Symmetries carry blocks to blocks, so one of its rows tells."""
        query, row = symmetry.queries[query], symmetry.rows[rows.bit_length() - 1]
        return query, next((i for i, block in enumerate(self.game.blocks(query)) if block >> row & 1), 0)

    def orbit(self, step: Step) -> None:
        _, query, block, numbers = array(step, 4)
        self.block(query, block)
        require((query, block) in self.banned, "the orbit starts from a block that is not refuted")
        require(not self.inside, "an orbit is taken while a row is forced in")
        generators = [self.symmetries[i] for i in set(integers(numbers, len(self.symmetries)))]
        for generator in generators:
            for assumed, rows in self.assumed.items():
                require(self.block(*self.image(generator, assumed, rows)) == rows, "a symmetry moves an assumed block")
        reached, seen = [(query, block)], {(query, block)}
        for query, block in reached:
            self.banned[query, block] = None
            images = {self.image(generator, query, self.game.blocks(query)[block]) for generator in generators}
            reached += images - seen
            seen |= images


def check_haystack(table: Table, fields: Fields, steps: Steps) -> str:
    goal, eps, side, fractional, lower, upper = record(fields, "goal", "eps", "side", "fractional", "lower", "upper")
    well_formed(type(fractional) is bool and goal != "identify", "HD needs the goal max or guess, and fractional true or false")
    game, lower, upper = Game(table, goal, rational(eps), side), rational(lower), rational(upper)
    rows, weights = steps.expect("witness", 2)
    require(row_set(rows, table.rows), "the witness is empty")
    require(all(integers(weights, None if fractional else 2, len(rows))), "a row of the witness has no weight")
    require(0 < lower * game.removal(rows, weights) <= sum(weights), "the witness does not reach the lower bound")
    require(lower <= upper, "the bounds cross")
    step = steps.next()
    if step[0] == "plan":
        require(max(game.replay(array(step, 2)[1])) <= upper, "the plan is deeper than the upper bound")
        steps.expect("qed", 0)
    else:
        Refutation(game, upper, fractional, steps).check(step)
    name = "HD" + ("" if not rational(eps) else "-" if side == "lower" else "+") + "*" * fractional
    stated = f"{name} = {lower}" if lower == upper else f"{lower} <= {name} <= {upper}"
    return f"{stated} under the goal {goal}" + (f", at eps = {eps}" if rational(eps) else "")


CLAIMS["hd"] = check_haystack
