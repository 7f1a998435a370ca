#!/usr/bin/env python3
"""Check an hdsolve certificate: python checker.py CERTIFICATE

This file stands alone. It uses the standard library only, shares no code with the solvers, does no search and
computes with integers and fractions. docs/certificates.md defines the format and says why each step is sound.

Exit 0: every claim is proved. Exit 1: a proof is wrong. Exit 2: the file is malformed or truncated.
A set of rows is an int whose bit f stands for row f.
"""

import gzip
import json
import re
import struct
import sys
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from operator import itemgetter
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
    return itemgetter(*at)(items) if len(at) > 1 else [items[at[0]]]  # type: ignore[no-any-return]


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


# ---- The whole file ----

# A claim's checker reads its steps through "qed" and returns what was proved, as a sentence.
CLAIMS: dict[str, Callable[[Table, Fields, Steps], str]] = {}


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
