"""The bound by counting: Huffman's, with costs as Pattipati and Alexandridis bring them in.

Take the shallowest leaf of each group. No two groups share a leaf, so these form a prefix code, and the rows'
weighted depth is at least Huffman's for the groups' weights. No path repeats a query, so t queries cost at least
the t cheapest. That is convex in t, so the mean cost is at least its value at the mean depth.
"""

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.partition import is_done
from hdsolve.trees.uncertain.kernels.layout import NONE, WORD_BITS, UncertainData, UncertainScratch
from hdsolve.trees.uncertain.kernels.sorting import sort_descending


@inner_kernel
def least_weighted_depth(
    data: UncertainData, scratch: UncertainScratch, rows: Array, weights: Array, arity: int, depth: int
) -> int:
    """A bound on Σ weight × queries asked: NONE if the rows are done, and `infinity` if they do not fit the depth."""
    groups = 0
    ungrouped_weight = 0
    for i in range(len(rows)):
        group = data.groups[rows[i]]
        if group == NONE:
            ungrouped_weight += weights[i]
        elif scratch.weight_of_group[group] == NONE:
            scratch.weight_of_group[group] = weights[i]
            scratch.groups_met[groups] = group
            groups += 1
        else:
            scratch.weight_of_group[group] += weights[i]
    for i in range(groups):
        scratch.leaves[i] = scratch.weight_of_group[scratch.groups_met[i]]
        scratch.weight_of_group[scratch.groups_met[i]] = NONE
    if groups < 2 and is_done(data.game, rows):
        return NONE
    if depth == 0 or not _fits(groups, arity, depth):
        return data.infinity
    if groups == 0:
        return ungrouped_weight
    sort_descending(scratch.leaves, scratch.groups_met, int64(0), int64(groups))
    return ungrouped_weight + _huffman_cost(scratch.leaves, scratch.merged, int64(groups), arity)


@inner_kernel
def _fits(leaves: int, arity: int, depth: int) -> bool:
    if depth >= leaves:
        return True
    room = 1
    while depth and room < leaves:
        room *= arity
        depth -= 1
    return room >= leaves


@inner_kernel
def _huffman_cost(leaves: Array, merged: Array, count: int, arity: int) -> int:
    """By van Leeuwen's two queues, from descending weights. A leaf that is alone still takes one query."""
    if count == 1:
        return int64(leaves[0])
    cost = 0
    oldest = 0
    made = 0
    # The first merge takes just so many that all later ones are full.
    taken = 2 if arity == 2 else 2 + (count - 2) % (arity - 1)
    while count + made - oldest > 1:
        weight = 0
        for _ in range(taken):
            if count and (oldest == made or leaves[count - 1] <= merged[oldest]):
                count -= 1
                weight += leaves[count]
            else:
                weight += merged[oldest]
                oldest += 1
        merged[made] = weight
        made += 1
        cost += weight
        taken = arity
    return cost


@inner_kernel
def least_cost(
    data: UncertainData, useful_costs: Array, asked_cost: int, weight: int, weighted_depth: int
) -> int:
    """The cost of a weighted depth, in the cheapest of the useful queries but the one that was just asked."""
    if data.game.rules.unit_cost:
        return weighted_depth
    cost = 0
    unpaid = weighted_depth
    if data.game.rules.has_guesses:
        # Every path ends in a guess, and all guesses cost the same.
        cost = weight * data.game.costs[len(data.game.codes)]
        unpaid -= weight
    is_skipped = False
    for query_cost in useful_costs:
        if unpaid == 0:
            break
        if query_cost == asked_cost and not is_skipped:
            is_skipped = True
            continue
        paid = min(weight, unpaid)
        cost += paid * query_cost
        unpaid -= paid
    return int64(cost)


@inner_kernel
def tolls_due(
    data: UncertainData, scratch: UncertainScratch, rows: Array, weights: Array, asked: Array, query: int
) -> int:
    """Σ weight × the row's tolls on its contenders in a block of `query`. The module `tolls` says why that is a bound.

    A fork that has been asked is never asked again, so all its cases hold, and the largest counts.
    """
    tolls = data.tolls
    for row in rows:
        scratch.is_in_block[row] = True
    total = 0
    for i in range(len(rows)):
        first_case = tolls.first_cases[rows[i]]
        cases = tolls.first_cases[rows[i] + 1] - first_case
        most = 0
        in_all = 0
        for case in range(first_case, first_case + cases):
            due = 0
            for place in range(tolls.starts[case], tolls.starts[case + 1]):
                due += tolls.amounts[place] * scratch.is_in_block[tolls.contenders[place]]
            most = max(most, due)
            in_all += due
        fork = tolls.forks[rows[i]]
        if cases < 2 or fork == query or asked[fork // WORD_BITS] >> (fork % WORD_BITS) & 1:
            total += weights[i] * most
        else:
            total += weights[i] // cases * in_all
    for row in rows:
        scratch.is_in_block[row] = False
    return int64(total)
