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
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy
from hdsolve.bandits.policies.state import FOREVER, PolicyState
from hdsolve.model.errors import InputError
from hdsolve.runtime.files import PathLike, atomic_write

FORMAT = "hdsolve-policy"
VERSION = 1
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
        if document["version"] != VERSION:
            raise InputError(
                f"its format version is {document['version']!r:.40}, which needs a newer hdsolve"
            )
        yield document
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"cannot restore {path}: {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(
            f"{path} is not a saved policy, or is damaged; give a file that save() wrote"
        ) from error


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
