"""The whole file, and the command line."""

import gzip
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any

from hdsolve.certificates.source.claims.alike import check_alike
from hdsolve.certificates.source.claims.allocations.claim import check_allocations
from hdsolve.certificates.source.claims.allocations.kl import check_kl
from hdsolve.certificates.source.claims.cost.average import check_average
from hdsolve.certificates.source.claims.cost.randomized import check_randomized
from hdsolve.certificates.source.claims.cost.ranking import check_ranking
from hdsolve.certificates.source.claims.depth.claim import check_depth
from hdsolve.certificates.source.claims.hd.claim import check_hd
from hdsolve.certificates.source.claims.panel import check_panel
from hdsolve.certificates.source.claims.strategy import check_strategy
from hdsolve.certificates.source.claims.teaching import check_teaching
from hdsolve.certificates.source.claims.volume import check_volume
from hdsolve.certificates.source.errors import CertificateError, MalformedError, WrongProofError, well_formed
from hdsolve.certificates.source.statements import statement_of
from hdsolve.certificates.source.steps import MAX_BYTES, Step, StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, integer

FORMAT = "hdsolve-certificate"
VERSION = 2
GZIP_MAGIC = b"\x1f\x8b"

# A claim's function reads its steps through "qed", and raises unless they prove it.
CLAIMS: dict[str, Callable[[StatedTable, Fields, StepReader], None]] = {
    "hd": check_hd,
    "strategy": check_strategy,
    "depth": check_depth,
    "average": check_average,
    "ranking": check_ranking,
    "alike": check_alike,
    "randomized": check_randomized,
    "panel": check_panel,
    "teaching": check_teaching,
    "volume": check_volume,
    "allocations": check_allocations,
    "kl": check_kl,
}


def check(
    path: str | Path, share: int = 0, shares: int = 1, max_bytes: int = MAX_BYTES
) -> tuple[StatedTable, list[Fields]]:
    """The table of a certificate and the claims that it proves. With `shares` > 1, every share must pass."""
    well_formed(0 <= share < shares, "there is no such share")
    with Path(path).open("rb") as file:
        steps = StepReader(unpacked(file), share, shares, max_bytes)
        with faults_by_line(steps):
            table = StatedTable(steps, read_version(steps))
            return table, check_claims(table, steps, check_claim)


def unpacked(file: BufferedReader) -> BufferedReader | gzip.GzipFile:
    return gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file


@contextmanager
def faults_by_line(steps: StepReader) -> Iterator[None]:
    """Whatever is wrong with the file becomes a CertificateError that names the line."""
    try:
        yield
    except CertificateError as error:
        raise type(error)(f"line {steps.line}: {error}") from None
    except (ValueError, EOFError, RecursionError, gzip.BadGzipFile, zlib.error) as error:
        reason = f"it is cut short or is no certificate ({error})"
        raise MalformedError(f"line {steps.line}: {reason}") from None


def read_version(steps: StepReader) -> int:
    version = integer(*steps.expect(FORMAT, 1))
    well_formed(1 <= version <= VERSION, f"format version {version} needs a newer checker")
    return version


def check_claims(
    table: StatedTable, steps: StepReader, check_one: Callable[[StatedTable, Step, Any], None]
) -> list[Fields]:
    """The rest of the file. Each claim is returned with its kind and its statement."""
    claims = []
    for step in iter(steps.next, ["end"]):
        check_one(table, step, steps)
        _, kind, fields = step
        claims.append({"kind": kind, **fields, "statement": statement_of(table, kind, fields)})
    well_formed(not steps.raw(), "the file goes on after its end marker")
    well_formed(claims, "the certificate claims nothing")
    return claims


def check_claim(table: StatedTable, opening: Step, steps: StepReader) -> None:
    """["claim", kind, fields], and its steps."""
    name, kind, fields = array(opening, 3)
    known = name == "claim" and type(kind) is str and kind in CLAIMS
    well_formed(known, f"{opening[:2]!r:.60} is no known claim")
    CLAIMS[kind](table, fields, steps)


def main(arguments: list[str]) -> int:
    numbers = arguments[1:]
    if len(arguments) not in (1, 4) or not all(map(str.isdecimal, numbers)):
        print("usage: python checker.py CERTIFICATE [SHARE SHARES MAX_BYTES]", file=sys.stderr)
        return 2
    try:
        share, shares, max_bytes = map(int, numbers or (0, 1, MAX_BYTES))
        table, claims = check(arguments[0], share, shares, max_bytes)
    except (CertificateError, OSError) as error:
        print(f"Not valid: {error}", file=sys.stderr)
        return 1 if isinstance(error, WrongProofError) else 2
    verdict = f"Share {numbers[0]} of {numbers[1]} passes" if numbers else "Valid"
    print(f"{verdict}, for a table of {table.rows} rows and {table.queries} queries:")
    for claim in claims:
        print(" ", claim["statement"].encode("ascii", "backslashreplace").decode())
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
