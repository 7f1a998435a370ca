"""The claims "average" and "randomized"."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from operator import mul
from typing import Any

from hdsolve.certificates.checker import (
    CLAIMS,
    Fields,
    Game,
    Step,
    Steps,
    Symmetry,
    Table,
    WrongProofError,
    array,
    integer,
    integers,
    rational,
    read_product,
    read_symmetry,
    record,
    require,
    well_formed,
)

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


CLAIMS["average"], CLAIMS["randomized"] = check_average, check_randomized
