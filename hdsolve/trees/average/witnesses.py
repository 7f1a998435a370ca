"""What an HD witness says of the whole table's average.

Some response to each query removes at most k rows of the witness, so all but tk of them outlast t queries. Under
`identify` they need a further query only while they are sure to hold two labels.
"""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.witness import Witness
from hdsolve.model.problem import Problem


def whole_table_bound(problem: Problem, weights: Array, witness: Witness) -> int:
    """Every row pays for one query, and the row of rank j in the witness, heaviest first, for ⌊j/k⌋ more."""
    last_rank = len(witness.rows) - 1
    if problem.rules.stops_at_one_label:
        last_rank = max(0, last_rank - _most_left_when_done(problem, witness))
    ranks = np.minimum(np.arange(len(witness.rows)), last_rank)
    heaviest_first = np.sort(weights[witness.rows])[::-1]
    return int(weights.sum() + heaviest_first @ (ranks // witness.k))


def _most_left_when_done(problem: Problem, witness: Witness) -> int:
    """The size of the witness's largest label, or of that of a row whose own responses never remove more than k."""
    labels = problem.labels[witness.rows]
    label_sizes = np.bincount(labels)[labels]
    most = int(label_sizes.max())
    anchors = np.flatnonzero(label_sizes < most)
    for column in problem.codes:
        if len(anchors) == 0:
            break
        codes = column[witness.rows]
        anchors = anchors[np.bincount(codes)[codes[anchors]] >= len(codes) - witness.k]
    return int(label_sizes[anchors].min(initial=most))
