"""The whole file, and the command line."""

import gzip
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

from hdsolve.certificates.source.claims.alike import check_alike
from hdsolve.certificates.source.claims.allocations.claim import check_allocations
from hdsolve.certificates.source.claims.cost.average import check_average
from hdsolve.certificates.source.claims.cost.randomized import check_randomized
from hdsolve.certificates.source.claims.cost.ranking import check_ranking
from hdsolve.certificates.source.claims.depth.claim import check_depth
from hdsolve.certificates.source.claims.hd.claim import check_hd
from hdsolve.certificates.source.claims.panel import check_panel
from hdsolve.certificates.source.claims.strategy import check_strategy
from hdsolve.certificates.source.claims.teaching import check_teaching
from hdsolve.certificates.source.errors import CertificateError, MalformedError, WrongProofError, well_formed
from hdsolve.certificates.source.steps import MAX_BYTES, StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, integer

FORMAT = "hdsolve-certificate"
VERSION = 2
GZIP_MAGIC = b"\x1f\x8b"

# A claim's function reads its steps through "qed" and returns what was proved, as a sentence.
CLAIMS: dict[str, Callable[[StatedTable, Fields, StepReader], str]] = {
    "hd": check_hd,
    "strategy": check_strategy,
    "depth": check_depth,
    "average": check_average,
    "ranking": check_ranking,
    "alike": check_alike,
    "randomized": check_randomized,
    "panel": check_panel,
    "teaching": check_teaching,
    "allocations": check_allocations,
}


def check(
    path: str | Path,
    share: int = 0,
    shares: int = 1,
    max_bytes: int = MAX_BYTES,
    reader: type[StepReader] = StepReader,
) -> tuple[StatedTable, list[Fields]]:
    """The table of a certificate and the claims that it proves. With `shares` > 1, every share must pass."""
    well_formed(0 <= share < shares, "there is no such share")
    with Path(path).open("rb") as file:
        gzipped = file.peek(2).startswith(GZIP_MAGIC)
        stream = gzip.GzipFile(fileobj=file) if gzipped else file
        steps = reader(stream, share, shares, max_bytes)
        try:
            return _check_steps(steps)
        except CertificateError as error:
            raise type(error)(f"line {steps.line}: {error}") from None
        except (ValueError, EOFError, RecursionError, gzip.BadGzipFile, zlib.error) as error:
            reason = f"it is cut short or is no certificate ({error})"
            raise MalformedError(f"line {steps.line}: {reason}") from None


def _check_steps(steps: StepReader) -> tuple[StatedTable, list[Fields]]:
    (version,) = steps.expect(FORMAT, 1)
    well_formed(1 <= integer(version) <= VERSION, f"format version {version} needs a newer checker")
    table = StatedTable(steps, version)
    claims = []
    while (step := steps.next()) != ["end"]:
        name, kind, fields = array(step, 3)
        known = name == "claim" and type(kind) is str and kind in CLAIMS
        well_formed(known, f"{step[:2]!r:.60} is no known claim")
        statement = CLAIMS[kind](table, fields, steps) + table.assumptions()
        claims.append({"kind": kind, **fields, "statement": statement})
    well_formed(not steps.raw(), "the file goes on after its end marker")
    well_formed(claims, "the certificate claims nothing")
    return table, claims


def main(arguments: list[str], reader: type[StepReader] = StepReader) -> int:
    numbers = arguments[1:]
    if len(arguments) not in (1, 4) or not all(map(str.isdecimal, numbers)):
        print("usage: python checker.py CERTIFICATE [SHARE SHARES MAX_BYTES]", file=sys.stderr)
        return 2
    try:
        share, shares, max_bytes = map(int, numbers or (0, 1, MAX_BYTES))
        table, claims = check(arguments[0], share, shares, max_bytes, reader)
    except (CertificateError, OSError) as error:
        print(f"Not valid: {error}", file=sys.stderr)
        return 1 if isinstance(error, WrongProofError) else 2
    verdict = f"Share {numbers[0]} of {numbers[1]} passes" if numbers else "Valid"
    print(f"{verdict}, for a table of {table.rows} rows and {table.queries} queries:")
    for claim in claims:
        escaped = ascii(claim["statement"])[1:-1]  # A name in the file must not steer the terminal.
        print(" ", escaped)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
