"""What a move does to a node. Every move keeps the parent's basis dual feasible."""

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.haystack.search.state import (
    ABOVE,
    ASSUME,
    CLASSES,
    CONSTRAINTS,
    FIRST_CLASS,
    GROWTH,
    HIGH,
    IN,
    INSIDE,
    LOW,
    OUT,
    UPTO,
    WITH,
    WITHOUT,
    Layout,
    Nodes,
    Simplex,
    Target,
)

_PERTURBATION = 1e-10


@inner_kernel
def open_root(nodes: Nodes, lp: Simplex, target: Target) -> None:
    n = nodes.classes.shape[1]
    for f in range(n):
        nodes.classes[0, f] = FIRST_CLASS
    for c in range(FIRST_CLASS):
        nodes.width[0, c], lp.price[0, c], lp.side[0, c] = 0, 0.0, 1.0
    lp.price[0, GROWTH] = target.p / target.q
    nodes.width[0, FIRST_CLASS], lp.price[0, FIRST_CLASS], lp.side[0, FIRST_CLASS] = n, -1.0, -1.0
    sizes = nodes.sizes[0]
    sizes[CONSTRAINTS], sizes[CLASSES], sizes[INSIDE] = 0, FIRST_CLASS + 1, 0
    lp.determinant[0] = 1.0


@inner_kernel
def inherit(nodes: Nodes, lp: Simplex, level: int) -> None:
    """Start a node as a copy of its parent. Its rows' classes follow only if it survives."""
    above = level - 1
    for i in range(nodes.sizes.shape[1]):
        nodes.sizes[level, i] = nodes.sizes[above, i]
    d, columns = nodes.sizes[level, CONSTRAINTS], nodes.sizes[level, CLASSES]
    width, price, side = nodes.width[level], lp.price[level], lp.side[level]
    old_width, old_price, old_side = nodes.width[above], lp.price[above], lp.side[above]
    for c in range(columns):
        width[c], price[c], side[c] = old_width[c], old_price[c], old_side[c]
    for i in range(d):
        nodes.forced[level, i] = nodes.forced[above, i]
        lp.basis[level, i], lp.duals[level, i] = lp.basis[above, i], lp.duals[above, i]
        for j in range(d):
            lp.inverse[level, i, j] = lp.inverse[above, i, j]
    lp.determinant[level] = lp.determinant[above]


@inner_kernel
def sort_rows(layout: Layout, nodes: Nodes, level: int, query: int) -> None:
    """Make each block of a query a range of the level's `order`."""
    column, ends, order = layout.codes[query], nodes.ends[level], nodes.order[level]
    codes = layout.responses[query] + 2
    for code in range(codes):
        ends[code] = 0
    for f in range(len(column)):
        ends[column[f]] += 1
    total = 0
    for code in range(codes):
        ends[code], total = total, total + ends[code]
    for f in range(len(column)):
        order[ends[column[f]]] = f
        ends[column[f]] += 1


@inner_kernel
def block_range(layout: Layout, ends: Array, query: int, block: int) -> tuple[int, int]:
    at = layout.start[query] + block
    return ends[layout.low[at] - 1], ends[layout.high[at]]


@inner_kernel
def make_move(layout: Layout, nodes: Nodes, lp: Simplex, above: int, level: int, move: Array) -> int:
    """Apply a move to the LP at `level`, whose rows' classes are at `above`. Return how many rows it keeps."""
    kind, first, kept = move[0], move[1], 0
    if kind == ASSUME:
        begin, end = block_range(layout, nodes.ends[above], first, move[2])
        kept = end - begin
        for i in range(kept):
            nodes.kept[i] = nodes.order[above, begin + i]
        _add_constraint(nodes, lp, above, level, first, kept)
    elif kind == UPTO:
        nodes.sizes[level, HIGH] = first
    elif kind == ABOVE:
        nodes.sizes[level, LOW] = first + 1
    elif kind in (WITH, WITHOUT):
        c = nodes.classes[above, first]
        nodes.width[level, c] -= 1
        if kind == WITH:
            nodes.sizes[level, INSIDE] += 1
            for i in range(nodes.sizes[level, CONSTRAINTS]):
                nodes.forced[level, i] += nodes.matrix[i, c]
    return kept


@inner_kernel
def _add_constraint(nodes: Nodes, lp: Simplex, above: int, level: int, query: int, kept: int) -> None:
    """At most k rows of S lie outside `nodes.kept`. A class that it cuts in two hands its kept rows to a new one."""
    d, old = nodes.sizes[level, CONSTRAINTS], nodes.sizes[level, CLASSES]
    tally, width, price, side = nodes.tally, nodes.width[level], lp.price[level], lp.side[level]
    classes, removes, inverse = nodes.classes[above], nodes.matrix[d], lp.inverse[level]
    for c in range(old):
        tally[c], nodes.heir[c], removes[c] = 0, c, 1
    for f in nodes.kept[:kept]:
        tally[classes[f]] += 1
    removes[GROWTH] = -1
    new = old
    for c in range(FIRST_CLASS, old):
        if tally[c] == 0:
            continue
        if tally[c] == width[c]:
            removes[c] = 0
            continue
        width[c] -= tally[c]
        width[new], nodes.heir[c], removes[new] = tally[c], new, 0
        side[new] = -1.0 if side[c] < 0 else 1.0
        # Equal prices would let the simplex cycle.
        price[new] = price[c] + side[new] * _PERTURBATION * (1 + new * 40503 % 64 / 16)
        for i in range(d):
            nodes.matrix[i, new] = nodes.matrix[i, c]
        new += 1
    for j in range(d):
        inverse[d, j] = inverse[j, d] = 0.0
    for r in range(d):
        c = lp.basis[level, r]
        if c >= 0 and removes[c]:
            for j in range(d):
                inverse[d, j] -= removes[c] * inverse[r, j]
    inverse[d, d], lp.basis[level, d], lp.duals[level, d] = 1.0, -1 - d, 0.0
    nodes.queries[d], nodes.forced[level, d] = query, nodes.sizes[level, INSIDE] - tally[IN]
    nodes.sizes[level, CONSTRAINTS], nodes.sizes[level, CLASSES] = d + 1, new


@inner_kernel
def settle_classes(nodes: Nodes, above: int, level: int, move: Array, kept: int) -> None:
    """Give the rows the classes that the newest move left them in."""
    classes, before = nodes.classes[level], nodes.classes[above]
    for f in range(len(classes)):
        classes[f] = before[f]
    for f in nodes.kept[:kept]:
        classes[f] = nodes.heir[classes[f]]
    if move[0] in (WITH, WITHOUT):
        classes[move[1]] = IN if move[0] == WITH else OUT
