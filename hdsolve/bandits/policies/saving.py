"""A live policy as one JSON file: its spelling, its table and its state. Floats read back equal.

The file lists the fields of the state's records in their order: the integers as "counters", and the floats as
"levels".
"""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.allocation.programs import PSI_RULES
from hdsolve.bandits.allocation.result import ratio
from hdsolve.bandits.allocation.supplied import TRACKED, RowVectors, SuppliedAllocations, long_ratio
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy
from hdsolve.bandits.policies.state import FOREVER, PolicyState
from hdsolve.model.errors import InputError
from hdsolve.model.table import Table
from hdsolve.runtime.files import PathLike, atomic_write

FORMAT = "hdsolve-policy"
VERSION = 2
# In the place of supplied allocations that were a function, which no file can hold.
_FUNCTION = "function"
# The losses of rewards within their limit stay far below this, and sums of such numbers are still finite.
_LARGEST_LEVEL = 1e140


def write_policy(path: PathLike, spelling: str, model: BanditModel, state: PolicyState) -> None:
    table = model.table
    document = {
        "format": FORMAT,
        "version": VERSION,
        "policy": spelling,
        "noise": model.noise,
        "sigma2": str(model.sigma2),
        "ties": model.ties,
        "allocations": _stored_allocations(model.supplied),
        "truth": None if model.truth is None else model.truth + 1,
        "seed": state.seed,
        "rows": table.row_names,
        "arms": table.query_names,
        "means": [list(map(str, table.row(row))) for row in range(model.rows)],
        "state": {name: np.concatenate(parts).tolist() for name, parts in _stored_parts(state).items()},
    }
    with atomic_write(path) as stream:
        stream.write(json.dumps(document).encode() + b"\n")


@contextmanager
def read_policy(path: PathLike) -> Iterator[dict[str, Any]]:
    """The file's object. Whatever its content makes the block raise is reported as damage to the file."""
    try:
        document = json.loads(Path(path).read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(document["format"])
        if document["version"] not in range(1, VERSION + 1):
            raise InputError(
                f"its format version is {document['version']!r:.40}, which needs a newer hdsolve"
            )
        if document["version"] == 1:
            document |= {"ties": None, "allocations": None}
        yield document
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"cannot restore {path}: {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(
            f"{path} is not a saved policy, or is damaged; give a file that save() wrote"
        ) from error


def _stored_allocations(supplied: SuppliedAllocations | None) -> object:
    if supplied is None:
        return None
    if supplied.function is not None:
        return _FUNCTION
    vectors = [
        {"program": program, "row": row + 1, "vector": list(map(ratio, vector))}
        for row, programs in sorted(supplied.rows.items())
        for program, vector in programs.items()
    ]
    return {"psi": supplied.psi_rule, "vectors": vectors}


def restored_allocations(stored: Any, table: Table) -> SuppliedAllocations | None:
    """The allocations that the saved policy was supplied with."""
    if stored is None:
        return None
    if stored == _FUNCTION:
        raise InputError(
            "its allocations came from a function, which a file cannot hold; "
            "give it again, as in load_policy(path, allocations=function)"
        )
    if stored["psi"] not in (None, *PSI_RULES):
        raise ValueError(stored["psi"])
    rows: dict[int, RowVectors] = {}
    for item in stored["vectors"]:
        row = range(1, table.shape[0] + 1).index(item["row"])
        if item["program"] not in TRACKED or len(item["vector"]) != table.shape[1]:
            raise ValueError("a vector does not fit the table")
        rows.setdefault(row, {})[item["program"]] = tuple(map(long_ratio, item["vector"]))
    return SuppliedAllocations(rows, stored["psi"])


def restore(policy: BuiltinPolicy, state: PolicyState, saved: dict[str, Any]) -> None:
    """Fill a new state from a saved one. Kernels do not check their indices, so this does."""
    for name, parts in _stored_parts(state).items():
        _fill(parts, saved[name])
    pulls = saved["pulls"]
    branches = saved["branches"]
    counters = state.counters[0]
    if not (
        min(pulls + branches) >= 0
        and sum(pulls) == sum(branches) == counters["played"]
        and 0 <= counters["streak_arm"] < len(pulls)
        and 0 <= counters["streak_length"] <= pulls[counters["streak_arm"]]
        and policy.is_safe(state)
    ):
        raise ValueError("the counts disagree")


def _stored_parts(state: PolicyState) -> dict[str, list[Array]]:
    """For each list of the file, the views of the state that it joins."""
    fields = [records[name] for records in (state.counters, state.own) for name in records.dtype.names or ()]
    return {
        "counters": [field for field in fields if field.dtype.kind == "i"],
        "levels": [field for field in fields if field.dtype.kind == "f"],
        "pulls": [state.pulls],
        "sums": [state.sums],
        "losses": [state.losses],
        "branches": [state.branches],
    }


def _fill(parts: list[Array], numbers: list[Any]) -> None:
    is_whole = parts[0].dtype.kind == "i"
    kinds = (int,) if is_whole else (int, float)
    limit = FOREVER // 2 if is_whole else _LARGEST_LEVEL
    if len(numbers) != sum(map(len, parts)):
        raise ValueError("a list has the wrong length")
    if not all(type(number) in kinds and math.fabs(number) <= limit for number in numbers):
        raise ValueError("a number is out of range")
    first = 0
    for part in parts:
        part[:] = numbers[first : first + len(part)]
        first += len(part)
