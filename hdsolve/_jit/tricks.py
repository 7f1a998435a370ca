"""Switches for the ways in which hdsolve bends Numba, so that the benchmark can measure each against its absence."""

import os

TRICKS = (
    "unsigned-indices",
    "link-only",
    "references",
    "no-reference-counts",
    "reordered-sums",
    "quick-load",
)
LEFT_OUT = tuple(sorted(os.environ.get("HDSOLVE_JIT_WITHOUT", "").split()))

if not set(LEFT_OUT) <= set(TRICKS):
    raise ValueError(f"HDSOLVE_JIT_WITHOUT is {' '.join(LEFT_OUT)!r}; choose among {' '.join(TRICKS)}")


def uses(trick: str) -> bool:
    return trick not in LEFT_OUT
