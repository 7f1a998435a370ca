"""Plans. A plan lists a tree's queries in preorder, and proves an upper bound by being played on every row."""

from typing import Any

from hdsolve.certificates.source.errors import require
from hdsolve.certificates.source.game import StatedGame, split
from hdsolve.certificates.source.values import integers


def replay(game: StatedGame, plan: Any) -> list[int]:
    """How many queries a plan asks of each row. It must end exactly when every set is done."""
    require(not game.window, "a plan needs blocks that do not overlap")
    # Both lists are stacks: the next item is the last.
    queries = integers(plan, game.queries)[::-1]
    waiting = [list(range(game.rows))]
    depths = [0] * game.rows
    while waiting:
        rows = waiting.pop()
        if game.done(rows):
            continue
        require(queries, "the plan ends before every row is finished")
        for row in rows:
            depths[row] += 1
        blocks = split(rows, game.responses(queries.pop(), rows))
        waiting += [blocks[response] for response in sorted(blocks, reverse=True)]
    require(not queries, "the plan goes on after every row is finished")
    return depths


def starts_with(plan: list[int], first: int | None) -> bool:
    """Whether a plan asks the query `first` first, if there is one and the plan asks anything."""
    return first is None or not plan or plan[0] == first
