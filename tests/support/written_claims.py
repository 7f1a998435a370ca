"""Certificates that are written step by step, for tests of the checker's rules."""

from hdsolve.certificates import checker
from hdsolve.model.setting import PLAIN
from tests.support.runs import certificate_file


def check_claim(folder, table, kind, fields, steps, setting=PLAIN):
    """The statement that these steps prove. It raises a CertificateError if they do not."""
    with certificate_file(folder / "claim", table, setting) as proof, proof.claim(kind, fields):
        for step in steps:
            proof.step(*step)
    _, (claim,) = checker.check(folder / "claim")
    return claim["statement"]
