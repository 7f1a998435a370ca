"""The regret of bandit policies, by simulation."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdsolve.api.policies import certified_hd
from hdsolve.api.tables import as_table
from hdsolve.bandits.model import Model
from hdsolve.bandits.policies.catalogue import build_player
from hdsolve.bandits.policies.guest import Guest, PolicyFactory
from hdsolve.bandits.simulation.driver import Totals, play_runs
from hdsolve.bandits.simulation.results import Point, Regret, Regrets
from hdsolve.bandits.simulation.runs import Study
from hdsolve.lp import StoppedError
from hdsolve.model.errors import InputError, require_count
from hdsolve.runtime.budget import Budget, Progress
from hdsolve.runtime.files import PathLike, atomic_write
from hdsolve.runtime.outputs import Outputs
from hdsolve.runtime.workers import open_pool
from hdsolve.views.plots.figures import PlotFile
from hdsolve.views.plots.regret import regret_csv, regret_figure, regret_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_HORIZON = 10**15
MAX_RUNS = 10**9
DEFAULT_POLICIES = ("crop", "ucb", "thompson", "oracle")

Entry = str | PolicyFactory
_log = logging.getLogger("hdsolve")


class Simulation(Regrets):
    """The regret of each policy: `result["crop"].regret`, `.stderr`, `.curve`, `.pulls` and `.branches`."""

    def __str__(self) -> str:
        return regret_text(self)

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import render

        return render(self)

    def to_csv(self) -> str:
        """The curves, with the columns policy, round, regret and stderr."""
        return regret_csv(self)

    def figure(self) -> "Figure":
        """The curves with their error bands, beside the line c(f)·ln n."""
        return regret_figure(self)


def simulate(
    table: Any,
    policies: Entry | Iterable[Entry] | Mapping[str, Entry] | None = None,
    *,
    policy: Entry | Iterable[Entry] | None = None,
    truth: str | int | None = None,
    noise: str = "gaussian",
    sigma2: object = None,
    horizon: int = 100_000,
    runs: int = 100,
    seed: int = 0,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    plot: PathLike | None = None,
    output: PathLike | None = None,
    progress: Progress | None = None,
) -> Simulation:
    """Play policies against the row `truth` (the first by default), and measure their pseudo-regret.

    A policy is a name such as `"crop:alpha=3"`, or a class or function that makes a `Policy` from
    (table, rng). A mapping gives each a name of your own; `policy` is the flag's spelling of `policies`.
    `sigma2` is 1 by default, and 1/4 for Bernoulli rewards. At the time limit or on Ctrl-C, the result holds
    the finished runs.
    """
    table = as_table(table)
    horizon, runs = _count("--horizon", horizon, MAX_HORIZON), _count("--runs", runs, MAX_RUNS)
    require_count("--seed", seed, 0)
    if policy is not None and policies is not None:
        raise InputError("give policies or policy, not both")
    with (
        _curve_file(output) as write,
        Outputs() as outputs,
        open_pool(workers, scheduler, executor) as pool,
        Budget(time_limit, progress) as budget,
    ):
        plot_file = None if plot is None else PlotFile(outputs, plot)
        model = Model(table, noise, sigma2, "@1" if truth is None else truth, budget, certified_hd)
        entries = _named(policy if policies is None else policies, model)
        players = [
            build_player(entry, model) if isinstance(entry, str) else Guest(name, entry, model)
            for name, entry in entries.items()
        ]
        row = model.truth or 0
        if truth is None and model.rows > 1:
            _log.info(f"The truth is the first row, {table.row_names[0]}; --truth picks another.")
        model.rivals.warn_near_equal()
        c = _lower_bound(model, row)
        study = Study(model, row, players, horizon, int(seed))
        totals = play_runs(study, runs, pool, budget)
        result = Simulation(
            policies=dict(zip(entries, _regrets(study, totals), strict=True)),
            rows=model.rows,
            arms=table.query_names,
            truth=table.row_names[row],
            noise=noise,
            sigma2=model.sigma2,
            c=c,
            horizon=horizon,
            runs=totals.runs,
            runs_asked=runs,
            seed=int(seed),
            seconds=budget.seconds,
            interrupted=budget.interrupted,
        )
        write(result)
        if plot_file is not None:
            plot_file.draw(result.figure())
        outputs.commit()
    return result


def _count(option: str, value: Any, most: int) -> int:
    """A whole number, which may be written as 1e6."""
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    require_count(option, value)
    if value > most:
        raise InputError(f"{option} is past the limit of {most:.0e}; give a smaller number")
    return int(value)


def _named(given: Entry | Iterable[Entry] | Mapping[str, Entry] | None, model: Model) -> dict[str, Entry]:
    if given is None:
        if model.rivals.ties:
            _log.info(f"CROP is left out, because {model.rivals.ties}.")
        return {name: name for name in DEFAULT_POLICIES if name != "crop" or not model.rivals.ties}
    if isinstance(given, Mapping):
        pairs = [(str(name), entry) for name, entry in given.items()]
    else:
        listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
        pairs = [(str(getattr(entry, "__name__", entry)), entry) for entry in listed]
    entries: dict[str, Entry] = {}
    for name, entry in pairs:
        if entries.setdefault(name, entry) != entry:
            raise InputError(f"two policies are named {name!r}; give a mapping from names to policies")
    if not entries:
        raise InputError("there is no policy to simulate; give one, such as 'ucb'")
    return entries


def _lower_bound(model: Model, row: int) -> Fraction | None:
    try:
        return model.programs().gamma(row).value
    except StoppedError:
        return None


def _regrets(study: Study, totals: Totals) -> Iterator[Regret]:
    if not totals.runs:
        yield from (Regret((), (), {}) for _ in study.players)
        return
    means, errors = totals.means_and_errors()
    for i, player in enumerate(study.players):
        curve = map(Point, study.marks.tolist(), means[i].tolist(), errors[i].tolist())
        branches = dict(zip(player.BRANCHES, (totals.branches[i] / totals.runs).tolist(), strict=True))
        yield Regret(tuple(curve), tuple((totals.pulls[i] / totals.runs).tolist()), branches)


@contextmanager
def _curve_file(path: PathLike | None) -> Iterator[Callable[[Simulation], object]]:
    """A function that writes a result to `path`, as the suffix says."""
    if path is None:
        yield lambda _: None
        return
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".json"):
        raise InputError(f"cannot tell the format of {path}; end its name in .csv or .json")
    spell = Simulation.to_csv if suffix == ".csv" else lambda result: json.dumps(result.to_json()) + "\n"
    with atomic_write(path) as stream:
        yield lambda result: stream.write(spell(result).encode(errors="backslashreplace"))
