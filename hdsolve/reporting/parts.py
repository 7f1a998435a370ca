"""The parts of a report, each solved within its share of one run. None of them can fail the page."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from hdsolve.bandits.allocation.result import AllocationResult
from hdsolve.bandits.simulation.result import SimulationResult
from hdsolve.certificates.writer import open_certificate
from hdsolve.dimensions.classical import why_undefined
from hdsolve.dimensions.result import DimensionBounds
from hdsolve.haystack.result import HaystackData
from hdsolve.model.errors import InputError
from hdsolve.model.problem import Problem
from hdsolve.model.warnings import result_warnings
from hdsolve.reporting.certificates import PartCertificate
from hdsolve.runtime.disks import DiskWatch
from hdsolve.runtime.pieces import current_store
from hdsolve.runtime.run import Run
from hdsolve.trees.compare.result import ComparisonData
from hdsolve.trees.solving import warn_of_unknowns
from hdsolve.views.games import meaning_of_codes
from hdsolve.views.html.contents import NO_TIME, PARTS, PageContents
from hdsolve.views.html.figures import embedded
from hdsolve.views.plots.regret import regret_figure
from hdsolve.views.text.regret import has_curves

# The share of the time left that each part may take. The quick parts go first, and pass on what they leave.
_SHARES = {"allocations": 0.12, "regret": 0.15, "comparison": 0.75, "dimensions": 0.85}

_log = logging.getLogger("hdsolve")


class PartSolvers(NamedTuple):
    """The command behind each part, with the user's options already given."""

    allocations: Callable[[Run], AllocationResult[Any]]
    regret: Callable[[Run, int], SimulationResult]  # It takes the row to simulate, unless the user chose one.
    comparison: Callable[[Run], ComparisonData]
    dimensions: Callable[
        [Run, HaystackData | None, Fraction | None], DimensionBounds
    ]  # HD, and a tree's depth.


class ReportParts:
    """Fills the contents of the page that is to be written to `page`."""

    def __init__(self, contents: PageContents, solvers: PartSolvers, run: Run, page: Path | None) -> None:
        self._contents = contents
        self._solvers = solvers
        self._run = run
        self._page = page
        self._has_hd = not contents.problem.rules.stops_at_one_label

    def solve(self) -> None:
        contents = self._contents
        reason = why_no_bandit(contents.problem)
        if reason is None:
            self._add("allocations", self._allocate)
            self._add("regret", self._simulate)
        else:
            contents.left_out["allocations"] = reason
            contents.left_out["regret"] = reason
        if not self._has_hd:
            contents.left_out["hardness"] = "it is defined for the goals max and guess only"
        self._add("comparison", self._compare)
        self._add("dimensions", self._measure_dimensions)
        contents.certificates.sort(key=lambda file: not file.about.startswith("HD"))
        contents.warnings = result_warnings(contents.problem.whole_table, contents.problem.goal)
        contents.interrupted = self._run.budget.interrupted

    def _add(self, part: str, solve: Callable[[Run], None]) -> None:
        budget = self._run.budget
        budget.report(PARTS[part])
        with self._left_out_on_failure(part):
            solve(replace(self._run, budget=budget.part(budget.remaining * _SHARES[part])))

    def _allocate(self, run: Run) -> None:
        with self._certified(run, "allocations", "The allocations") as proving_run:
            allocations = self._solvers.allocations(proving_run)
            if len(allocations) == 0:
                raise InputError(f"{NO_TIME} a row was solved")
        self._contents.allocations = allocations

    def _simulate(self, run: Run) -> None:
        contents = self._contents
        if run.budget.spent():
            raise InputError(f"{NO_TIME} a round was played")
        hardest = max(contents.allocations or (), key=lambda row: row.c, default=None)
        row = 0 if hardest is None else contents.problem.table.source_names.index(hardest.name)
        regret = self._solvers.regret(run, row)
        if not has_curves(regret):
            raise InputError(f"{NO_TIME} a round was played")
        contents.curves = embedded(regret_figure(regret))
        contents.regret = regret

    def _compare(self, run: Run) -> None:
        with self._certified(
            run, "comparison", "HD and the trees" if self._has_hd else "The trees"
        ) as proving_run:
            comparison = self._solvers.comparison(proving_run)
        warn_of_unknowns(
            self._contents.problem.table, comparison.greedy, comparison.depth, comparison.average
        )
        self._contents.comparison = comparison

    def _measure_dimensions(self, run: Run) -> None:
        comparison = self._contents.comparison
        hd = None if comparison is None else comparison.hd
        depth = None if comparison is None else comparison.depth.upper
        problem = self._contents.problem
        # The certificate is for HD*, which needs equal costs, and for the teaching dimensions.
        if (self._has_hd and problem.rules.unit_cost) or not why_undefined(problem):
            with self._certified(run, "dimensions", "The dimensions") as proving_run:
                dimensions = self._solvers.dimensions(proving_run, hd, depth)
        else:
            dimensions = self._solvers.dimensions(run, hd, depth)
        if len(dimensions) == 0:
            reasons = dimensions.left_out
            raise InputError(f"HD and HD* are {reasons['hd']}, and the others are {reasons['teaching']}")
        self._contents.dimensions = dimensions

    @contextmanager
    def _certified(self, run: Run, part: str, about: str) -> Iterator[Run]:
        """The run with a certificate of its own, which the page offers if the block ends well."""
        with closing(PartCertificate(run.outputs, self._page, part)) as certificate:
            problem = self._contents.problem
            proof = open_certificate(certificate, problem.whole_table, problem.setting)
            disks = DiskWatch(current_store(), run.budget, certificate.place, checkpoint=None)
            yield replace(run, proof=proof, disks=disks)
            proof.end()
            with self._left_out_on_failure("certificates"):
                self._contents.certificates.append(certificate.publish(about))

    @contextmanager
    def _left_out_on_failure(self, part: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._contents.left_out[part] = str(error)
        except MemoryError:
            self._contents.left_out[part] = "there was not enough memory"
        except Exception as error:
            if os.environ.get("HDSOLVE_TRACEBACK"):
                raise
            _log.warning(
                f"{PARTS[part]} failed: {error!r}. HDSOLVE_TRACEBACK=1 shows where; please report it."
            )
            self._contents.left_out[part] = f"it failed with {error!r}"


def why_no_bandit(problem: Problem) -> str | None:
    if not problem.rules.maxima_finish:
        return f"a bandit seeks the largest reward, and the goal here is {problem.goal}"
    if meaning_of_codes(problem.table) is not None:
        return "the entries are codes for the responses of a game, not rewards"
    if problem.setting.is_priced:
        return "a bandit pays in regret alone, and these queries have costs"
    if problem.setting.given:
        return "a bandit sees noisy rewards, so no answer can be taken as given"
    return None
