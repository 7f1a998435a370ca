"""The claim `panel`: bounds on the cheapest set of queries that parts all the unlike rows that any query parts."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from hdsolve.certificates.source.covers import check_cover_bound, parting
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import IDENTIFY, StatedGame, new_game
from hdsolve.certificates.source.sets import gather, mask_of
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, integers, rational, record


def check_panel(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """A panel proves the upper bound. Counting or a proof about covers proves the lower bound."""
    well_formed(table.version > 1, "the claim panel needs format version 2")
    lower, upper = map(rational, record(fields, "lower", "upper"))
    game = new_game(table, IDENTIFY.name)
    require(0 <= lower <= upper, "the bounds cross")
    target = -(-lower // game.cost_unit)

    (queries,) = steps.expect("panel", 1)
    queries = integers(queries, game.queries)
    require(
        sum(gather(game.costs, queries)) * game.cost_unit <= upper,
        "the panel costs more than the upper bound",
    )
    for rows in _rows_alike_at(game, queries):
        _require_parted(game, queries, rows)

    step = steps.next()
    if step == ["count"]:
        require(target <= _counted_panel_cost(game), "counting does not reach the lower bound")
    else:
        well_formed(step == ["search"], "expected the step 'count' or 'search'")
        check_cover_bound(game, steps, parting(game), target, is_symmetric=True, ends_claim=True)
    steps.expect("qed", 0)


def _rows_alike_at(game: StatedGame, queries: list[int]) -> Iterable[list[int]]:
    """The rows, grouped by their entries at those of the queries whose cells are all certain."""
    table = game.table
    columns = [table.columns[query] for query in queries if max(table.columns[query]) < table.values]
    groups: dict[tuple[int, ...], list[int]] = {}
    for row in range(game.rows):
        groups.setdefault(tuple(column[row] for column in columns), []).append(row)
    return groups.values()


def _require_parted(game: StatedGame, panel: list[int], rows: list[int]) -> None:
    """Two of these rows with different labels are parted by the panel, or else by no query at all."""
    table = game.table
    labels = [game.labels[row] for row in rows]
    if len(set(labels)) == 1:
        return

    @cache
    def overlapping(query: int, entry: int) -> int:
        """The places in `rows` whose cell has a response in common with this one."""
        cells = gather(table.columns[query], rows)
        allowed = set(table.allowed(entry))
        entries = {cell for cell in set(cells) if not allowed.isdisjoint(table.allowed(cell))}
        return mask_of(at for at, cell in enumerate(cells) if cell in entries)

    @cache
    def labelled(label: object) -> int:
        return mask_of(at for at, other in enumerate(labels) if other == label)

    for at, row in enumerate(rows):
        rivals = (1 << at) - 1
        for query in panel:
            rivals &= overlapping(query, table.columns[query][row])
        if rivals:
            rivals &= ~labelled(labels[at])
        if rivals:
            for query, column in enumerate(table.columns):
                require(not rivals & ~overlapping(query, column[row]), "the panel fails to part two rows")


def _counted_panel_cost(game: StatedGame) -> int:
    """["count"]: each label needs a pattern of responses of its own.

    A query multiplies the patterns by its entries at most, and adds at most one for each row outside its largest
    block. So a panel has as many queries as the best ones would need, and they cost no less than the cheapest do.
    With uncertain cells, some labels may not be told apart at all, and the bound is 0.
    """
    if not game.certain_cells:
        return 0
    blocks = [Counter(column).values() for column in game.table.columns]
    widths = sorted(map(len, blocks), reverse=True)
    gains = sorted((game.rows - max(sizes) for sizes in blocks), reverse=True)
    labels = len(set(game.labels))
    product = 1
    total = 1
    needed = 0
    for width, gain in zip(widths, gains, strict=True):
        if min(product, total) < labels:
            product *= width
            total += gain
            needed += 1
    return sum(sorted(game.costs)[:needed])
