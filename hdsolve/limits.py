"""The stated limits on tables, which docs/limits.md lists."""

from hdsolve.errors import InputError

MAX_CELLS = 2**28
MAX_SIDE = 2_000_000
MAX_SPELLINGS = 5_000_000
MAX_LINE = 2**25
MAX_NESTING = 8
MAX_UNPACKED = 2**30


def require_size(what: str, rows: int, queries: int, max_cells: int) -> None:
    """Refuse a table that is too large, before it is built."""
    size = f"{what} has {_count(rows)} rows and {_count(queries)} columns"
    if max(rows, queries) > MAX_SIDE:
        raise InputError(f"{size}, past the limit of {MAX_SIDE:,} on each; choose a smaller table")
    if rows * queries > max_cells:
        raise InputError(
            f"{size}: {rows * queries:,} cells, past the limit of {max_cells:,}; --max-cells raises it"
        )


def _count(number: int) -> str:
    return f"{number:,}" if number < 10**18 else "at least 10^18"
