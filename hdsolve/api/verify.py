"""Checking a certificate, and holding it to the user's question."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdsolve.api.claims import Claims
from hdsolve.certificates import checker
from hdsolve.certificates.binding.restating import own_counterpart, restated
from hdsolve.certificates.quick.checking import QuickCheck
from hdsolve.model.errors import InputError, option, require_count
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.workers import worker_count

if TYPE_CHECKING:
    from hdsolve.certificates.binding.holding import UsersQuestion

_PROGRESS_SECONDS = 0.2


def verify(
    certificate: PathLike,
    *,
    table: Any = None,
    label: str | int | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    workers: int | None = None,
    max_bytes: int = checker.MAX_BYTES,
    progress: Callable[[str], None] | None = None,
) -> Claims:
    """The claims that a certificate proves, each with a `statement` in words. Otherwise a CertificateError.

    With `table`, the certificate must be about that table, whose rows and queries may have other names and another
    order. The claims are then in the table's names and order. They must also be about `prior` and `costs`, if
    those are given or the table was read with costs.
    """
    require_count(option("max_bytes"), max_bytes)
    if not isinstance(certificate, str | os.PathLike):
        raise InputError(f"the certificate is {certificate!r:.60}; give a file's path")
    amounts = {"prior": prior, "prior_column": prior_column, "costs": costs, "cost_column": cost_column}
    question = None
    if table is not None:
        question = _users_question(table, label, **amounts)
    else:
        _refuse_without_table(label=label, **amounts)

    check = QuickCheck(Path(certificate), worker_count(workers), max_bytes)
    try:
        with _reporting(check, progress):
            stated, claims = check.run()
    except OSError as error:
        raise InputError(f"cannot read {certificate}: {error.strerror}") from error
    if question is None:
        return Claims(restated(stated, claims, own_counterpart(stated)))

    from hdsolve.certificates.binding.holding import counterpart_in

    counterpart = counterpart_in(question, stated, claims)
    _note_what_is_not_held(question, stated, claims)
    return Claims(restated(stated, claims, counterpart))


def _refuse_without_table(**options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(
                f"{option(name)} needs the table that it belongs to; add {option('table', 'TABLE')}"
            )


def _users_question(table: Any, label: str | int | None, **amounts: Any) -> "UsersQuestion":
    from hdsolve.api.tables import as_table
    from hdsolve.certificates.binding.holding import UsersQuestion
    from hdsolve.formats.costs import query_costs
    from hdsolve.formats.own_amounts import without_own_amounts
    from hdsolve.formats.priors import prior_weights, require_prior_for_column

    table = without_own_amounts(as_table(table, label), **amounts)
    require_prior_for_column(amounts["prior"], amounts["prior_column"])
    weights = None
    if amounts["prior"] is not None:
        weights = prior_weights(table, amounts["prior"], amounts["prior_column"])
    return UsersQuestion(
        table=table,
        weights=weights,
        costs=query_costs(table, amounts["costs"], amounts["cost_column"]),
    )


def _note_what_is_not_held(
    question: "UsersQuestion", stated: checker.StatedTable, claims: list[checker.Fields]
) -> None:
    log = logging.getLogger("hdsolve")
    weighted = [claim for claim in claims if checker.depends_on_prior(claim["kind"], claim)]
    if question.weights is not None and not weighted:
        log.info("No claim depends on a prior, so they hold under any.")
    if question.weights is None and any(claim.get("prior") or claim.get("weights") for claim in weighted):
        log.info("The prior is the certificate's own; add %s to hold it to yours.", option("prior", "FILE"))
    if question.costs is None and stated.costs is not None:
        log.info("The costs are the certificate's own; add %s to hold it to yours.", option("costs", "FILE"))


@contextmanager
def _reporting(check: QuickCheck, progress: Callable[[str], None] | None) -> Iterator[None]:
    """Report from a thread of its own, so that no loop of the checker has to."""
    if progress is None:
        yield
        return
    ended = threading.Event()

    def report() -> None:
        while not ended.wait(_PROGRESS_SECONDS):
            progress(check.progress())

    progress(check.progress())
    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        ended.set()
        reporter.join()
