"""The reader that takes the short cuts."""

from collections.abc import Iterable, Iterator
from typing import Any

from hdsolve.certificates import checker

_NEEDS = b'["needs",'
_BATCH_LINES = 2**14
# Fewer cells are checked before a kernel has loaded.
_LEAST_CELLS = 2**14
_MOST_COST = 2**61


class QuickReader(checker.StepReader):
    """It hands runs of `needs` lemmas to a compiled table, unparsed."""

    least_cells = _LEAST_CELLS
    _table: Any = None

    def lemma_table(self, proof: checker.CostClaimState, book: checker.LemmaBook) -> Any:
        game = proof.game
        fits = (
            game.goal.maxima_finish and game.unit_cost and game.pack is bytes and book.infinity < _MOST_COST
        )
        self._table = None
        if not fits or game.rows * game.queries < self.least_cells:
            return super().lemma_table(proof, book)
        from hdsolve.certificates.quick.lemma_table import CompiledLemmas

        self._table = CompiledLemmas(proof, book)
        return self._table

    def lemmas_to_check(self, lemmas: Any) -> Iterable[Any]:
        if isinstance(lemmas, dict):
            return super().lemmas_to_check(lemmas)
        unconfirmed: Iterable[Any] = lemmas.unconfirmed(self._share, self._shares)
        return unconfirmed

    def until_qed(self) -> Iterator[checker.Step]:
        lines: list[bytes] = []
        while True:
            text = self.raw()
            is_for_table = self._table is not None and text.startswith(_NEEDS)
            if not is_for_table or len(lines) == _BATCH_LINES:
                yield from self._take(lines)
                lines.clear()
            if is_for_table:
                lines.append(text)
                continue
            step = self.parse(text)
            if step == ["qed"]:
                self._table = None
                return
            yield step

    def _take(self, lines: list[bytes]) -> Iterator[checker.Step]:
        """Give the table the lines before the latest. From the first that it does not take, parse them here."""
        if not lines:
            return
        latest = self.line
        for place in range(self._table.read(lines), len(lines)):
            self.line = latest - len(lines) + place
            yield self.parse(lines[place])
        self.line = latest
