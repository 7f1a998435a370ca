#!/usr/bin/env python3
"""Check an hdsolve certificate: python checker.py CERTIFICATE

This file stands alone. It uses the standard library only, shares no code with the solvers, does no search and
computes with integers and fractions. docs/certificates.md defines the format and says why each step is sound.

Exit 0: every claim is proved. Exit 1: a proof is wrong. Exit 2: the file is malformed or truncated.
A set of rows is an int whose bit f stands for row f.
"""

import gzip
import heapq
import json
import math
import re
import struct
import sys
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from operator import eq, itemgetter, mul
from pathlib import Path
from typing import IO, Any, NamedTuple

FORMAT = "hdsolve-certificate"
VERSION = 1
MAX_BYTES = 64 * 2**30
MAX_LINE_BYTES = 256 * 2**20

Step = list[Any]
Fields = dict[str, Any]


class CertificateError(ValueError):
    """The certificate proves nothing."""


class MalformedError(CertificateError):
    """The file does not follow the format, or is cut short."""


class WrongProofError(CertificateError):
    """The file is well formed, but a step does not follow."""


# ---- Reading ----


def well_formed(condition: object, reason: str) -> None:
    if not condition:
        raise MalformedError(reason)


def require(condition: object, reason: str) -> None:
    if not condition:
        raise WrongProofError(reason)


def integer(value: Any, stop: int | None = None) -> int:
    """A whole number from 0, below `stop` if that is given. JSON's `true` is not one."""
    if type(value) is not int or value < 0 or (stop is not None and value >= stop):
        wanted = "0 or more" if stop is None else f"from 0 to {stop - 1}"
        raise MalformedError(f"{value!r:.40} is not a whole number {wanted}")
    return value


def array(value: Any, length: int | None = None) -> list[Any]:
    if type(value) is not list or (length is not None and len(value) != length):
        raise MalformedError(
            f"{value!r:.40} is not a list" + ("" if length is None else f" of {length} items")
        )
    return value


def integers(value: Any, stop: int | None = None, length: int | None = None) -> list[int]:
    return [integer(item, stop) for item in array(value, length)]


def strings(value: Any, length: int | None = None) -> list[str]:
    well_formed(
        all(type(item) is str for item in array(value, length)), "a list of strings holds something else"
    )
    return list(value)


def rational(value: Any) -> Fraction:
    spelled = type(value) is str and re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", value)
    well_formed(spelled, f'{value!r:.40} is not a rational such as "5/2"')
    return Fraction(value)


def record(value: Any, *names: str) -> list[Any]:
    """The members of an object that has exactly these names."""
    well_formed(
        type(value) is dict and set(value) == set(names), f"expected an object with {', '.join(names)}"
    )
    return [value[name] for name in names]


def _no_floats(text: str) -> None:
    raise MalformedError(f"{text:.40} is not an integer")


def _no_repeats(pairs: list[tuple[str, Any]]) -> Fields:
    well_formed(len(dict(pairs)) == len(pairs), "an object repeats a key")
    return dict(pairs)


class Steps:
    """The lines of a certificate, one step at a time.

    Checker `share` of `shares` answers for every `shares`-th independent part, and may pass over the others.
    """

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, share: int, shares: int, max_bytes: int) -> None:
        self._readline = stream.readline
        self._share, self._shares, self._parts = share, shares, 0
        self._max_bytes = self._bytes_left = max_bytes
        decoder = json.JSONDecoder(
            parse_float=_no_floats, parse_constant=_no_floats, object_pairs_hook=_no_repeats
        )
        self._decode = decoder.raw_decode
        self.line = 0

    def raw(self) -> bytes:
        """The next line, unparsed; empty at the end of the file."""
        text = self._readline(MAX_LINE_BYTES)
        self.line += 1
        self._bytes_left -= len(text)
        if self._bytes_left < 0:
            raise MalformedError(
                f"it unpacks to over {self._max_bytes} bytes; raise the limit with --max-bytes"
            )
        if len(text) == MAX_LINE_BYTES:
            raise MalformedError(f"a line is past the limit of {MAX_LINE_BYTES} bytes")
        return text

    def next(self) -> Step:
        text = self.raw().decode().strip()
        if not text:
            raise MalformedError("the file is cut short, or has an empty line")
        step, end = self._decode(text)
        if end != len(text) or type(step) is not list or not step or type(step[0]) is not str:
            raise MalformedError("a line must be one list that starts with the name of a step")
        return step

    def expect(self, name: str, arguments: int) -> list[Any]:
        """The arguments of the next step, which must be `name`."""
        step = self.next()
        well_formed(step[0] == name, f"expected the step {name!r}, found {step[0]!r:.40}")
        return array(step[1:], arguments)

    def until_qed(self) -> Iterator[Step]:
        while (step := self.next()) != ["qed"]:
            yield step

    def mine(self) -> bool:
        """Whether the next independent part is this checker's to check."""
        self._parts += 1
        return self._parts % self._shares == self._share


# ---- Tables, goals and symmetry ----


def members(rows: int) -> list[int]:
    """The rows of a set, ascending."""
    return [match.start() for match in re.finditer("1", f"{rows:b}"[::-1])]


def row_set(value: Any, rows: int) -> int:
    """The set that a list of distinct rows spells."""
    listed = integers(value, rows)
    well_formed(len(set(listed)) == len(listed), "a set of rows repeats a row")
    return sum(1 << row for row in listed)


class Table:
    """Distinct rows by queries. `columns[x][f]` indexes `numbers` (ascending) followed by `texts`."""

    def __init__(self, steps: Steps) -> None:
        (header,) = steps.expect("table", 1)
        rows, queries, numbers, texts, labels = record(
            header, "rows", "queries", "numbers", "texts", "labels"
        )
        self.row_names, self.query_names = strings(rows), strings(queries)
        self.rows, self.queries = len(rows), len(queries)
        self.numbers, self.texts = [rational(number) for number in array(numbers)], strings(texts)
        self.labels = None if labels is None else strings(labels, self.rows)
        well_formed(self.rows and self.queries, "the table is empty")
        well_formed(self.numbers == sorted(set(self.numbers)), "the table's numbers do not ascend")
        well_formed(len(set(texts)) == len(texts), "the table repeats a text")
        self.columns = [self._column(*steps.expect("column", 1)) for _ in queries]
        distinct = {struct.pack(f"{self.queries}I", *row) for row in zip(*self.columns, strict=True)}
        well_formed(len(distinct) == self.rows, "the table repeats a row")

    def _column(self, digits: Any) -> Sequence[int]:
        count = len(self.numbers) + len(self.texts)
        width, letter = (1, "B") if count <= 2**8 else (2, "H") if count <= 2**16 else (4, "I")
        well_formed(
            type(digits) is str and len(digits) == 2 * width * self.rows, "a column has the wrong length"
        )
        packed = bytes.fromhex(digits)
        well_formed(len(packed) == width * self.rows, "a column holds white space")
        column: Sequence[int] = packed if width == 1 else struct.unpack(f">{self.rows}{letter}", packed)
        well_formed(max(column) < count, "a column names a value that the table lacks")
        return column


