"""The tuning values and counters of the simulator. None of the values changes a result."""

from dataclasses import dataclass

from hdsolve.runtime.parameters import Parameters, Statistics


@dataclass(frozen=True, kw_only=True)
class SimulationParameters(Parameters):
    # Nothing can stop a job in another process, so each plays this long and hands its state back.
    slice_seconds: float = 0.5
    # Noise is drawn this many rounds at a time: it stays in the cache, and memory does not grow with the horizon.
    block_rounds: int = 2**16
    # A batch of runs has at most this many rounds and runs, and each worker gets at least this many batches.
    batch_rounds: int = 2**24
    batch_runs: int = 256
    batches_per_worker: int = 8


@dataclass(kw_only=True, slots=True)
class SimulationStatistics(Statistics):
    jobs: int = 0
