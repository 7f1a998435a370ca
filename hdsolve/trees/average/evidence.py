"""From the search's log to the steps of a certificate: only the lemmas that the bounds rest on.

Proof checkers for SAT call this trimming. A frame logs its citations after the lemmas that they name and before
its own, so one pass from the end finds all that is needed. The checker takes lemmas in any order, so each is written
as it is found.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from hdsolve._jit.kernels import record_type
from hdsolve.runtime.checkpoint import Saved
from hdsolve.runtime.pieces import Piece
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.spool import Spool
from hdsolve.trees.average.jobs import AverageOutcome
from hdsolve.trees.average.kernels.layout import NO_NAME
from hdsolve.trees.average.kernels.lemmas import HASH_BYTES
from hdsolve.trees.average.kernels.trimming import TrimmingSlot, TrimmingTotals, enter, trim

# A byte of the log gives at most a row's seven digits and a comma.
_MOST_CHARACTERS_PER_BYTE = 8
_SLOTS_PER_KEY = 1.4
# The table may take so much even if the cache may not.
LEAST_MEMORY = 2**25
# About how fast a log is trimmed if most of it is kept, by the text that it stands for; and how fast
# if that is gzipped too.
_TEXT_BYTES_PER_SECOND = 150e6
_GZIPPED_BYTES_PER_SECOND = 40e6


class AverageEvidence:
    """What proves the bounds of one search on `rows` rows. Without a `proof` to go into, it keeps nothing.

    Attributes:
        direct_steps: those of all the bounds that took no search. A later one may rest on the earlier ones.
    """

    def __init__(self, log: Spool, rows: int, memory: int, proof: Proof | None) -> None:
        self.is_wanted = proof is not None
        self._is_gzipped = proof is not None and proof.is_gzipped
        self.direct_steps = Spool()
        self._log = log
        self._rows = rows
        self._memory = memory
        # Names in the log, each with the value that is wanted of it: for the lower bound, and for all else.
        self._for_lower: list[tuple[int, int]] = []
        self._for_others: list[tuple[int, int]] = []
        self._steps = Spool()

    def take_lower(self, outcome: AverageOutcome | None) -> None:
        """The lower bound now rests on a job's outcome alone, or with None on the `direct_steps`."""
        self._for_lower = [] if outcome is None else _wanted_for([outcome])

    def take(self, outcomes: Iterable[AverageOutcome], steps: Iterable[bytes] = ()) -> None:
        """Keep the proofs of some jobs' outcomes, and any steps that rest on them."""
        if self.is_wanted:
            self._for_others += _wanted_for(outcomes)
            self._steps.extend(steps)

    def steps(self) -> Iterator[bytes | Piece]:
        """The steps for a certificate. The turns that share the cache must have finished."""
        if not self.is_wanted:
            return
        if not self._for_lower:
            yield from self.direct_steps.pieces()
        yield from self._steps.pieces()
        # Of the values for one name, the greatest comes last and stays.
        if wanted := dict(sorted(self._for_lower + self._for_others)):
            yield from LogTrimmer(wanted, self._rows, self._memory).steps(self._log.pieces())

    @property
    def seconds_for_steps(self) -> float:
        return self._log.text_bytes / (
            _GZIPPED_BYTES_PER_SECOND if self._is_gzipped else _TEXT_BYTES_PER_SECOND
        )

    def load_kernels(self) -> None:
        """Do so early. A Ctrl-C while they compile would otherwise cost the finished run its answer."""
        if self.is_wanted:
            LogTrimmer({}, self._rows, self._memory).trimmed(b"", wants_all=False)

    def to_json(self) -> dict[str, Any]:
        return {"lower": self._for_lower, "others": self._for_others}

    def saved_proofs(self) -> dict[str, list[Piece]]:
        return {
            "log": self._log.pieces(),
            "direct": self.direct_steps.pieces(),
            "exact": self._steps.pieces(),
        }

    def restore(self, saved: Saved) -> None:
        if saved.version == 1:
            # Nothing says which of its lemmas rests on which, so they all stay until the bound rises.
            self.direct_steps.extend(saved.proof("lemmas"))
            return
        self._log.extend(saved.proof("log"))
        self.direct_steps.extend(saved.proof("direct"))
        self._steps.extend(saved.proof("exact"))
        self._for_lower = [(name, value) for name, value in saved.state["evidence"]["lower"]]
        self._for_others = [(name, value) for name, value in saved.state["evidence"]["others"]]


def _wanted_for(outcomes: Iterable[AverageOutcome]) -> list[tuple[int, int]]:
    return [(outcome.name, outcome.value) for outcome in outcomes if outcome.name != NO_NAME]


class LogTrimmer:
    """Finds the lemmas that give some names their `wanted` values, in a table of at most `memory` bytes."""

    def __init__(self, wanted: Mapping[int, int], rows: int, memory: int) -> None:
        self._rows = rows
        self._memory = max(memory, LEAST_MEMORY)
        self._slots = np.array(
            [(name, value, 0, NO_NAME) for name, value in wanted.items()], record_type(TrimmingSlot)
        )
        self._text = np.empty(0, np.uint8)
        self._totals = np.zeros(1, record_type(TrimmingTotals))
        self._totals["unmet"] = len(wanted)
        self._spread_over(_slots_for(len(wanted)))

    def steps(self, log: list[Piece]) -> Iterator[bytes]:
        """A thread may cite what another has yet to log, and it then takes another pass to meet that lemma.

        If the table outgrows its memory, two sets share a name, or a pass meets nothing new, all the lemmas that
        are left are written.
        """
        totals = self._totals[0]
        while totals["unmet"] > 0:
            met = int(totals["met"])
            for data in map(Piece.read, reversed(log)):
                if not self._make_room(len(data) // HASH_BYTES):
                    yield from self._all_others(log)
                    return
                yield self.trimmed(data, wants_all=False)
            if totals["met"] == met or totals["is_ambiguous"]:
                yield from self._all_others(log)
                return

    def _all_others(self, log: list[Piece]) -> Iterator[bytes]:
        for data in map(Piece.read, reversed(log)):
            yield self.trimmed(data, wants_all=True)

    def trimmed(self, data: bytes, *, wants_all: bool) -> bytes:
        """The steps for one piece of the log."""
        if len(self._text) < _MOST_CHARACTERS_PER_BYTE * len(data):
            self._text = np.empty(2 * _MOST_CHARACTERS_PER_BYTE * len(data), np.uint8)
        text = self._text
        length = trim(np.frombuffer(data, np.uint8), self._slots, self._totals, self._rows, wants_all, text)
        return text[:length].tobytes()

    def _make_room(self, new_keys: int) -> bool:
        count = _slots_for(int(self._totals[0]["keys"]) + new_keys)
        if count <= len(self._slots):
            return True
        if (len(self._slots) + count) * self._slots.itemsize > self._memory:
            return False
        try:
            self._spread_over(count)
        except MemoryError:
            return False
        return True

    def _spread_over(self, count: int) -> None:
        slots = np.zeros(count, self._slots.dtype)
        enter(slots, self._totals, self._slots)
        self._slots = slots


def _slots_for(keys: int) -> int:
    return 1 << int(_SLOTS_PER_KEY * keys).bit_length()
