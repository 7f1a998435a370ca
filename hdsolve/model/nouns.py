"""What a table calls its rows and its labels, so that answers can be given in its own words."""

import re
from typing import Any, NamedTuple

from hdsolve.model.names import counted

# Titles that say that a column holds names, and not what is named.
_BARE_TITLES = frozenset({"code", "idx", "index", "item", "key", "label", "name", "names", "number", "title"})
_ONE_OR_TWO_WORDS = re.compile(r"(?:[a-z]{2,16} )?[a-z]{3,16}")
_NAME_OF = re.compile(r" (?:name|id|number)$")


class Nouns(NamedTuple):
    """The titles of the column that names the rows and of the column of labels, as written. Either may be unknown."""

    row_title: str | None = None
    label_title: str | None = None

    @property
    def row(self) -> str:
        """`cause`, or `row` if the title is no plain noun."""
        words = _NAME_OF.sub("", (self.row_title or "").strip().lower().replace("_", " "))
        if words in _BARE_TITLES or not _ONE_OR_TWO_WORDS.fullmatch(words):
            return "row"
        is_plural = words.endswith("s") and not words.endswith(("ss", "us", "is", "species", "series"))
        return "row" if is_plural else words

    @property
    def rows(self) -> str:
        """`causes`."""
        row = self.row
        if row.endswith(("species", "series")):
            return row
        if row.endswith("is"):
            return f"{row[:-2]}es"
        if row.endswith(("s", "x", "ch", "sh")):
            return f"{row}es"
        if re.search("[^aeiou]y$", row):
            return f"{row[:-1]}ies"
        return f"{row}s"

    def counted(self, count: int) -> str:
        """`1 cause`, `3 causes`."""
        return counted(count, self.row, self.rows)

    def labelled(self, label: str) -> str:
        """`edible: yes`."""
        return f"{self.label_title}: {label}" if self.label_title else label

    def stored(self) -> dict[str, str]:
        """The optional fields that a saved table or tree keeps them in."""
        return {field: title for field, title in self._asdict().items() if title}

    @classmethod
    def from_stored(cls, document: dict[str, Any]) -> "Nouns":
        """Raises ValueError for a title that is not text."""
        for field in cls._fields:
            if not isinstance(document.get(field), str | None):
                raise ValueError(f'its "{field}" is not text')
        return cls(*map(document.get, cls._fields))


NO_NOUNS = Nouns()
