"""Sorting in place, by Shell's method with Knuth's gaps. Short lists get one pass of insertion."""

from hdsolve._jit.kernels import Array, inner_kernel


@inner_kernel
def sort_descending(keys: Array, items: Array, start: int, stop: int) -> None:
    """Sort a range of `keys`, and move `items` along with them."""
    gap = 1
    while gap < (stop - start) // 9:
        gap = 3 * gap + 1
    while gap:
        for i in range(start + gap, stop):
            key = keys[i]
            item = items[i]
            place = i
            while place >= start + gap and keys[place - gap] < key:
                keys[place] = keys[place - gap]
                items[place] = items[place - gap]
                place -= gap
            keys[place] = key
            items[place] = item
        gap //= 3
