"""Telling other text formats from delimited text, and how to convert those that we do not read.

Each rule asks for a format's structure, and not just its first word, which a table's title might be too.
"""

import json
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import HEAD_BYTES, Source
from hdsolve.model.errors import InputError, option

_ARFF = re.compile(
    r"(?:\s*+%[^\n]*+)*+\s*+@relation\b(?:[^\n,;'\"%]*+(?:['\"%][^\n]*+)?)(?:\s*+%[^\n]*+)*+\s*+@attribute[ \t]",
    re.IGNORECASE,
)
_NEXUS = re.compile(r"\s*+#nexus[\s\[].*?\bbegin\s++\w++\s*+;", re.IGNORECASE | re.DOTALL)
_DELTA_START = re.compile(r"\s*+(\*|#\d++\.)")
_DELTA_DIRECTIVE = re.compile(
    r"^ *+\* ?(ITEM DESCRIPTIONS|CHARACTER LIST|NUMBER OF CHARACTERS +\d++) *+(?![,;|\t])", re.MULTILINE
)
_RESIDUES = re.compile(r"[A-Za-z*?.\-]+")
_BASES = re.compile(r"[ACGTUN?.\-]*", re.IGNORECASE)
_COMPARISON = re.compile(r">[=\s]*[-+.\d]")
_LONGER_THAN_A_WORD = 25

# Each prints a JSON list of records, in which a list holds a cell's possible responses.
NEXUS_TO_JSON = (
    "import dendropy, json, re, sys; "
    # DendroPy fails without a DATATYPE, though the format has a default. A later one overrules this.
    "text = re.sub('(?i)format(?=[ \\t\\n])', 'FORMAT DATATYPE=STANDARD', open(sys.argv[1]).read()); "
    "m = dendropy.DataSet.get(data=text, schema='nexus').char_matrices[0]; "
    "print(json.dumps([{'taxon': t.label, **{f'c{i}': '?' if s.symbol == '?' "
    "else [x.symbol for x in s.fundamental_states] for i, s in enumerate(m[t], 1)}} for t in m]))"
)
FASTA_TO_JSON = (
    "from Bio import SeqIO; import json, sys; "
    "print(json.dumps([{'name': r.id, **{f'p{i}': x for i, x in enumerate(r.seq.upper(), 1)}} "
    "for r in SeqIO.parse(sys.argv[1], 'fasta')]))"
)


def _head(source: Source, encoding: str | None) -> str:
    """The start of the text, which stays unread. A wrong encoding is left for the reader to report."""
    start = source.stream.peek(HEAD_BYTES)
    try:
        text = start.decode(encoding or json.detect_encoding(start), errors="replace")
    except (LookupError, TypeError, ValueError):
        return ""
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def is_arff(source: Source, encoding: str | None) -> bool:
    return _ARFF.match(_head(source, encoding)) is not None


def _is_nexus(head: str) -> bool:
    return _NEXUS.match(head) is not None


def _is_delta(head: str) -> bool:
    return _DELTA_START.match(head) is not None and _DELTA_DIRECTIVE.search(head) is not None


def _is_fasta(head: str) -> bool:
    """Names after `>` with lines of letters between, unless that may be one column of cells such as >5 and low."""
    if not head.lstrip().startswith((">", ";")):
        return False
    lines = [line.strip() for line in head.split("\n") if line.strip() and not line.startswith(";")]
    names = [line for line in lines if line.startswith(">")]
    sequences = [line for line in lines if not line.startswith(">")]
    if not sequences or not lines[0].startswith(">") or not all(map(_RESIDUES.fullmatch, sequences)):
        return False
    if _BASES.fullmatch("".join(sequences)) or max(map(len, sequences)) >= _LONGER_THAN_A_WORD:
        return True
    return len(names) > 1 and not any(map(_COMPARISON.match, names))


def _from_nexus() -> str:
    return (
        f"convert it with DendroPy (pip install dendropy), and read table.json with {option('unknown', '?')}: "
        f'python -c "{NEXUS_TO_JSON}" FILE > table.json'
    )


def _from_fasta() -> str:
    return (
        "align its sequences, and make each position a query with Biopython (pip install biopython): "
        f'python -c "{FASTA_TO_JSON}" FILE > table.json'
    )


def _from_delta() -> str:
    return (
        f"write it as NEXUS with DELTA's program Confor and the directives file tonex; then {_from_nexus()}"
    )


class _ForeignFormat(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]
    way_out: Callable[[], str]


_FOREIGN_FORMATS = (
    _ForeignFormat("NEXUS", (".nex", ".nexus", ".nxs"), _is_nexus, _from_nexus),
    _ForeignFormat("FASTA", (".fasta", ".fas", ".fa", ".fna", ".faa", ".afa"), _is_fasta, _from_fasta),
    _ForeignFormat("DELTA", (".dlt",), _is_delta, _from_delta),
)


def refuse_foreign(source: Source, options: ReadOptions) -> None:
    """Refuse a format that would otherwise be read as a table of nonsense. A delimiter overrules the suffix."""
    head = _head(source, options.encoding)
    for each in _FOREIGN_FORMATS:
        if each.recognises(head):
            raise InputError(
                f"{source.name} is a {each.name} file, which hdsolve does not read; {each.way_out()}"
            )
    for each in _FOREIGN_FORMATS:
        if options.delimiter is None and PurePath(source.name).suffix.lower() in each.suffixes:
            raise InputError(
                f"{source.name} is named as a {each.name} file, which hdsolve does not read. "
                f"If it is delimited text, give {option('delimiter')}; if not, {each.way_out()}"
            )
