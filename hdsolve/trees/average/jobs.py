"""What the average search is asked, and what it answers."""

from typing import NamedTuple

from hdsolve._jit.kernels import Array
from hdsolve.trees.average.kernels.layout import NO_NAME


class FrameSpine(NamedTuple):
    """The multipliers of a frame's spine bound, with a price for each of its rows."""

    scale: int
    tail: int
    prices: Array
    kraft: Array


class AverageOrigin(NamedTuple):
    """The frame that a job was split off from. The job has some of its options, or one block of one query."""

    level: int
    serial: int
    attempt: int
    branching: int
    finishing: int
    query: int | None = None
    block: int | None = None
    spine: FrameSpine | None = None


class AverageJob(NamedTuple):
    """Find a tree for `rows`, heaviest first, that is within `depth` and costs less than `beta`.

    It must start with one of `queries`, if they are given. With a `beam_width`, the search is a heuristic.
    With `spine_steps`, its sets get spine bounds of so many steps.
    """

    rows: Array
    depth: int
    beta: int
    beam_width: int = 0
    queries: Array | None = None
    origin: AverageOrigin | None = None
    spine_steps: int = 0


class AverageOutcome(NamedTuple):
    """The least cost and its plan; or, without a plan, a lower bound that reaches the job's beta.

    Its `name` says where in the log the proof of the value starts.
    """

    value: int
    plan: Array | None
    name: int = NO_NAME
