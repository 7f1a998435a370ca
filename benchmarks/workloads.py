"""The solves behind the other cases, through the public interface alone, so that any release can run them.

As a program, it reads names of workloads, one a line, and answers each with the seconds that it took.
"""

import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import hdsolve

Solve = Callable[[], object]
_CP4IM = "mushroom", "hepatitis", "lymph", "audiology", "vote", "heart-cleveland", "tic-tac-toe"
_POLICIES = "ucb", "crop", "greedy-mab", "ucb-s", "thompson", "ossb", "oracle"


def list_workloads(data: Path, scratch: Path) -> dict[str, Solve]:
    """Each is on one core, unless its name says otherwise. A table is read by the first solve that needs it."""
    certificate = scratch / "workload.cert"
    wordle = f"wordle:{data}/wordle/wordlist_orig_hidden,{data}/wordle/wordlist_orig_all"
    files = {
        "zoo": partial(hdsolve.read_table, data / "uci/zoo.csv", drop=["class_type"]),
        "zoo's 0/1 columns": partial(hdsolve.read_table, data / "uci/zoo.csv", drop=["class_type", "legs"]),
        "WISER": partial(hdsolve.read_table, data / "wiser/wiser_clean.csv"),
        "Jester": partial(hdsolve.read_table, data / "jester/jester_full_raters.csv"),
        "Wordle": partial(hdsolve.family, wordle),
        **{name: partial(hdsolve.read_table, data / f"cp4im/{name}.txt", label="@1") for name in _CP4IM},
    }
    workloads: dict[str, Solve] = {}

    @cache
    def table(name: str) -> hdsolve.Table:
        return files[name]() if name in files else hdsolve.family(name)

    def add(what: str, solver: Callable[..., object], *names: str, **options: object) -> None:
        for name in names:
            workloads[f"{what}, {name}"] = lambda name=name: solver(table(name), **{"workers": 1, **options})

    hd = hdsolve.haystack_dimension
    add("hd", hd, "example2:7", "random:100,60,4", "Jester")
    add("hd", hd, *(f"mastermind:{game}" for game in ("3,3", "3,4", "4,3", "2,9", "3,5", "3,6", "4,6")))
    add("hd", hd, "zoo", "WISER", "symptoms:120,50", goal="guess")
    add("hd with a certificate", hd, "mastermind:3,8", certificate=certificate)
    add("hd on two cores", hd, "mastermind:4,7", "Wordle", workers=2)

    tree = hdsolve.optimal_tree
    add("average", tree, "mastermind:4,6", "mastermind:5,4", "mastermind:3,9", objective="average")
    add("average", tree, "mastermind:4,7", objective="average")
    add("average", tree, "WISER", objective="average", goal="guess")
    add("average from salet", tree, "Wordle", objective="average", first="salet")
    add("average within depth 5", tree, "mastermind:4,6", objective="average", max_depth=5)
    add("average with a certificate", tree, "mastermind:4,6", objective="average", certificate=certificate)
    add("average on two cores", tree, "mastermind:3,10", objective="average", workers=2)
    add("randomized", tree, "mastermind:4,6", objective="randomized")
    add("depth", tree, *_CP4IM, goal="identify")
    add("depth", tree, "zoo", goal="guess")
    add("depth with a certificate", tree, "mastermind:4,6", "mastermind:4,7", certificate=certificate)
    add("greedy", hdsolve.greedy_tree, "mastermind:4,6", "Wordle", objective="average")
    add("compare", hdsolve.compare, "mastermind:3,5")
    add("dims", hdsolve.dims, "zoo's 0/1 columns")

    add("allocate", hdsolve.allocations, "random-bandit:101,20", "random-bandit:300,50")
    for name in _POLICIES:
        options = {"policy": name, "truth": "f2", "horizon": 10**6, "runs": 5}
        add(f"simulate {name}", hdsolve.simulate, "staircase-plus", **options)
    workloads["read, mushroom"] = partial(hdsolve.read_table, data / "cp4im/mushroom.txt")
    for objective in "depth", "average":
        workloads[f"verify, {objective} of mastermind:4,5"] = partial(_verify, objective, scratch)
    return workloads


def _verify(objective: str, scratch: Path) -> None:
    path = scratch / f"{objective}.cert"
    if not path.exists():
        hdsolve.optimal_tree(
            hdsolve.family("mastermind:4,5"), objective=objective, workers=1, certificate=path
        )
    hdsolve.verify(path, workers=1)


def serve(data: Path, scratch: Path) -> None:
    workloads = list_workloads(data, scratch)
    for line in sys.stdin:
        start = time.perf_counter()
        workloads[line.rstrip("\n")]()
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Path(sys.argv[2]))
