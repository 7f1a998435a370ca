"""A simulation's curves as CSV or JSON."""

import csv
import io
import json
from pathlib import Path

from hdsolve.bandits.simulation.result import SimulationResult
from hdsolve.formats.spreadsheet import as_text
from hdsolve.model.errors import InputError
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.outputs import Outputs


class RegretFile:
    """One of a run's outputs, in the format that its suffix names. Open it before the solve, to fail early."""

    def __init__(self, outputs: Outputs, path: PathLike) -> None:
        self._suffix = Path(path).suffix.lower()
        if self._suffix not in (".csv", ".json"):
            raise InputError(f"cannot tell the format of {path}; end its name in .csv or .json")
        self._file = outputs.open(path)

    def write(self, result: SimulationResult) -> None:
        text = regret_csv(result) if self._suffix == ".csv" else json.dumps(result.to_json()) + "\n"
        self._file.write(text.encode(errors="backslashreplace"))


def regret_csv(result: SimulationResult) -> str:
    """One line for each policy and noted round."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["policy", "round", "regret", "stderr"])
    for name, policy in result.policies.items():
        writer.writerows([as_text(name), *point] for point in policy.curve)
    return text.getvalue()
