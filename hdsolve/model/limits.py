"""The stated limits on tables, which docs/limits.md lists."""

from hdsolve.model.errors import InputError, option

MAX_CELLS = 2**28
MAX_SIDE = 1_000_000
MAX_SPELLINGS = 5_000_000
MAX_LINE = 2**25
MAX_NESTING = 8
MAX_UNPACKED = 2**30
# In a column that has an uncertain cell. A set of responses is then one machine word.
MAX_UNCERTAIN_RESPONSES = 64
# Made by one reading, over all its columns.
MAX_THRESHOLDS = 20_000
# The largest cost, in units of the greatest common divisor of all. The cost of any path then fits a word.
MAX_COST_UNITS = 10**12
# Where cells are uncertain a row reaches many leaves, so a tree can be far larger than its table.
MAX_PLAN_QUERIES = 1_000_000

# Sizes are counted up to this, and no further.
ASTRONOMICAL = 10**18


def require_size(what: str, rows: int, queries: int, max_cells: int, exact: bool = True) -> None:
    """Refuse a table that is too large, before it is built."""
    over = "" if exact or rows >= ASTRONOMICAL else "over "
    size = f"{what} has {over}{amount(rows)} rows and {amount(queries)} columns"
    if max(rows, queries) > MAX_SIDE:
        raise InputError(f"{size}, past the limit of {MAX_SIDE:,} on each; choose a smaller table")
    if rows * queries > max_cells:
        raise InputError(
            f"{size}: {rows * queries:,} cells, past the limit of {max_cells:,}; "
            f"{option('max_cells')} raises it"
        )


def require_spellings(what: str, count: int) -> None:
    """Refuse too many different cells: each one is an exact number, which costs far more than a code."""
    if count > MAX_SPELLINGS:
        raise InputError(
            f"{what} is past the limit of {MAX_SPELLINGS:,} different cells; give it fewer digits"
        )


def amount(number: int) -> str:
    return f"{number:,}" if number < ASTRONOMICAL else "at least 10^18"
