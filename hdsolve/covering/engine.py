"""One branch and bound for covers: the kernel in slices, and what Python does for it in between."""

from collections.abc import Mapping

import numpy as np

from hdsolve._jit.kernels import Array, record_type
from hdsolve.covering.cliques import cuts_for, joined_cuts, new_cuts
from hdsolve.covering.layout import NONE, CoverCounters, CoverNode, CoverRegisters, CoverState, Relaxation
from hdsolve.covering.parameters import CoverParameters, CoverStatistics
from hdsolve.covering.pool import PairPool, lengthened
from hdsolve.covering.search import NEEDS_ORBITS, REFUTED, SETTLED, advance, bound_at_root, write_root_bound
from hdsolve.covering.separation import violated_cliques
from hdsolve.model.masks import to_mask
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.proof import encode_step
from hdsolve.runtime.spool import Spool
from hdsolve.symmetry import Group

_SYMMETRIC_LEVELS = 16
_TEXT_BYTES = 2**18
_BYTES_PER_PAIR = 64
_BYTES_PER_QUERY = 16
_MOST_COMPARED_QUERIES = 2**13  # Dominance takes a bit for every two queries.
_ROOT_SWEEPS = 40
_MOST_ENTRIES = 2**20
_MOST_CUT_ROUNDS = 30
_ROOT_SLICES = 8
_ROUND_SLICES = 3  # Between two rounds of cuts.
_CLOSE_PARTS = 500  # The relaxation counts as solved when its two sides differ by this part.
_TAILING_PARTS = 1000  # Cutting ends when two rounds raise the bound by less than this part.