class Game:
    """A table under a goal. Under `guess`, query `table.queries + f` is the guess of row f."""

    def __init__(self, table: Table, goal: Any, eps: Fraction = Fraction(0), side: Any = "lower") -> None:
        well_formed(goal in ("max", "guess", "identify"), f"{goal!r:.40} is not a goal")
        well_formed(side in ("lower", "upper") and eps >= 0 and (goal == "max" or not eps), "bad eps or side")
        well_formed(goal != "max" or not table.texts, "the goal max needs a table of numbers")
        well_formed(goal == "identify" or table.labels is None, "labels go with the goal identify only")
        self.table, self.goal, self.rows = table, goal, table.rows
        self.queries = table.queries + (table.rows if goal == "guess" else 0)
        self.everyone = (1 << table.rows) - 1
        self.labels: Sequence[object] = table.labels or range(table.rows)
        self.window = 2 * eps if side == "upper" else Fraction(0)
        self._finishing = [len(table.numbers) + len(table.texts)] * table.rows
        if goal == "max":
            slack = eps if side == "lower" else 0
            best = map(max, zip(*table.columns, strict=True))
            self._finishing = [bisect_left(table.numbers, table.numbers[top] - slack) for top in best]
        self._blocks: dict[int, list[int]] = {}

    def responses(self, query: int) -> list[int]:
        """For each row, the index of its entry at a query, or −1 if the query finishes it."""
        if query >= self.table.queries:
            return [-(row == query - self.table.queries) for row in range(self.rows)]
        pairs = zip(self.table.columns[query], self._finishing, strict=True)
        return [entry if entry < finishing else -1 for entry, finishing in pairs]

    def blocks(self, query: int) -> list[int]:
        """The maximal sets of rows that survive a query together, by ascending entry. There is at least one."""
        if query not in self._blocks:
            groups: dict[int, int] = {}
            for row, entry in enumerate(self.responses(query)):
                groups[entry] = groups.get(entry, 0) | 1 << row
            entries = sorted(set(groups) - {-1})
            blocks = [groups[entry] for entry in entries]
            if self.window:
                values, widest = [self.table.numbers[entry] for entry in entries], {}
                for low in reversed(range(len(values))):
                    widest[bisect_right(values, values[low] + self.window)] = low
                blocks = [sum(blocks[low:high]) for high, low in sorted(widest.items())]
            self._blocks[query] = blocks or [0]
        return self._blocks[query]

    def done(self, rows: int) -> bool:
        """Whether a set of rows needs no further query."""
        if self.goal != "identify":
            return not rows
        return len({self.labels[row] for row in members(rows)}) <= 1

    def replay(self, plan: Any) -> list[int]:
        """How many queries a plan, its queries in preorder, asks of each row."""
        require(not self.window, "a plan needs blocks that do not overlap")
        queries, depths = integers(plan, self.queries)[::-1], [0] * self.rows
        waiting = [list(range(self.rows))]
        while waiting:
            rows = waiting.pop()
            if self.goal == "identify" and len({self.labels[row] for row in rows}) == 1:
                continue
            require(queries, "the plan ends before every row is finished")
            query = queries.pop()
            groups: dict[int, list[int]] = {}
            for row in rows:
                depths[row] += 1
                if query >= self.table.queries:
                    if row != query - self.table.queries:
                        groups.setdefault(0, []).append(row)
                elif (entry := self.table.columns[query][row]) < self._finishing[row]:
                    groups.setdefault(entry, []).append(row)
            waiting += [groups[entry] for entry in sorted(groups, reverse=True)]
        require(not queries, "the plan goes on after every row is finished")
        return depths

    def removal(self, rows: list[int], weights: list[int] | None = None) -> int:
        """k(S): the most rows of S, or weight, that some query removes whatever its response."""
        weighted = list(zip(rows, weights or [1] * len(rows), strict=True))
        total = sum(weight for _, weight in weighted)
        kept = total - max(weights or [1])  # Every row has a query that finishes it.
        for column in self.table.columns:
            counts: dict[int, int] = {}
            for row, weight in weighted:
                if column[row] < self._finishing[row]:
                    counts[column[row]] = counts.get(column[row], 0) + weight
            sizes = list(counts.values())
            if self.window:
                values = [(self.table.numbers[entry], count) for entry, count in counts.items()]
                sizes = [sum(c for v, c in values if low <= v <= low + self.window) for low, _ in values]
            kept = min(kept, max(sizes, default=0))
        return total - kept


class Symmetry(NamedTuple):
    """Permutations of the rows and of the table's queries that carry blocks to blocks."""

    rows: Sequence[int]
    queries: Sequence[int]

    def then(self, other: "Symmetry") -> "Symmetry":
        return Symmetry(_gather(other.rows, self.rows), _gather(other.queries, self.queries))

    def inverse(self) -> "Symmetry":
        return Symmetry(*(sorted(range(len(images)), key=images.__getitem__) for images in self))


def _gather(items: Sequence[int], at: Sequence[int]) -> Sequence[int]:
    return itemgetter(*at)(items) if len(at) > 1 else [items[at[0]]]


def _same_partition(ours: Sequence[object], theirs: Sequence[object]) -> bool:
    return len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs))


def read_symmetry(game: Game, step: Step) -> Symmetry:
    """["symmetry", rows, queries]: a generator, checked against the whole table and its labels."""
    table = game.table
    _, rows, queries = array(step, 3)
    rows, queries = integers(rows, table.rows, table.rows), integers(queries, table.queries, table.queries)
    require(
        len(set(rows)) == table.rows and len(set(queries)) == table.queries, "a symmetry is no permutation"
    )
    require(not game.window, "symmetry needs blocks that do not overlap")
    require(_same_partition(game.labels, [game.labels[row] for row in rows]), "a symmetry breaks the labels")
    for query, image in enumerate(queries):
        # The extra pair ties finished rows to finished rows.
        ours, theirs = [-1, *game.responses(query)], [-1, *_gather(game.responses(image), rows)]
        require(
            _same_partition(ours, theirs), f"a symmetry does not carry the blocks of query {query} to blocks"
        )
    return Symmetry(rows, queries)


