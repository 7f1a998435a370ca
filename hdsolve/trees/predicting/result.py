"""The findings of a tree for new rows, as a sequence."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from functools import cached_property
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError
from hdsolve.trees.predicting.data import RowNames
from hdsolve.trees.predicting.findings import Endings, Finding, NoAnswer
from hdsolve.trees.predicting.labels import compared_value


class PredictionData(Sequence[Any]):
    """All of `hdsolve.Predictions` but its text and its frame."""

    # pandas and NumPy then leave `labels == predictions` to this class.
    __pandas_priority__ = 5000
    __array_priority__ = 5000

    def __init__(self, endings: Endings, names: RowNames, native: Mapping[str, object]) -> None:
        self._endings = endings
        self._names = names
        # These have an item for each distinct ending.
        self._texts = [each.text if isinstance(each, Finding) else None for each in endings.distinct]
        self._values = [None if text is None else native.get(text, text) for text in self._texts]
        self._found = np.array(self._values, object)[endings.codes]
        self._found.flags.writeable = False
        self._warnings: tuple[str, ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        """Those that reading the data gave, and one if some rows have no answer."""
        return self._warnings

    @property
    def answered(self) -> Array:
        """For each row, whether it has a finding."""
        return np.array([text is not None for text in self._texts], bool)[self._endings.codes]

    @cached_property
    def reasons(self) -> tuple[str | None, ...]:
        """For each row, None if it has a finding, and else a sentence that starts "no answer, because"."""
        return tuple(map(self._reason, range(len(self))))

    def _reason(self, row: int) -> str | None:
        ending = self._endings.distinct[self._endings.codes[row]]
        if isinstance(ending, NoAnswer):
            return f"no answer, because {self._names.describe(row)} {ending.cause}"
        return None

    def __len__(self) -> int:
        return len(self._found)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._found)

    def __getitem__(self, index: Any) -> Any:
        """By position. A slice or a mask gives an array."""
        found = self._found[index]
        return found.astype(self._type) if isinstance(found, np.ndarray) else found

    def tolist(self) -> list[Any]:
        return list(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an array of predictions is always a copy")
        return self._found.astype(self._type if dtype is None else dtype)

    @cached_property
    def _type(self) -> np.dtype[Any]:
        """Booleans or numbers if every row has one, and else objects."""
        kinds = set(map(type, self._values))
        if kinds in ({bool}, {float}) or (kinds == {int} and np.array(self._values).dtype.kind == "i"):
            return np.dtype(kinds.pop())
        return np.dtype(object)

    def __eq__(self, other: object) -> Any:
        """For each row, whether its finding is this label, or the one at its position among these labels."""
        if isinstance(other, str) or not isinstance(other, Sized):
            labels: Any = [other] * len(self)
        else:
            labels = other.to_numpy() if hasattr(other, "to_numpy") else other
        if len(labels) != len(self):
            raise InputError(
                f"there are {len(self)} predictions and {len(labels)} labels; give one for each row"
            )
        return np.array(list(map(_is_same, self, labels)), bool)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def to_json(self) -> dict[str, Any]:
        """Findings are text here, as the tree spells them."""
        return {
            "predictions": list(self._records()),
            "unanswered": int((~self.answered).sum()),
            "warnings": list(self.warnings),
        }

    def _records(self) -> Iterator[dict[str, Any]]:
        names = self._names
        for row, code in enumerate(self._endings.codes.tolist()):
            yield {
                "line": None if names.lines is None else int(names.lines[row]),
                "name": None if names.index is None else str(names.index[row]),
                "found": self._texts[code],
                "reason": self._reason(row),
            }


def _is_same(found: object, label: object) -> bool:
    if found is None or label is None:
        return found is label
    if type(found) is type(label):
        return found == label
    return compared_value(found) == compared_value(label)