class CoverEngine:
    """It proves that no cover costs less than `target`, which falls to the cost of each cover that it meets.

    Attributes:
        found: the latest such cover, or None.
        steps: the proof, which is whole once `advance` returns true.
    """

    def __init__(self, pool: PairPool, parameters: CoverParameters, is_proving: bool) -> None:
        self.found: Array | None = None
        self.steps = Spool()
        self._pool = pool
        self._parameters = parameters
        self._is_proving = is_proving
        self._state = _new_state(len(pool.data.costs), parameters)
        self._registers = self._state.registers[0]
        # For each level with orbits: its group, and the numbers that the proof has for the generators.
        self._groups: list[tuple[Group, range]] = []

    @property
    def target(self) -> int:
        return int(self._registers["target"])

    @property
    def shares(self) -> Array:
        """Each query's part in the latest fractional cover."""
        return self._state.shares

    @property
    def work(self) -> int:
        return int(self._state.counters[0]["work"])

    @property
    def statistics(self) -> CoverStatistics:
        counters = self._state.counters[0]
        counts = {name: int(counters[name]) for name in counters.dtype.names}
        return CoverStatistics(**counts, cuts=len(self._state.cuts.needs))

    def start(self, target: int, group: Group | None = None) -> None:
        """Begin a proof from the root, with symmetry if there is a group, and else with dominance."""
        self._reset(target, uses_dominance=not group and len(self._state.replacements) > 0)
        if group:
            for rows, queries in zip(group.rows, group.queries, strict=True):
                self._write("symmetry", rows, queries)
            self._use_group(0, group, range(len(group)))

    def _reset(self, target: int, uses_dominance: bool) -> None:
        """List every pair of the pool, the tightest first."""
        self.found = None
        self.steps = Spool()
        self._registers["top"] = 0
        self._registers["target"] = target
        self._registers["listed"] = 0
        self._registers["text_bytes"] = 0
        self._registers["uses_dominance"] = uses_dominance
        sizes = np.bitwise_count(self._pool.data.masks[: len(self._pool)]).sum(axis=1)
        self._list(np.argsort(sizes, kind="stable"))
        state = self._state
        state.nodes[0] = 0
        state.nodes[0]["pair"] = NONE
        state.allowed[0] = to_mask(np.ones(len(state.loads), bool))
        self._groups = []

    def lower_target(self, target: int) -> None:
        """What was refuted for a higher target stays refuted."""
        self._registers["target"] = min(self.target, target)

    def bound_root(self, target: int) -> Steps[int]:
        """The bound that multipliers alone give, up to `target`. `steps` then proves it."""
        self._reset(target, uses_dominance=False)
        return self._prove_root((yield from self._solve_root(_ROOT_SLICES)))

    def cut_root(self, target: int) -> Steps[int]:
        """The same with cuts, which every later proof uses too. They are added in rounds while the bound rises."""
        values: list[int] = []
        while True:
            self._reset(target, uses_dominance=False)
            values.append((yield from self._solve_root(_ROUND_SLICES)))
            is_tailing_off = len(values) > 2 and values[-1] - values[-3] < values[-1] // _TAILING_PARTS
            if (
                len(values) == _MOST_CUT_ROUNDS
                or is_tailing_off
                or values[-1] > (target - 1) * self._pool.data.scale
            ):
                break
            if not (yield from self._add_cuts()):
                break
        return self._prove_root((yield from self._solve_root(_ROOT_SLICES)))

    def _solve_root(self, slices: int) -> Steps[int]:
        """The scaled bound, once it has come close to the cost of the fractional cover, or the slices are used up."""
        data = self._pool.data
        for _ in range(slices):
            value = bound_at_root(data, self._state, _ROOT_SWEEPS)
            gap = abs(self._registers["fractional_cost"] * data.scale - value)
            if value > (self.target - 1) * data.scale or gap < value / _CLOSE_PARTS:
                break
            yield
        return value

    def _prove_root(self, value: int) -> int:
        write_root_bound(self._pool.data, self._state)
        self._take_text()
        return min(-(-value // self._pool.data.scale), self.target)

    def _add_cuts(self) -> Steps[bool]:
        """Add what the fractional cover fails, and say whether there was any."""
        state = self._state
        known_pairs = len(self._pool)
        pairs = self._pool.data.pairs[np.argsort(-state.multipliers[:known_pairs], kind="stable")]
        cliques = yield from violated_cliques(self._pool.demands, pairs, state.shares)
        known = set(map(bytes, state.cuts.rows))
        cuts = cuts_for(self._pool, cliques[[bytes(rows) not in known for rows in cliques]])
        self._state = state._replace(cuts=joined_cuts(state.cuts, cuts))
        state.counters[0]["work"] += 4 * self._parameters.call_work
        return len(cuts.needs) > 0 or len(self._pool) > known_pairs

    def advance(self) -> bool:
        """Run one slice; say whether the target is refuted."""
        until = self.work + self._parameters.slice_work
        status = advance(self._pool.data, self._state, until, _TEXT_BYTES)
        self._take_text()
        if status == SETTLED:
            self._check_asked()
        elif status == NEEDS_ORBITS:
            self._find_orbits(int(self._registers["top"]))
        return status == REFUTED

    def _check_asked(self) -> None:
        """The asked queries settle the listed pairs. Either they fail others, or they are a cover."""
        top = int(self._registers["top"])
        asked = self._state.nodes["query"][:top].copy()
        unsettled = self._pool.unsettled(asked)
        self._state.counters[0]["work"] += self._parameters.call_work
        if len(unsettled):
            # They are open at every level, and the end of the list belongs to every level.
            self._list(unsettled)
            return
        self.found = asked
        self._registers["target"] = self._state.nodes[top]["spent"]

    def _make_room(self) -> None:
        state = self._state
        room = self._pool.room
        longest_steps = 2 * _BYTES_PER_PAIR * (room + len(state.cuts.needs) + 1) + _BYTES_PER_QUERY * len(
            state.loads
        )
        self._state = state._replace(
            order=lengthened(state.order, room),
            multipliers=lengthened(state.multipliers, room),
            text=lengthened(state.text, _TEXT_BYTES + longest_steps if self._is_proving else 0),
        )

        lines = room + len(state.cuts.needs)
        if lines > len(state.relaxation.needs):
            self._state = self._state._replace(relaxation=_new_relaxation(len(state.loads), lines))

    def _list(self, pairs: Array) -> None:
        self._make_room()
        state = self._state
        listed = int(self._registers["listed"])
        state.order[listed : listed + len(pairs)] = pairs
        self._registers["listed"] += len(pairs)
        if self._registers["uses_dominance"]:
            self._write("pairs", self._pool.data.pairs[pairs].ravel())
            # The new pairs may need the dropped queries. What was refuted without those pairs stays refuted.
            levels = slice(int(self._registers["top"]) + 1)
            state.allowed[levels] |= state.dropped[levels]
            state.dropped[levels] = 0

    def _find_orbits(self, top: int) -> None:
        """Give the new node the symmetries of its parent that keep the query just asked."""
        del self._groups[top:]
        self._state.counters[0]["work"] += self._parameters.call_work
        if top == _SYMMETRIC_LEVELS:
            return
        parent, numbers = self._groups[-1]
        group = parent.fix_query(int(self._state.nodes[top - 1]["query"]))
        if group:
            for word in group.product_words(numbers):
                self._write("product", word)
            self._use_group(top, group, range(numbers.stop, numbers.stop + len(group)))

    def _use_group(self, top: int, group: Group, numbers: range) -> None:
        self._groups.append((group, numbers))
        self._state.nodes[top]["has_orbits"] = 1
        self._state.orbits[top] = group.query_orbits[: len(self._state.loads)]
        self._write("orbits", list(numbers))

    def saved_arrays(self) -> dict[str, Array]:
        """With `steps`, these are all that a refutation needs to go on."""
        state = self._state
        levels = int(self._registers["top"]) + 1
        return {
            "pairs": self._pool.data.pairs[: len(self._pool)],
            "order": state.order[: self._registers["listed"]],
            "multipliers": state.multipliers[: len(self._pool)],
            "cliques": state.cuts.rows,
            "registers": state.registers,
            "nodes": state.nodes[:levels],
            "allowed": state.allowed[:levels],
            "dropped": state.dropped[:levels],
        }

    def restore(self, arrays: Mapping[str, Array], steps: Spool, group: Group | None) -> None:
        """The pool must be empty. The groups of the levels are found again, just as they were."""
        self._pool.add(arrays["pairs"])
        self._state = self._state._replace(cuts=cuts_for(self._pool, arrays["cliques"]))
        self._make_room()
        for name in ("order", "multipliers", "registers", "nodes", "allowed", "dropped"):
            getattr(self._state, name)[: len(arrays[name])] = arrays[name]
        nodes = arrays["nodes"]
        if group and nodes[0]["has_orbits"]:
            self._use_group(0, group, range(len(group)))
            for level in np.flatnonzero(nodes["has_orbits"])[1:].tolist():
                self._find_orbits(level)
        self.steps = steps

    def _write(self, name: str, *arguments: object) -> None:
        if self._is_proving:
            self.steps.add(encode_step(name, *arguments))

    def _take_text(self) -> None:
        self.steps.add(self._state.text[: self._registers["text_bytes"]].tobytes())
        self._registers["text_bytes"] = 0


def _new_relaxation(queries: int, lines: int) -> Relaxation:
    return Relaxation(
        numbers=np.zeros(lines, np.int64),
        needs=np.zeros(lines, np.int64),
        starts=np.zeros(lines + 1, np.int64),
        duals=np.zeros(lines, np.float64),
        best_duals=np.zeros(lines, np.float64),
        strides=np.zeros(lines, np.float64),
        entries=np.empty(min(2 * lines * queries, _MOST_ENTRIES) + 2 * queries, np.uint32),
        active=np.zeros(lines, np.uint32),
        steps=np.zeros(queries, np.float64),
        weights=np.zeros(queries, np.float64),
        moved=np.zeros(queries, np.float64),
    )


def _new_state(queries: int, parameters: CoverParameters) -> CoverState:
    """The system gives the levels only the pages that they use."""
    no_queries = to_mask(np.zeros(queries, bool))
    compared = queries if parameters.dominance and queries <= _MOST_COMPARED_QUERIES else 0
    return CoverState(
        uses_multipliers=parameters.multipliers,
        uses_bans=parameters.bans,
        uses_last_query=parameters.last_query,
        uses_forced_queries=parameters.forced_queries,
        uses_shares=parameters.fractional_branching,
        registers=np.zeros(1, record_type(CoverRegisters)),
        counters=np.zeros(1, record_type(CoverCounters)),
        nodes=np.zeros(queries + 1, record_type(CoverNode)),
        allowed=np.zeros((queries + 1, len(no_queries)), np.uint64),
        dropped=np.zeros((queries + 1, len(no_queries)), np.uint64),
        orbits=np.zeros((_SYMMETRIC_LEVELS, queries), np.int32),
        order=np.zeros(0, np.uint32),
        multipliers=np.zeros(0, np.int64),
        loads=np.zeros(queries, np.int64),
        relaxation=_new_relaxation(queries, 0),
        shares=np.zeros(queries, np.float64),
        cuts=new_cuts(queries, 0),
        met=no_queries.copy(),
        replacements=np.zeros((compared, len(no_queries)), np.uint64),
        replaceable=no_queries.copy(),
        common=no_queries.copy(),
        cited=np.zeros(2 * queries + 1, np.uint32),
        text=np.zeros(0, np.uint8),
    )
