"""The parts of a report, each solved within its share of the time limit. None of them can fail the page."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from hdsolve.api.allocate import solve_allocations
from hdsolve.api.comparison import presented_comparison
from hdsolve.api.dims import solve_dims
from hdsolve.api.report_files import Shelf
from hdsolve.api.simulate import solve_simulation
from hdsolve.certificates.writer import open_certificate
from hdsolve.model.errors import InputError, require_count
from hdsolve.model.exact import to_number
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.outputs import Outputs
from hdsolve.runtime.run import Run
from hdsolve.trees.compare.comparing import solve_comparison
from hdsolve.trees.task import Task
from hdsolve.views.html.figures import embedded
from hdsolve.views.html.page import PARTS, Contents

# The share of the time left that each part may take. The quick parts go first, and pass on what they leave.
_SHARES = {"allocations": 0.12, "regret": 0.15, "comparison": 0.75, "dimensions": 0.85}
_NO_TIME = "the time ran out, or Ctrl-C came, before {}"

_log = logging.getLogger("hdsolve")


class Bandit(NamedTuple):
    """The options of the allocations and of the simulation."""

    sigma2: Any
    truth: str | int | None
    horizon: Any
    runs: Any
    seed: int

    def checked(self, table: Table) -> "Bandit":
        """A mistake in an option is refused before the solve, instead of costing the page a part."""
        if to_number("--sigma2", self.sigma2) <= 0:
            raise InputError(f"--sigma2 is {self.sigma2}; give a variance above 0")
        if self.truth is not None:
            table._row_index(self.truth)
        for option, value in (("--horizon", self.horizon), ("--runs", self.runs)):
            require_count(option, int(value) if isinstance(value, float) and value.is_integer() else value)
        require_count("--seed", self.seed, least=0)
        return self


class Parts:
    """Fills the contents of a page."""

    def __init__(self, contents: Contents, run: Run, shelf: Shelf) -> None:
        self._contents, self._run, self._shelf = contents, run, shelf

    def solve(self, task: Task, bandit: Bandit) -> None:
        contents, problem = self._contents, task.problem
        if reason := _why_no_bandit(problem.table, problem.goal):
            contents.left_out |= {"allocations": reason, "regret": reason}
        else:
            self._allocate(problem.table, bandit)
            with self._guard("regret"):
                self._simulate(problem.table, bandit)
        has_hd = problem.goal != "identify"
        if not has_hd:
            contents.left_out["hardness"] = "it is defined for the goals max and guess only"
        self._certified(
            "comparison",
            "HD and the trees" if has_hd else "The trees",
            lambda run: presented_comparison(solve_comparison(task, run)),
        )
        known = (contents.comparison.hd, contents.comparison.depth.upper) if contents.comparison else ()
        self._certified("dimensions", "HD*" if has_hd else None, lambda run: solve_dims(problem, run, *known))
        contents.certificates.sort(key=lambda file: not file.about.startswith("HD"))
        contents.interrupted |= self._run.budget.interrupted

    def _allocate(self, table: Table, bandit: Bandit) -> None:
        self._certified(
            "allocations", "The allocations", lambda run: solve_allocations(table, run, bandit.sigma2)
        )
        if self._contents.allocations is not None and not self._contents.allocations:
            self._contents.allocations = None
            self._contents.left_out["allocations"] = _NO_TIME.format("a row was solved")

    def _simulate(self, table: Table, bandit: Bandit) -> None:
        contents, budget = self._contents, self._run.budget
        if budget.spent():
            raise InputError(_NO_TIME.format("a run was finished"))
        hardest = max(contents.allocations or (), key=lambda row: row.c, default=None)
        row = 0 if hardest is None else table.source_names.index(hardest.name)
        result = solve_simulation(
            table,
            replace(self._run, budget=self._budget("regret")),
            **bandit._replace(truth=f"@{row + 1}" if bandit.truth is None else bandit.truth)._asdict(),
        )
        if not result.runs:
            raise InputError(_NO_TIME.format("a run was finished; a lower --horizon makes runs shorter"))
        contents.regret, contents.curves = result, embedded(result.figure())

    def _certified(self, part: str, about: str | None, solve: Callable[[Run], Any]) -> None:
        """Solve a part, with a certificate of its own if there is something for one to be `about`."""
        contents, draft = self._contents, self._shelf.draft(part)
        with self._guard(part):
            with Outputs() as outputs:
                proof = open_certificate(outputs.open(draft), contents.problem.table) if about else None
                run = replace(self._run, budget=self._budget(part), proof=proof, outputs=outputs)
                result = run.finish(solve(run))
            setattr(contents, part, result)
            if about and result:
                with self._guard("certificates"):
                    contents.certificates.append(self._shelf.publish(part, about))

    def _budget(self, part: str) -> Budget:
        self._run.budget.report(PARTS[part])
        return self._run.budget.part(self._run.budget.remaining * _SHARES[part])

    @contextmanager
    def _guard(self, part: str) -> Iterator[None]:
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


def _why_no_bandit(table: Table, goal: str) -> str | None:
    if goal != "max":
        return f"a bandit seeks the largest reward, and the goal here is {goal}"
    if table.legend:
        return "the entries are codes for the responses of a game, not rewards"
    return None
