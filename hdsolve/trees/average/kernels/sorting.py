"""Sorting in a kernel that allocates nothing."""

from hdsolve._jit.kernels import Array, inner_kernel


@inner_kernel
def sort_descending(numbers: Array, count: int) -> None:
    """Sort the first `count` numbers by Shell's method, with Knuth's gaps."""
    gap = 1
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap > 0:
        for start in range(gap, count):
            number = numbers[start]
            at = start
            while at >= gap and numbers[at - gap] < number:
                numbers[at] = numbers[at - gap]
                at -= gap
            numbers[at] = number
        gap //= 3
