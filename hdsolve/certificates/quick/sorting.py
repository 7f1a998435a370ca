"""Sorting inside a kernel, which may allocate nothing."""

from hdsolve._jit.kernels import Array, inner_kernel


@inner_kernel
def sort_ascending(numbers: Array, start: int, size: int) -> None:
    """Sort a range by Shell's method. Most are in order already."""
    ordered = 1
    while ordered < size and numbers[start + ordered - 1] <= numbers[start + ordered]:
        ordered += 1
    if ordered >= size:
        return
    gap = size
    while gap > 1:
        gap = max(1, 2 * gap // 5)
        for place in range(start + gap, start + size):
            number = numbers[place]
            at = place
            while at - gap >= start and numbers[at - gap] > number:
                numbers[at] = numbers[at - gap]
                at -= gap
            numbers[at] = number
