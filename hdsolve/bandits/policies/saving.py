"""A live policy as one JSON file: its spelling, its table and its tally. Floats read back equal."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hdsolve.bandits.model import Model
from hdsolve.bandits.policies.player import Player
from hdsolve.bandits.policies.tally import FOREVER, PLAYED, STREAK_ARM, STREAK_LENGTH, Tally
from hdsolve.model.errors import InputError
from hdsolve.runtime.files import PathLike, atomic_write

FORMAT = "hdsolve-policy"
VERSION = 1
# The losses of rewards within their limit stay far below this, and sums of such numbers are still finite.
_LARGEST_LEVEL = 1e140


def write_policy(path: PathLike, spelling: str, model: Model, tally: Tally) -> None:
    table = model.table
    document = {
        "format": FORMAT,
        "version": VERSION,
        "policy": spelling,
        "noise": model.noise,
        "sigma2": str(model.sigma2),
        "truth": None if model.truth is None else model.truth + 1,
        "seed": tally.seed,
        "rows": table.row_names,
        "arms": table.query_names,
        "means": [list(map(str, table.row(row))) for row in range(model.rows)],
        "state": {name: getattr(tally, name).tolist() for name in Tally._fields[1:]},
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


def restore(player: Player, tally: Tally, state: dict[str, Any]) -> None:
    """Fill a new tally from a saved one. Kernels do not check their indices, so this does."""
    for name in Tally._fields[1:]:
        array, saved = getattr(tally, name), state[name]
        kinds, limit = ((int,), FOREVER // 2) if array.dtype.kind == "i" else ((int, float), _LARGEST_LEVEL)
        if len(saved) != len(array) or not all(type(x) in kinds and math.fabs(x) <= limit for x in saved):
            raise ValueError(name)
        array[:] = saved
    pulls, branches, arm = state["pulls"], state["branches"], tally.counters[STREAK_ARM]
    if not (
        min(pulls + branches) >= 0
        and sum(pulls) == sum(branches) == tally.counters[PLAYED]
        and 0 <= arm < len(pulls)
        and 0 <= tally.counters[STREAK_LENGTH] <= pulls[arm]
        and player.fits(tally)
    ):
        raise ValueError("the counts disagree")