def read_product(known: Sequence[Symmetry], step: Step) -> Symmetry:
    """["product", word]: known symmetries applied from left to right. 2i is the i-th, and 2i + 1 its inverse."""
    word = integers(array(step, 2)[1], 2 * len(known))
    well_formed(word, "a product is empty")
    factors = {
        letter: known[letter // 2].inverse() if letter % 2 else known[letter // 2] for letter in set(word)
    }
    product = factors[word[0]]
    for letter in word[1:]:
        product = product.then(factors[letter])
    return product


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
        self.last = math.ceil(game.rows / upper) - 1  # No larger k has enough rows.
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
            require(
                sum(a * rows.bit_count() for a, rows in short.items()) <= room,
                "the multipliers do not refute the node",
            )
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
                require(
                    self.block(*self.image(generator, assumed, rows)) == rows,
                    "a symmetry moves an assumed block",
                )
        reached, seen = [(query, block)], {(query, block)}
        for query, block in reached:
            self.banned[query, block] = None
            images = {
                self.image(generator, query, self.game.blocks(query)[block]) for generator in generators
            }
            reached += images - seen
            seen |= images


def check_haystack(table: Table, fields: Fields, steps: Steps) -> str:
    goal, eps, side, fractional, lower, upper = record(
        fields, "goal", "eps", "side", "fractional", "lower", "upper"
    )
    well_formed(
        type(fractional) is bool and goal != "identify",
        "HD needs the goal max or guess, and fractional true or false",
    )
    game, lower, upper = Game(table, goal, rational(eps), side), rational(lower), rational(upper)
    rows, weights = steps.expect("witness", 2)
    require(row_set(rows, table.rows), "the witness is empty")
    require(
        all(integers(weights, None if fractional else 2, len(rows))), "a row of the witness has no weight"
    )
    require(
        0 < lower * game.removal(rows, weights) <= sum(weights), "the witness does not reach the lower bound"
    )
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


# ---- One given strategy ----


def _counted_floors(game: Game, weights: list[int]) -> tuple[int, int]:
    """Bounds on the depth and on the weighted total of every tree, from the widest split of any query."""
    width, finishes, depth, total = 1, 1, 0, 0
    for query in range(game.table.queries):
        entries = game.responses(query)
        width, finishes = max(width, len(set(entries) - {-1})), max(finishes, entries.count(-1))
    if game.goal != "identify":
        # Level d has at most width^(d − 1) queries, and the heaviest rows are best finished first.
        waiting = sorted(weights)
        while waiting:
            depth += 1
            total += depth * sum(waiting[-finishes:])
            del waiting[-finishes:]
            finishes *= width
        return depth, total
    # A tree gives the labels a prefix code, which is no better than Huffman's.
    pooled = dict.fromkeys(game.labels, 0)
    for label, weight in zip(game.labels, weights, strict=True):
        pooled[label] += weight
    while max(width, 2) ** depth < len(pooled):
        depth += 1
    waiting = sorted([*pooled.values(), *[0] * ((1 - len(pooled)) % max(width - 1, 1))])
    while len(waiting) > 1:
        merged = sum(heapq.heappop(waiting) for _ in range(max(width, 2)))
        heapq.heappush(waiting, merged)
        total += merged
    return depth, total


def _overlapping_depth(game: Game, steps: Steps) -> int:
    """["ask", node, query, children] for each node: the most queries asked, whatever numbers are answered."""
    table, worst = game.table, 0
    waiting = {0: (game.everyone, 0)}
    while waiting:
        node, query, children = steps.expect("ask", 3)
        require(integer(node) in waiting, f"nothing leads to node {node}")
        rows, asked = waiting.pop(node)
        entries, groups = game.responses(integer(query, game.queries)), dict[int, int]()
        for row in members(rows):
            groups[entries[row]] = groups.get(entries[row], 0) | 1 << row
        groups.pop(-1, None)
        values, blocks = (
            [table.numbers[entry] for entry in sorted(groups)],
            [groups[e] for e in sorted(groups)],
        )
        require(len(array(children)) == len(values), "a node needs one child for each surviving entry")
        worst = max(worst, asked + 1)
        for low, child in enumerate(children):
            block = sum(blocks[low : bisect_right(values, values[low] + game.window)])
            if child is None:  # Asking a maximum of each row in turn finishes them all.
                worst = max(worst, asked + 1 + block.bit_count())
            else:
                others, before = waiting.get(integer(child), (0, 0))
                waiting[child] = others | block, max(before, asked + 1)
    return worst


def _witnessed_floors(game: Game, listed: Any) -> tuple[Fraction, Fraction]:
    """Bounds on the depth and on the randomized value from a set of rows, which may be empty."""
    rows = members(row_set(listed, game.rows))
    if not rows:
        return Fraction(0), Fraction(0)
    require(game.goal != "identify", "a witness bounds nothing under the goal identify")
    ratio = Fraction(len(rows), game.removal(rows))
    return Fraction(-(-ratio // 1)), sum(
        (max(Fraction(0), 1 - t / ratio) for t in range(len(rows))), Fraction(0)
    )


def check_strategy(table: Table, fields: Fields, steps: Steps) -> str:
    names = "goal", "eps", "objective", "weights", "lower", "upper"
    goal, eps, objective, prior, lower, upper = record(fields, *names)
    game = Game(table, goal, rational(eps), "upper")
    objectives = ["depth"] if game.window else ["depth", "average", "randomized"]
    well_formed(objective in objectives, f"{objective!r:.40} is not an objective here")
    well_formed(prior is None or objective == "average", "weights go with the average only")
    weights = [1] * game.rows if prior is None else integers(prior, length=game.rows)
    well_formed(any(weights), "the weights are all 0")
    witnessed = _witnessed_floors(game, *steps.expect("witness", 1))
    depth, total = _counted_floors(game, weights)
    average = Fraction(total, sum(weights))
    floors = {
        "depth": max(witnessed[0], Fraction(depth)),
        "average": average,
        "randomized": max(witnessed[1], average),
    }
    require(rational(lower) <= floors[objective], f"the lower bound proved is only {floors[objective]}")
    depths = [_overlapping_depth(game, steps)] if game.window else game.replay(*steps.expect("plan", 1))
    cost = Fraction(max(depths))
    if objective == "average":
        cost = Fraction(
            sum(weight * asked for weight, asked in zip(weights, depths, strict=True)), sum(weights)
        )
    require(cost <= rational(upper), f"the strategy costs {cost}")
    steps.expect("qed", 0)
    what = {"depth": "depth", "average": "average", "randomized": "expectation on its worst row"}[objective]
    setting = (
        f"goal {goal}" + (f", ε = {eps}" if game.window else "") + ("" if prior is None else ", given prior")
    )
    return f"A strategy has {what} at most {upper}, and none has less than {lower} ({setting})"


# ---- The least depth of a tree ----

BINARY_DIGITS = bytes.maketrans(b"\0\1", b"01")


class Core(NamedTuple):
    """The rows that answer every query of the set `whole` as the row `anchor` does need `need` queries."""

    need: int
    anchor: int
    whole: int


class DepthProof:
    """Lemmas about finishing rows with the table's own queries. The row `guessed` is in none of them."""

    def __init__(self, game: Game, guessed: int | None) -> None:
        self.game, self.guessed, self.queries = game, guessed, game.table.queries
        self.cores: list[Core] = []
        self.symmetries: list[Symmetry] = []
        self.columns = [game.responses(query) for query in range(self.queries)]
        self.width = max(len(set(column) - {-1}) for column in self.columns)
        self.finished = max(column.count(-1) for column in self.columns)
        self.answers = lru_cache(None)(lambda row: [column[row] for column in reversed(self.columns)])
        self.together = lru_cache(2**31 // (self.queries + 2000))(self._together)

    def _together(self, one: int, other: int) -> int:
        """The set of queries that leave two rows in one block."""
        ours = self.answers(one)
        if one == other:
            return int(bytes(entry >= 0 for entry in ours).translate(BINARY_DIGITS), 2)
        same = int(bytes(map(eq, ours, self.answers(other))).translate(BINARY_DIGITS), 2)
        return same & self.together(one, one)

    def listed(self, value: Any) -> list[int]:
        rows = integers(value, self.game.rows)
        require(self.guessed not in rows, "a lemma holds the row that is guessed first")
        return rows

    def whole(self, anchor: int, rows: list[int]) -> int:
        whole = -1
        for row in rows:
            whole &= self.together(anchor, row)
        return whole

    def capacity(self, rows: list[int], depth: int, width: int, finished: int, removed: int) -> int:
        """How many of some rows a tree finishes at most, if no query does better than the three figures."""
        distinct = len({self.game.labels[row] for row in rows}) == len(rows)
        require(distinct, "a count holds two rows of one label")
        room = int(self.game.goal != "max")
        for _ in range(depth):
            room = min(finished + width * room, removed + room, len(rows))
        return room

    def count(self, step: Step) -> None:
        need, rows = integer(array(step, 3)[1], self.game.rows + 1), self.listed(step[2])
        require(need > 0 and rows, "a count is empty")
        room = self.capacity(rows, min(need - 1, len(rows)), self.width, self.finished, len(rows))
        require(room < len(rows) >= need, "a count has too few rows")
        self.cores.append(Core(need, rows[0], self.whole(rows[0], rows)))

    def cases(self, step: Step, mine: bool) -> None:
        need, rows = integer(array(step, 5)[1], self.game.rows + 1), self.listed(step[3])
        children = [self.cores[number] for number in integers(step[2], len(self.cores))]
        symmetries = [self.symmetries[number] for number in integers(step[4], len(self.symmetries))]
        require(need > 1 and (children or rows), "the cases are empty")
        anchor = rows[0] if rows else children[0].anchor
        whole = of_rows = self.whole(anchor, rows)
        failing = 0
        for child in children:
            require(child.need >= need - 1, "a case cites a lemma that is too weak")
            whole &= child.whole & self.together(anchor, child.anchor)
            failing |= child.whole
        self.cores.append(Core(need, anchor, whole))
        if mine:
            if symmetries:
                require(whole == of_rows, "a case lies outside the symmetric set")
                failing = self.orbits(failing, set(rows), symmetries)
            if failing + 1 < 1 << self.queries:
                require(rows, "a query has no case")
                self.overfull(members((1 << self.queries) - 1 - failing), rows, need)

    def orbits(self, failing: int, rows: set[int], symmetries: list[Symmetry]) -> int:
        for symmetry in symmetries:
            kept = {symmetry.rows[row] for row in rows} == rows
            require(kept, "a symmetry moves the set of a lemma")
            fixed = self.guessed is None or symmetry.rows[self.guessed] == self.guessed
            require(fixed, "a symmetry moves the row that is guessed first")
        waiting = members(failing)
        reached = set(waiting)
        while waiting:
            query = waiting.pop()
            images = {symmetry.queries[query] for symmetry in symmetries} - reached
            reached |= images
            waiting += images
        return sum(1 << query for query in reached)

    def overfull(self, queries: list[int], rows: list[int], need: int) -> None:
        """Each of these queries must leave a block that is too large for the rest of a shallower tree."""
        largest, width, finished = [], 0, 0
        for answers in zip(*map(self.answers, rows), strict=True):
            sizes = Counter(answers)
            finished = max(finished, sizes.pop(-1, 0))
            largest.append(max(sizes.values(), default=0))
            width = max(width, len(sizes))
        room = self.capacity(rows, need - 2, width, finished, len(rows) - min(largest))
        require(all(largest[~query] > room for query in queries), "a query has no case")


def check_depth(table: Table, fields: Fields, steps: Steps) -> str:
    goal, first, cap, lower, upper = record(fields, "goal", "first", "max_depth", "lower", "upper")
    game = Game(table, goal)
    first, cap = (
        (None if first is None else integer(first, game.queries)),
        cap if cap is None else integer(cap),
    )
    well_formed(lower is not None or (upper is None and cap is not None), "only a cap can be infeasible")
    if upper is not None:
        (plan,) = steps.expect("plan", 1)
        depth = max(game.replay(plan))
        require(first is None or plan[:1] in ([], [first]), "the plan starts with another query")
        require(depth <= rational(upper) and (cap is None or depth <= cap), "the plan is deeper than claimed")
    wanted = integer(cap) + 1 if lower is None else rational(lower)
    require(wanted <= _proved_depth(game, first, steps), "the lemmas do not reach the lower bound")
    start = "" if first is None else f" that starts with {_depth_query_name(table, first)}"
    if lower is None:
        return f"Under {goal}, no tree{start} has depth {cap} or less"
    span = f"at least {lower}" if upper is None else lower if lower == upper else f"from {lower} to {upper}"
    return f"Under {goal}, the least depth of a tree{start} is {span}"


def _depth_query_name(table: Table, query: int) -> str:
    if query < table.queries:
        return table.query_names[query]
    return f"the guess of {table.row_names[query - table.queries]}"


def _proved_depth(game: Game, first: int | None, steps: Steps) -> int:
    """The depth that the last lemma shows every tree to reach."""
    guessed = first - game.table.queries if first is not None and first >= game.table.queries else None
    proof = DepthProof(game, guessed)
    for step in steps.until_qed():
        if step[0] == "count":
            proof.count(step)
        elif step[0] == "cases":
            proof.cases(step, steps.mine())
        elif step[0] == "symmetry":
            proof.symmetries.append(read_symmetry(game, step))
        else:
            well_formed(step[0] == "product", f"{step[0]!r:.40} is no step of a depth claim")
            proof.symmetries.append(read_product(proof.symmetries, step))
    need, _, whole = proof.cores[-1] if proof.cores else (0, 0, 0)
    if guessed is not None:
        return need + min(game.rows, 2)
    if game.done(game.everyone):
        return 0
    if first is not None:
        need = max(1, need + (whole >> first & 1))
    return need + 1 if game.goal == "guess" else max(need, 1)


# ---- The least average, and the randomized game ----

# The most blocks that one query leaves of a set, and the most rows of it that one query finishes.
Shape = tuple[int, int]


def shape_of(answers: Sequence[int]) -> Shape:
    return len(set(answers)) - (0 in answers), answers.count(0)


def widest_shape(shapes: Iterable[Shape]) -> Shape:
    blocks, finished = zip((1, 1), *set(shapes), strict=True)
    return max(blocks), max(finished)


def count_levels(goal: str, shape: Shape, size: int) -> tuple[list[int], list[int]]:
    """The levels of the ranks below `size`, and how many of `size` rows 0, 1, … queries can finish."""
    blocks, finished = shape
    kinds = {
        "max": [(finished, blocks)],
        "guess": [(1, 1), (0, blocks)],
        "identify": [(blocks, 0), (0, blocks)],
    }
    levels: list[int] = []
    room, earned = [0], 0
    for level in range(1, size + 1):
        more = max(rows * level + parts * earned for rows, parts in kinds[goal])
        levels += [level] * (min(size, more - earned) - len(levels))
        earned = more
        room.append(min(size, max(rows + parts * room[-1] for rows, parts in kinds[goal])))
        if len(levels) == room[-1] == size:
            break
    return levels, room


class CostLemmas:
    """Lower bounds on Σ weight × queries, by set of rows and depth, for the weights divided by `scale`.

    A lemma cites only lemmas on smaller sets, so their order does not matter. `rounded` may be cited too.
    """

    def __init__(
        self, game: Game, weights: list[int], scale: int, rounded: "CostLemmas | None" = None
    ) -> None:
        self.game, self.scale, self.rounded = game, scale, rounded
        self.weights = [weight // scale for weight in weights]
        self.never = sum(self.weights) * (game.rows + 1) + 1  # No tree without a useless query costs so much.
        self.lemmas: dict[tuple[tuple[int, ...], int], tuple[int, str, list[int]]] = {}

    def add(self, step: Step, symmetries: int) -> None:
        name, value, depth, rows, cited = array(step, 5)
        rows = sorted(integers(rows, self.game.rows))
        well_formed(
            len(set(rows)) == len(rows) >= integer(depth) > 0, "a lemma has a bad depth or repeats a row"
        )
        cited = integers(cited, self.game.rows if name == "hides" else symmetries)
        if integer(value) > self.lemmas.get((tuple(rows), depth), (0,))[0]:
            self.lemmas[tuple(rows), depth] = value, name, cited

    def heaviest_first(self, rows: Iterable[int]) -> list[int]:
        return sorted(rows, key=self.weights.__getitem__, reverse=True)

    def bound(self, rows: list[int], depth: int, counting: tuple[list[int], list[int]]) -> int:
        """What counting and the lemmas say of a set."""
        weights = sorted(map(self.weights.__getitem__, rows), reverse=True)
        total, ranked, (levels, room) = 0, weights, counting
        if self.game.goal == "identify":
            heaviest = {self.game.labels[row]: self.weights[row] for row in self.heaviest_first(rows)[::-1]}
            if len(heaviest) <= 1:
                return 0
            ranked = sorted(heaviest.values(), reverse=True)
            total = sum(weights) - sum(ranked)
        if depth < len(room) and len(ranked) > room[depth]:
            return self.never
        total += sum(map(mul, ranked, levels))
        key = tuple(sorted(rows))
        for cap in (min(depth, len(rows)), len(rows)):
            total = max(total, self.lemmas.get((key, cap), (0,))[0])
        if self.rounded is not None:
            total = max(total, self.rounded.scale * self.rounded.bound(rows, depth, counting))
        return total

    def after(self, rows: list[int], answers: Iterable[int], depth: int, counting: Any) -> int:
        """A bound for the trees whose first query gets these answers from the rows; 0 finishes a row."""
        blocks: dict[int, list[int]] = {}
        for row, answer in zip(rows, answers, strict=True):
            if answer:
                blocks.setdefault(answer, []).append(row)
        weight = sum(map(self.weights.__getitem__, rows))
        return weight + sum(self.bound(block, depth - 1, counting) for block in blocks.values())


class CostProof:
    """The steps of a claim that no tree averages less than some value under a prior."""

    def __init__(self, table: Table, goal: Any, max_depth: Any, first: Any, prior: Any) -> None:
        self.game = game = Game(table, goal)
        self.cap = game.rows + 1 if max_depth is None else integer(max_depth)
        self.first = None if first is None else integer(first, game.queries)
        self.weights = [1] * game.rows if prior is None else integers(prior, None, game.rows)
        well_formed(any(self.weights), "the prior has no weight")
        self.rounded = CostLemmas(game, self.weights, 1)
        self.symmetries: list[Symmetry] = []
        self.exact_steps: list[Step] = []
        narrow = len(table.numbers) + len(table.texts) < 2**8
        pack: Callable[[Iterable[int]], Sequence[int]] = bytes if narrow else tuple
        self.pack = pack
        columns = [pack([entry + 1 for entry in game.responses(query)]) for query in range(table.queries)]
        self.answers: list[Sequence[int]] = [pack(row) for row in zip(*columns, strict=True)]
        self.shape = widest_shape(map(shape_of, columns))
        self.finishers = cache(lambda row: [x for x, answer in enumerate(self.answers[row]) if not answer])
        self.keeps_prior = cache(
            lambda i: [self.weights[row] for row in self.symmetries[i].rows] == self.weights
        )
        self.removal = cache(lambda rows: game.removal(list(rows)))

    def read(self, step: Step) -> None:
        if step[0] == "symmetry":
            self.symmetries.append(read_symmetry(self.game, step))
        elif step[0] == "product":
            self.symmetries.append(read_product(self.symmetries, step))
        elif step[0] == "scale":
            well_formed(integer(array(step, 2)[1]) and not self.rounded.lemmas, "a scale is 0, or comes late")
            self.rounded = CostLemmas(self.game, self.weights, step[1])
        elif step[0] in ("needs", "hides"):
            self.rounded.add(step, len(self.symmetries))
        else:
            well_formed(step[0] == "exactly", f"{step[0]!r:.40} is no step of this claim")
            self.exact_steps.append(step)

    def replay(self, plan: Any) -> list[int]:
        depths = self.game.replay(plan)
        require(max(depths) <= self.cap or self.cap > self.game.rows, "a plan is deeper than the cap")
        require(
            self.first is None or plan[:1] in ([], [self.first]), "a plan does not start with the first query"
        )
        return depths

    def conclude(self, steps: Steps, lower: Any) -> None:
        """Check every lemma, and that they give the lower bound. None stands for infinity."""
        exact = CostLemmas(self.game, self.weights, 1, self.rounded)
        for step in self.exact_steps:
            exact.add(step, len(self.symmetries))
        for book in (self.rounded, exact):
            for (rows, depth), (value, name, cited) in book.lemmas.items():
                check = self.check_witness if name == "hides" else self.check_cases
                if steps.mine() and not check(book, book.heaviest_first(rows), depth, value, cited):
                    raise WrongProofError(f"the {name!r} lemma on rows {list(rows)!s:.60} does not follow")
        book = self.rounded if lower is None else exact
        everyone, counting = (
            list(range(self.game.rows)),
            count_levels(self.game.goal, self.shape, self.game.rows),
        )
        total = book.bound(everyone, self.cap, counting)
        if self.first is not None and self.cap and not self.game.done(self.game.everyone):
            answers = [entry + 1 for entry in self.game.responses(self.first)]
            total = max(total, book.after(everyone, answers, self.cap, counting))
        needed = book.never if lower is None else rational(lower) * sum(self.weights)
        require(total >= needed, "the lemmas do not reach the lower bound")

    def check_witness(
        self, book: CostLemmas, rows: list[int], depth: int, value: int, cited: list[int]
    ) -> bool:
        """Some answer to each query removes at most k rows of the witness."""
        if self.game.goal == "identify" or not cited or len(set(cited) & set(rows)) != len(cited):
            return False
        k = self.removal(tuple(cited))
        waits = sum(book.weights[row] * (rank // k) for rank, row in enumerate(book.heaviest_first(cited)))
        return len(cited) > k * depth or value <= waits + sum(book.weights[row] for row in rows)

    def check_cases(
        self, book: CostLemmas, rows: list[int], depth: int, value: int, cited: list[int]
    ) -> bool:
        """Every query costs at least `value`, is of no use, or is the image of one that costs so much."""
        goal, size, weights = self.game.goal, len(rows), [book.weights[row] for row in rows]
        if self.game.done(sum(1 << row for row in rows)):
            return False
        lines, weight = [self.answers[row] for row in rows], sum(weights)
        if goal == "max" and value <= 2 * weight:  # A query that finishes no row costs each of them two.
            counting = count_levels(goal, self.shape, size)
            finishers = {tuple(line[x] for line in lines) for row in rows for x in self.finishers(row)}
            if all(book.after(rows, answers, depth, counting) >= value for answers in finishers):
                return True
        columns = list(map(self.pack, zip(*lines, strict=True)))
        shapes = {answers: shape_of(answers) for answers in set(columns)}
        counting = count_levels(goal, widest_shape(shapes.values()), size)
        for row, own in zip(rows, weights, strict=True) if goal == "guess" else ():
            terms = min(size - 1, weight // own) if own else size - 1
            thin = (terms + 1) * weight - own * terms * (terms + 1) // 2  # Σ (weight − t × own) for t ≤ terms
            if thin < value and book.after(rows, (each != row for each in rows), depth, counting) < value:
                return False
        # No query of a given shape does better than to deal the rows that it leaves evenly among its blocks.
        settled = {(1, 0)}
        for blocks, finished in set(shapes.values()) if goal != "identify" else ():
            dealt = (each * counting[0][rank // blocks] for rank, each in enumerate(weights[finished:]))
            if weight + sum(dealt) >= value:
                settled.add((blocks, finished))
        unsettled = (answers for answers, its_shape in shapes.items() if its_shape not in settled)
        cheap = {answers for answers in unsettled if book.after(rows, answers, depth, counting) < value}
        return not cheap or self.covered(rows, {x for x, each in enumerate(columns) if each in cheap}, cited)

    def covered(self, rows: list[int], open_queries: set[int], cited: list[int]) -> bool:
        """Whether symmetries of the set carry the queries that are not open onto all that are."""
        symmetries = [self.symmetries[i] for i in set(cited)]
        require(all(map(self.keeps_prior, cited)), "a symmetry changes the prior")
        require(
            all({each.rows[row] for row in rows} == set(rows) for each in symmetries),
            "a symmetry moves the set",
        )
        reached = [query for query in range(self.game.table.queries) if query not in open_queries]
        for query in reached:
            images = {each.queries[query] for each in symmetries} & open_queries
            open_queries -= images
            reached += images
        return not open_queries


def cost_statement(what: str, fields: Fields) -> str:
    terms = [f"the goal {fields['goal']}"]
    terms += [f"depth at most {fields['max_depth']}"] * (fields["max_depth"] is not None)
    terms += [] if fields["first"] is None else [f"query number {fields['first'] + 1} first"]
    terms += ["the stated prior"] * (fields.get("prior") is not None)
    lower, upper, start = fields["lower"], fields["upper"], f"With {', '.join(terms)},"
    if lower is None:
        well_formed(upper is None, "a claim that no tree fits has an upper bound")
        return f"{start} there is no tree"
    if upper is None:
        return f"{start} {what} is at least {lower}"
    return f"{start} {what} is " + (upper if lower == upper else f"between {lower} and {upper}")


def check_average(table: Table, fields: Fields, steps: Steps) -> str:
    *options, lower, upper = record(fields, "goal", "max_depth", "first", "prior", "lower", "upper")
    proof = CostProof(table, *options)
    if upper is not None:
        total = sum(map(mul, proof.weights, proof.replay(*steps.expect("plan", 1))))
        require(total <= rational(upper) * sum(proof.weights), "the plan's average is above the upper bound")
    for step in steps.until_qed():
        proof.read(step)
    proof.conclude(steps, lower)
    return cost_statement("the least average number of queries", fields)


def check_randomized(table: Table, fields: Fields, steps: Steps) -> str:
    goal, max_depth, first, lower, upper = record(fields, "goal", "max_depth", "first", "lower", "upper")
    proof = CostProof(table, goal, max_depth, first, array(*steps.expect("prior", 1)))
    mass, expected, shuffles = Fraction(0), [Fraction(0)] * table.rows, []
    for step in steps.until_qed():
        if step[0] == "mix":
            chance = rational(array(step, 3)[1])
            require(chance > 0, "a plan's probability is not positive")
            depths = proof.replay(step[2])
            mass += chance
            expected = [so_far + chance * each for so_far, each in zip(expected, depths, strict=True)]
        elif step[0] == "shuffles":
            shuffles = [proof.symmetries[i] for i in set(integers(array(step, 2)[1], len(proof.symmetries)))]
        else:
            proof.read(step)
    for each in shuffles if first is not None else ():
        image = (
            each.queries[first] if first < table.queries else each.rows[first - table.queries] + table.queries
        )
        require(image == first, "a shuffle moves the first query")
    require(upper is None or mass == 1, "the probabilities do not add up to 1")
    unseen = set(range(table.rows)) if upper is not None else set()
    while unseen:
        orbit = [unseen.pop()]
        for row in orbit:
            images = {each.rows[row] for each in shuffles} & unseen
            unseen -= images
            orbit += images
        total = sum(expected[row] for row in orbit)
        require(total <= rational(upper) * len(orbit), "a row's expectation is above the upper bound")
    proof.conclude(steps, lower)
    return cost_statement("the least expected number of queries on the worst row", fields)


# ---- Allocations ----

ALLOCATION_PROGRAMS = ("gamma", "phi", "psi")
MAX_SCALE = 10**2000


def long_rational(value: Any) -> Fraction:
    """A rational from 0. An optimum can have more digits than `int` reads; `Decimal` is exact too."""
    match = re.fullmatch(
        r"([0-9]{1,500000})(?:/([1-9][0-9]{0,499999}))?", value if type(value) is str else ""
    )
    well_formed(match, f'{value!r:.40} is not a rational from 0, such as "5/2"')
    return Fraction(*(int(Decimal(digits)) for digits in value.split("/")))


def common_scale(numbers: Sequence[Fraction]) -> tuple[list[int], int]:
    """The numbers times their least common denominator, and that denominator."""
    scale = math.lcm(*(number.denominator for number in numbers))
    return [number.numerator * (scale // number.denominator) for number in numbers], scale


class Bandit:
    """A table as means times `scale`, and the optima stated so far."""

    def __init__(self, table: Table, sigma2: Fraction, rule: Any) -> None:
        well_formed(not table.texts and table.labels is None, "allocations need a table of numbers alone")
        well_formed(sigma2 > 0 and rule in ("paper", "other-best"), "bad sigma2 or psi")
        self.scale = 1
        for number in table.numbers:
            self.scale = math.lcm(self.scale, number.denominator)
            well_formed(self.scale <= MAX_SCALE, "the table's common denominator is past 10^2000")
        levels, _ = common_scale(table.numbers)
        self.means = [[levels[entry] for entry in row] for row in zip(*table.columns, strict=True)]
        self.tops = [max(row) for row in self.means]
        self.best = [
            [a for a, mean in enumerate(row) if mean == self.tops[f]] for f, row in enumerate(self.means)
        ]
        self.tied = any(len(arms) > 1 for arms in self.best)
        self.need, self.rule = 2 * sigma2 * self.scale**2, rule
        self.vectors: dict[tuple[str, int], list[Fraction]] = {}
        self.directions: dict[int, list[int]] = {}

    def state(self, program: str, row: int, vector: list[Fraction]) -> None:
        well_formed((program, row) not in self.vectors, f"{program} of row {row} is stated twice")
        self.vectors[program, row] = vector
        if program == "gamma":
            whole, _ = common_scale(vector)
            divisor = math.gcd(*whole) or 1
            self.directions[row] = [entry // divisor for entry in whole]

    def stated(self, program: str, row: int) -> list[Fraction]:
        require((program, row) in self.vectors, f"it rests on {program} of row {row}, which is not proved")
        return self.vectors[program, row]

    def define(self, program: str, f: int) -> tuple[list[int], list[int], list[Fraction]]:
        """The rivals, the costs and the floor of a program."""
        top, best = self.tops[f], self.best[f]
        costs, floor = [top - mean for mean in self.means[f]], [Fraction(0)] * len(self.means[f])
        if program == "gamma":
            higher = (g for g, other in enumerate(self.tops) if other > top)
            return [g for g in higher if all(self.means[g][arm] == top for arm in best)], costs, floor
        require(not self.tied, "phi and psi need one best arm in every row")
        equivalent = {g for g, other in enumerate(self.tops) if other == top and self.best[g] == best}
        if program == "phi":
            for g in equivalent:
                self.stated("gamma", g)
            return [g for g in equivalent if self.directions[g] != self.directions[f]], costs, floor
        rivals = [g for g, other in enumerate(self.tops) if other >= top and g not in equivalent]
        if self.rule == "other-best":
            rivals = [g for g in rivals if self.best[g] != best]
        costs[best[0]] = min(filter(None, costs), default=0)
        return rivals, costs, list(map(max, self.stated("gamma", f), self.stated("phi", f)))

    def squares(self, f: int, g: int) -> list[int]:
        return [(ours - theirs) ** 2 for ours, theirs in zip(self.means[f], self.means[g], strict=True)]

    def check(self, program: str, f: int, value: Fraction, tight: list[int], raised: list[int]) -> None:
        """The stated vector is feasible, costs `value`, and is a vertex that no edge improves."""
        vector, (rivals, costs, floor) = self.vectors[program, f], self.define(program, f)
        whole, unit = common_scale(vector)
        require(
            Fraction(sum(map(mul, costs, whole)), unit * self.scale) == value, "the value is not the cost"
        )
        for arm, (pulls, low) in enumerate(zip(vector, floor, strict=True)):
            require(pulls >= low, f"arm {arm} is below its floor")
            require(pulls == low or arm in raised, f"arm {arm} is above its floor but not in the basis")
        need = self.need * unit
        gathered = {g: sum(map(mul, self.squares(f, g), whole)) * need.denominator for g in rivals}
        for g, information in gathered.items():
            require(information >= need.numerator, f"rival {g} is not covered")
        for g in tight:
            require(gathered.get(g) == need.numerator, f"row {g} is in the basis but is no rival that binds")
        require_no_better_edge([*(self.squares(f, g) for g in tight), costs], raised)


def require_no_better_edge(rows: list[list[int]], raised: list[int]) -> None:
    """Leaving the vertex, by loosening one tight rival or raising one arm, must raise (cost, x₁, x₂, …).

    `rows` holds the tight constraints and then the costs. Each step solves a constraint for a raised arm,
    whose column then stands for that constraint's slack. Entries are minors, so each division is exact.
    """
    det, solved = 1, dict[int, int]()
    for i in range(len(raised)):
        arm = next((arm for arm in raised if rows[i][arm] and arm not in solved), -1)
        require(arm >= 0, "the basis is singular")
        sign = 1 if rows[i][arm] > 0 else -1
        pivot = [sign * entry for entry in rows[i]]
        for r, row in enumerate(rows):
            lead = row[arm]
            rows[r] = [
                (ours * pivot[arm] - lead * theirs) // det for ours, theirs in zip(row, pivot, strict=True)
            ]
            rows[r][arm] = sign * lead
        rows[i] = [-entry for entry in pivot]
        rows[i][arm] = sign * det
        det, solved[arm] = pivot[arm], i
    for column, cost in enumerate(rows[-1]):
        require(cost >= 0, "an edge lowers the cost")
        if cost == 0:
            changes = {column: det} | {arm: rows[i][column] for arm, i in solved.items()}
            first = min(arm for arm, change in changes.items() if change)
            require(changes[first] > 0, "an optimum is lexicographically smaller")


def check_allocations(table: Table, fields: Fields, steps: Steps) -> str:
    sigma2, rule, k_psi, optima = record(fields, "sigma2", "psi", "k_psi", "optima")
    bandit, shown = Bandit(table, rational(sigma2), rule), list[str]()
    for optimum in array(optima):
        program, row, value, vector = record(optimum, "program", "row", "value", "vector")
        well_formed(program in ALLOCATION_PROGRAMS, f"{program!r:.40} is not gamma, phi or psi")
        row, cost = integer(row, table.rows), long_rational(value)
        bandit.state(program, row, [long_rational(entry) for entry in array(vector, table.queries)])
        tight, raised = steps.expect("basis", 2)
        tight, raised = integers(tight, table.rows), integers(raised, table.queries)
        well_formed(
            len(set(raised)) == len(raised) == len(tight), "a basis needs one distinct arm for each rival"
        )
        if steps.mine():
            bandit.check(program, row, cost, tight, raised)
        if program == "gamma" and len(shown) < 4 and len(value) < 40:
            shown.append(f"; c({table.row_names[row]}) = {value}")
    steps.expect("qed", 0)
    if k_psi is not None:
        used = sum(map(any, zip(*(bandit.stated("psi", row) for row in range(table.rows)), strict=True)))
        require(integer(k_psi) == used, f"K_psi is {used}")
        shown.append(f"; K_psi = {used}")
    counts = [sum(stated == program for stated, _ in bandit.vectors) for program in ALLOCATION_PROGRAMS]
    return (
        f"with sigma2 = {sigma2}, the stated gamma of {counts[0]} rows, phi of {counts[1]} and psi ({rule}) "
        f"of {counts[2]} are the lexicographically smallest optima" + "".join(shown)
    )


# ---- The whole file ----

# A claim's checker reads its steps through "qed" and returns what was proved, as a sentence.
CLAIMS: dict[str, Callable[[Table, Fields, Steps], str]] = {
    "hd": check_haystack,
    "strategy": check_strategy,
    "depth": check_depth,
    "average": check_average,
    "randomized": check_randomized,
    "allocations": check_allocations,
}


def check(
    path: str | Path, share: int = 0, shares: int = 1, max_bytes: int = MAX_BYTES
) -> tuple[Table, list[Fields]]:
    """The table of a certificate and the claims that it proves. With `shares` > 1, every share must pass."""
    well_formed(0 <= share < shares, "there is no such share")
    with Path(path).open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        steps = Steps(stream, share, shares, max_bytes)
        try:
            return _check_steps(steps)
        except CertificateError as error:
            raise type(error)(f"line {steps.line}: {error}") from None
        except (ValueError, EOFError, RecursionError, gzip.BadGzipFile, zlib.error) as error:
            raise MalformedError(
                f"line {steps.line}: it is cut short or is no certificate ({error})"
            ) from None


def _check_steps(steps: Steps) -> tuple[Table, list[Fields]]:
    (version,) = steps.expect(FORMAT, 1)
    well_formed(integer(version) == VERSION, f"format version {version} needs a newer checker")
    table, claims = Table(steps), []
    while (step := steps.next()) != ["end"]:
        name, kind, fields = array(step, 3)
        well_formed(
            name == "claim" and type(kind) is str and kind in CLAIMS, f"{step[:2]!r:.60} is no known claim"
        )
        statement = CLAIMS[kind](table, fields, steps)
        claims.append({"kind": kind, **fields, "statement": statement})
    well_formed(not steps.raw(), "the file goes on after its end marker")
    well_formed(claims, "the certificate claims nothing")
    return table, claims


def main(arguments: list[str]) -> int:
    if len(arguments) not in (1, 4) or not all(map(str.isdecimal, arguments[1:])):
        print("usage: python checker.py CERTIFICATE [SHARE SHARES MAX_BYTES]", file=sys.stderr)
        return 2
    try:
        table, claims = check(arguments[0], *map(int, arguments[1:]))
    except (CertificateError, OSError) as error:
        print(f"Not valid: {error}", file=sys.stderr)
        return 1 if isinstance(error, WrongProofError) else 2
    verdict = f"Share {arguments[1]} of {arguments[2]} passes" if arguments[1:] else "Valid"
    print(f"{verdict}, for a table of {table.rows} rows and {table.queries} queries:")
    for claim in claims:
        print(" ", ascii(claim["statement"])[1:-1])
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
