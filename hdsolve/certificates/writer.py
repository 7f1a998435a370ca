"""The frame of a certificate: its version, its table, and the costs and given answers of its claims."""

from hdsolve.certificates.checker import FORMAT, VERSION
from hdsolve.model.coding import transposed
from hdsolve.model.setting import PLAIN, Setting
from hdsolve.model.table import Table
from hdsolve.runtime.proof import Proof, ProofFile


def open_certificate(file: ProofFile, table: Table, setting: Setting = PLAIN) -> Proof:
    """A certificate that is ready for its claims. `table` is the whole one, before any answer is given."""
    proof = Proof(file)
    proof.step(FORMAT, VERSION)
    header = {
        "rows": table.row_names,
        "queries": table.query_names,
        "numbers": [value for value in table.values if not isinstance(value, str)],
        "texts": [value for value in table.values if isinstance(value, str)],
        "sets": table._sets,
        "labels": table.labels,
    }
    proof.step("table", header)
    for column in transposed(table.codes):
        proof.write(b'["column","%s"]\n' % column.astype(f">u{column.itemsize}").tobytes().hex().encode())
    proof.step("setting", {"costs": setting.costs, "guess_cost": setting.guess_cost, "given": setting.given})
    return proof
