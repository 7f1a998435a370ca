"""Huffman's bound. Under `identify` a tree is a prefix code for the labels, so it asks no less than his code."""

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.trees.average.kernels.frames import new_stamp
from hdsolve.trees.average.kernels.layout import AverageBlock, AverageData, AverageFrame, AverageState
from hdsolve.trees.average.kernels.sorting import sort_descending


@inner_kernel
def huffman_bound(data: AverageData, state: AverageState, frame: AverageFrame, block: AverageBlock) -> int:
    """The least Σ weight × queries for a block of two labels or more."""
    count = weigh_labels(data, state, frame, block)
    if data.game.rules.shared_labels:
        sort_descending(state.label_weights, count)
    return _merge_lightest(state, count, max(2, frame.branching))


@inner_kernel
def weigh_labels(data: AverageData, state: AverageState, frame: AverageFrame, block: AverageBlock) -> int:
    """List the weights of a block's labels in `label_weights`, by their heaviest rows. Return how many."""
    rows_at = frame.sorted_rows_at + block.start
    stamp = new_stamp(state)
    count = int64(0)
    for at in range(rows_at, rows_at + block.size):
        row = state.rows[at]
        label = data.game.labels[row]
        if state.label_marks[label] != stamp:
            state.label_marks[label] = stamp
            state.place_by_label[label] = count
            state.label_weights[count] = 0
            count += 1
        state.label_weights[state.place_by_label[label]] += data.weights[row]
    return count


@inner_kernel
def _merge_lightest(state: AverageState, count: int, branching: int) -> int:
    """The sum of all merged weights. They ascend, so two queues stand in for a heap (van Leeuwen)."""
    labels = state.label_weights
    merged = state.merged_weights
    labels_left = count
    first_merged = 0
    end_merged = 0
    total = 0
    # The first merge takes so many that every later one is full.
    width = 2 + (count - 2) % (branching - 1)
    while labels_left + end_merged - first_merged > 1:
        weight = 0
        for _ in range(width):
            has_merged = first_merged < end_merged
            if labels_left == 0 or (has_merged and merged[first_merged] < labels[labels_left - 1]):
                weight += merged[first_merged]
                first_merged += 1
            else:
                labels_left -= 1
                weight += labels[labels_left]
        merged[end_merged] = weight
        end_merged += 1
        total += weight
        width = branching
    return total
