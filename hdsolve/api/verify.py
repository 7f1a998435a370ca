"""Checking a certificate, on one core or several."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from hdsolve.certificates import checker
from hdsolve.model.errors import InputError, require_count
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.workers import worker_count

# A smaller file is checked before another process has started.
_SHARED_FROM_BYTES = 2**18


def verify(
    certificate: PathLike,
    *,
    table: Any = None,
    workers: int | None = None,
    max_bytes: int = checker.MAX_BYTES,
) -> list[dict[str, Any]]:
    """The claims that a certificate proves, each with a `statement` in words. Otherwise a CertificateError.

    With `table`, the certificate must be about that table: the same rows and labels, in any order.
    """
    require_count("--max-bytes", max_bytes)
    if not isinstance(certificate, str | os.PathLike):
        raise InputError(f"the certificate is {certificate!r:.60}; give a file's path")
    try:
        path, shares = Path(certificate), worker_count(workers)
        if path.stat().st_size < _SHARED_FROM_BYTES:
            shares = 1
        with _other_shares(path, shares, max_bytes):
            stated, claims = checker.check(path, 0, shares, max_bytes)
    except OSError as error:
        raise InputError(f"cannot read {certificate}: {error.strerror}") from error
    if table is not None:
        _require_same_table(stated, table)
    return claims


@contextmanager
def _other_shares(path: Path, shares: int, max_bytes: int) -> Iterator[None]:
    """Run the lone checker on every share but the first. Unlike a process pool, it needs nothing of the caller."""
    with ExitStack() as stack:
        children = []
        for share in range(1, shares):
            command = [
                sys.executable,
                "-I",
                checker.__file__,
                str(path),
                *map(str, (share, shares, max_bytes)),
            ]
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            children.append(stack.enter_context(child))
            stack.callback(child.kill)
        yield
        for child in children:
            reason = child.communicate()[1].removeprefix("Not valid: ").strip()
            if child.returncode:
                wrong = child.returncode == 1
                raise (checker.WrongProofError if wrong else checker.MalformedError)(
                    reason or "a checker was killed"
                )


def _require_same_table(stated: checker.Table, given: Any) -> None:
    import numpy as np

    from hdsolve.api.tables import as_table

    table = as_table(given)
    if (stated.rows, stated.queries) != table.shape:
        raise checker.WrongProofError(
            f"it is about another table: {stated.rows} rows by {stated.queries} queries, "
            f"not {table.shape[0]} by {table.shape[1]}"
        )
    index: dict[object, int] = {value: code for code, value in enumerate(table.values)}
    recoded = np.array([index.get(value, -1) for value in (*stated.numbers, *stated.texts)], np.int32)
    codes = np.empty(table.shape, np.int32)
    for query, column in enumerate(stated.columns):
        codes[:, query] = recoded[
            np.frombuffer(column, np.uint8) if isinstance(column, bytes) else list(column)
        ]
    ours = {row.astype(np.int32).tobytes(): f for f, row in enumerate(table.codes)}
    for f, row in enumerate(codes):
        at = ours.get(row.tobytes())
        if at is None:
            raise checker.WrongProofError(
                f"it is about another table: this one lacks its row {stated.row_names[f]!r}"
            )
        if (stated.labels and stated.labels[f]) != (table.labels and table.labels[at]):
            raise checker.WrongProofError(
                f"it is about another table: the label of its row {stated.row_names[f]!r} differs; check --label"
            )
