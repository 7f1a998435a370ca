"""The frame of a certificate: its version, its table and its end marker."""

import gzip
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from hdsolve.certificates.checker import FORMAT, VERSION
from hdsolve.coding import transposed
from hdsolve.files import PathLike, atomic_write
from hdsolve.proof import Proof, Writable
from hdsolve.table import Table


@contextmanager
def certificate_file(path: PathLike | None, table: Table) -> Iterator[Proof | None]:
    """A proof about `table` that appears at `path` when the block ends well; None without a path."""
    if path is None:
        yield None
        return
    with ExitStack() as stack:
        file = stack.enter_context(atomic_write(path))
        stream: Writable = file
        if str(path).endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 1, file, mtime=0))
        proof = Proof(stream)
        _write_table(proof, table)
        yield proof
        proof.step("end")


def _write_table(proof: Proof, table: Table) -> None:
    proof.step(FORMAT, VERSION)
    header = {
        "rows": table.row_names,
        "queries": table.query_names,
        "numbers": [value for value in table.values if not isinstance(value, str)],
        "texts": [value for value in table.values if isinstance(value, str)],
        "labels": table.labels,
    }
    proof.step("table", header)
    for column in transposed(table.codes):
        proof.write(b'["column","%s"]\n' % column.astype(f">u{column.itemsize}").tobytes().hex().encode())
