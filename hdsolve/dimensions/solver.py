"""The haystack dimension beside the classical ones, within one time limit.

Each open part gets an equal share of the time that is left. The maximin volume, HD and HD* cannot be paused, so they
go after the others' first turns, and what they leave goes back to the searches that are still open.
"""

from dataclasses import replace
from fractions import Fraction

from hdsolve.dimensions.classical import ClassicalDimensions, counts_queries, why_undefined
from hdsolve.dimensions.parameters import DimensionParameters, DimensionStatistics
from hdsolve.dimensions.result import TITLES, Dimension, DimensionBounds
from hdsolve.dimensions.volume import VolumeSearch, why_no_volume
from hdsolve.haystack.result import HaystackData
from hdsolve.model.bounds import status_of
from hdsolve.model.frozen import FrozenMapping
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import Solver, Steps, bounds_line
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.trees.hd import solve_hd

NO_HD = "defined for the goals max and guess only"
_NOT_BINARY = "defined only if no query has more than two responses"
_NOT_EQUAL_COSTS = "defined for equal costs only"


def has_haystack_dimension(problem: Problem) -> bool:
    """A haystack needs queries that finish rows."""
    return not problem.rules.stops_at_one_label


class DimensionSolver(Solver[DimensionBounds]):
    """`hd` is HD's result and `depth` some tree's, if they are known already. `eps` is for the maximin volume alone.

    The claims for HD and HD* are written by their own solver.
    """

    _classical: ClassicalDimensions

    def __init__(
        self,
        problem: Problem,
        run: Run,
        *,
        hd: HaystackData | None = None,
        depth: Fraction | None = None,
        eps: Fraction = Fraction(0),
        parameters: DimensionParameters | None = None,
    ) -> None:
        self._problem = problem
        self._run = run
        # Under costs, a number of queries bounds nothing here.
        self._depth = depth if counts_queries(problem) else None
        self._parameters = parameters or DimensionParameters()
        self._budget = run.budget.part()
        self._haystack = {} if hd is None else {"hd": hd}
        self._current = "teaching"
        self._eps = eps
        self._volume: VolumeSearch | None = None

    @property
    def statistics(self) -> DimensionStatistics:
        return self._classical.statistics

    def start(self) -> None:
        problem = self._problem
        if self._eps:
            problem = Problem(problem.whole_table, problem.goal, self._eps, "lower", problem.setting)
        if why_no_volume(problem) is None:
            self._volume = VolumeSearch(problem)
        self._classical = ClassicalDimensions(
            self._problem, self._share(len(TITLES)), self._parameters, is_proving=self._run.proof is not None
        )

    def search(self) -> Steps[None]:
        parts_after = len(self._unsolved_haystack())
        yield from self._take_turns(parts_after=parts_after + self._is_volume_open())
        volume_share = self._share(1 + parts_after + bool(self._classical.unfinished))
        first_seconds = volume_share.remaining
        yield from self._solve_volume(volume_share)
        self._solve_haystack()
        while self._classical.unfinished:
            yield from self._take_turns(parts_after=0)
        if self._budget.remaining > first_seconds:
            yield from self._solve_volume(self._budget)

    def progress(self) -> str:
        if self._current == "maximin_volume" and self._volume is not None:
            return bounds_line("maximin volume", self._volume.lower, self._volume.upper)
        state = self._classical.states.get(self._current)
        if state is None:
            return "Dimensions"
        return bounds_line(f"{TITLES[self._current]} dimension", state.lower, state.upper)

    def answer(self) -> DimensionBounds:
        # If the budget ended before their turn, HD and HD* get the bounds that need no time.
        self._solve_haystack()
        found = self._classical.results() | self._haystack_results()
        if self._volume is not None:
            found["maximin_volume"] = self._volume.result()
        left_out = {key: self._why_left_out(key) for key in TITLES if key not in found}
        return DimensionBounds(
            goal=self._problem.goal,
            rows=self._problem.rows,
            queries=self._problem.queries,
            dimensions=FrozenMapping({key: found[key] for key in TITLES if key in found}),
            left_out=FrozenMapping(left_out),
            seconds=self._budget.seconds,
            interrupted=self._budget.interrupted,
        )

    def write_claim(self, proof: Proof, answer: DimensionBounds) -> None:
        self._classical.write_claims(proof)
        if self._volume is not None:
            self._volume.write_claim(proof)

    def _why_left_out(self, key: str) -> str:
        if key in ("hd", "hd_star"):
            return _NOT_EQUAL_COSTS if has_haystack_dimension(self._problem) else NO_HD
        if key == "maximin_volume":
            return str(why_no_volume(self._problem))
        return why_undefined(self._problem) or _NOT_BINARY

    def _share(self, parts: int) -> Budget:
        return self._budget.part(max(self._budget.remaining / parts, self._parameters.least_turn_seconds))

    def _take_turns(self, parts_after: int) -> Steps[None]:
        """Give each unfinished search one turn, and keep a share of the time for so many other parts."""
        keys = list(self._classical.unfinished)
        for done, key in enumerate(keys):
            self._current = key
            yield
            yield from self._classical.take_turn(key, self._share(len(keys) - done + parts_after))

    def _is_volume_open(self) -> bool:
        return self._volume is not None and self._volume.is_open

    def _solve_volume(self, budget: Budget) -> Steps[None]:
        if self._volume is not None and self._volume.is_open:
            self._current = "maximin_volume"
            yield
            self._volume.solve(budget)

    def _unsolved_haystack(self) -> list[str]:
        if not has_haystack_dimension(self._problem):
            return []
        keys = ("hd", "hd_star") if self._problem.rules.unit_cost else ("hd",)
        return [key for key in keys if key not in self._haystack]

    def _solve_haystack(self) -> None:
        for key in self._unsolved_haystack():
            parts = len(self._unsolved_haystack())
            if self._classical.unfinished:
                # They have had one turn, so together they count as one more part.
                parts += 1
            run = replace(self._run, budget=self._share(parts))
            self._haystack[key] = solve_hd(self._problem, run, fractional=key == "hd_star")

    def _haystack_results(self) -> dict[str, Dimension]:
        """HD ≤ HD* ≤ depth, so each may lend the next a bound."""
        if not self._haystack:
            return {}
        hd = self._haystack["hd"]
        hd_star = self._haystack.get("hd_star")
        if hd_star is None:
            return {"hd": _witnessed_by(hd, hd.upper, weights=None)}
        upper = min(hd_star.upper, self._depth) if self._depth else hd_star.upper
        hardest = hd_star if hd_star.lower > hd.lower else hd
        return {
            "hd": _witnessed_by(hd, min(hd.upper, upper), weights=None),
            "hd_star": _witnessed_by(hardest, upper, weights=hardest.weights or (1,) * len(hardest.witness)),
        }


def _witnessed_by(result: HaystackData, upper: Fraction, weights: tuple[int, ...] | None) -> Dimension:
    return Dimension(
        status=status_of(result.lower, upper),
        lower=result.lower,
        upper=upper,
        witness=result.witness,
        witness_names=result.witness_names,
        weights=weights,
    )
