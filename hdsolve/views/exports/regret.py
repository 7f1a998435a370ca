"""A simulation's curves as CSV or JSON."""

import csv
import io
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from hdsolve.bandits.simulation.result import Regret, SimulationResult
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
    """One line for each policy and noted round; and for each truth, if every row was played, after the worst."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    columns = ["policy", "round", "regret", "stderr"]
    if result.truths is None:
        writer.writerow(columns)
        writer.writerows(_lines(result.policies))
        return text.getvalue()
    writer.writerow([*columns, "truth"])
    writer.writerows([*line, ""] for line in _lines(result.policies))
    for truth, row in result.truths.items():
        writer.writerows([*line, as_text(truth)] for line in _lines(row.policies))
    return text.getvalue()


def _lines(policies: Mapping[str, Regret]) -> Iterator[list[object]]:
    """A partial curve goes by a name of its own, so that nothing takes its end for the policy's regret."""
    for name, policy in policies.items():
        for point in policy.curve:
            yield [as_text(name), *point]
        for point in policy.partial:
            yield [as_text(f"{name} (unfinished run)"), point.round, point.regret, ""]
