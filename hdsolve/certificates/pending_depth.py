"""The claim "depth": bounds on the least worst case of any tree."""

from collections import Counter
from functools import lru_cache
from operator import eq
from typing import Any, NamedTuple

from hdsolve.certificates.checker import (
    CLAIMS,
    Fields,
    Game,
    Step,
    Steps,
    Symmetry,
    Table,
    array,
    integer,
    integers,
    members,
    rational,
    read_product,
    read_symmetry,
    record,
    require,
    well_formed,
)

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


CLAIMS["depth"] = check_depth
