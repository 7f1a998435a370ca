"""The frame of a certificate: its version and its table."""

from hdsolve.certificates.checker import FORMAT, VERSION
from hdsolve.model.coding import transposed
from hdsolve.model.table import Table
from hdsolve.runtime.proof import Proof, ProofFile


def open_certificate(file: ProofFile, table: Table) -> Proof:
    """A certificate about `table` that is ready for its claims."""
    proof = Proof(file)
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
    return proof
