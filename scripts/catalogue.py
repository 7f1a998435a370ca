"""Rebuild the catalogue: for each class a folder with its table and certificates, and an index of the values.

Every search runs to its end on one worker, so the same solvers give the same bytes.
"""

import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import hdsolve
from hdsolve.cli.main import main as command

HOME = Path(__file__).resolve().parents[1] / "instances" / "catalogue"

# A family, and its goal.
HAYSTACK_PAPER = dict.fromkeys(
    (
        *("needles:4", "needles:8", "example2:1", "example2:2", "example2:3", "example3:3", "example4:2,2,2"),
        *("theorem12a:4", "theorem12a:5", "theorem12b:4,1/4", "section12:4"),
    ),
    "max",
)
COMMON = {
    **dict.fromkeys(("mastermind:2,3", "mastermind:3,2", "mastermind:3,3", "bulls-and-cows:2,4"), "max"),
    **dict.fromkeys(("intervals:6", "unimodal:5,4", "lipschitz:4,3", "linear:3", "random:12,8,4"), "max"),
    **dict.fromkeys(("thresholds:8", "symptoms:12,10"), "guess"),
    **dict.fromkeys(("group-testing:5,2",), "identify"),
}
# A cover, and its ε.
COVERS = {"theorem16:2,1/2": "1/2", "theorem17:1/4": "1/4", "theorem17:1/8": "1/8"}
BANDITS = ("staircase", "staircase-plus", "appendix-b2", "appendix-d", "cheating-code:2", "cheating-code:4")

QUERY_COLUMNS = ("Goal", "HD", "HD\\*", "Depth", "Average", "Randomized")
INTRODUCTION = """\
# The catalogue

Small classes with their exact values. A class links to its table, and each value to the certificate that
proves it. Check one from this folder:

    hdsolve verify needles-4/hd.cert --table needles-4/table.csv

Depth, average and randomized are the least costs of a query strategy. `scripts/catalogue` rebuilds this
folder; change that script, not these files.
"""


class Entry:
    """One class's folder, and the cells of its line in the index."""

    def __init__(self, root: Path, family: str) -> None:
        self.folder = root / re.sub("[:,]", "-", family).replace("/", "over")
        self.folder.mkdir()
        if command(["make", family, "-o", str(self.folder / "table.csv"), "--quiet"]):
            raise SystemExit(f"cannot make {family}")
        self.table = hdsolve.family(family)
        self.cells = [self.link(f"`{family}`", "table.csv"), "{} × {}".format(*self.table.shape)]

    def link(self, text: object, file: str) -> str:
        return f"[{text}]({self.folder.name}/{file})"

    def prove(self, name: str, solver: str, **options: object) -> None:
        file = f"{name}.cert"
        bound = getattr(hdsolve, solver)(self.table, certificate=self.folder / file, workers=1, **options)
        if bound.status != "optimal":
            raise SystemExit(f"{self.folder.name}/{file} is not closed")
        self.cells.append(self.link(bound.lower, file))


def query_lines(root: Path, families: dict[str, str]) -> Iterator[list[str]]:
    for family, goal in families.items():
        entry = Entry(root, family)
        entry.cells.append(goal)
        if goal == "identify":
            entry.cells += ["–", "–"]
        else:
            entry.prove("hd", "haystack_dimension", goal=goal)
            entry.prove("hd-star", "haystack_dimension", goal=goal, fractional=True)
        for objective in ("depth", "average", "randomized"):
            entry.prove(objective, "optimal_tree", goal=goal, objective=objective)
        yield entry.cells


def cover_lines(root: Path) -> Iterator[list[str]]:
    for family, eps in COVERS.items():
        entry = Entry(root, family)
        entry.cells.append(eps)
        for side in ("lower", "upper"):
            entry.prove(f"hd-{side}", "haystack_dimension", eps=eps, side=side)
        yield entry.cells


def bandit_lines(root: Path) -> Iterator[list[str]]:
    for family in BANDITS:
        entry, file = Entry(root, family), "allocations.cert"
        result = hdsolve.allocations(entry.table, certificate=entry.folder / file, workers=1)
        costs = ", ".join(str(row.c) for row in result)
        yield [*entry.cells, entry.link(costs, file), entry.link(result.k_psi, file)]


def section(title: str, columns: Iterable[str], lines: Iterable[list[str]]) -> str:
    header = ["Class", "Rows × queries", *columns]
    rows = (f"| {' | '.join(cells)} |\n" for cells in (header, ["---"] * len(header), *lines))
    return f"\n## {title}\n\n" + "".join(rows)


def build(root: Path) -> None:
    index = (
        INTRODUCTION
        + section("The haystack paper", QUERY_COLUMNS, query_lines(root, HAYSTACK_PAPER))
        + section("Covers of infinite classes", ("ε", "HD⁻", "HD⁺"), cover_lines(root))
        + section("Common classes", QUERY_COLUMNS, query_lines(root, COMMON))
        + section("The CROP paper, with σ² = 1", ("c of each row", "K_ψ"), bandit_lines(root))
    )
    (root / "README.md").write_bytes(index.encode())


def main(arguments: list[str]) -> None:
    """The old catalogue stays until the new one is whole. No other folder is ever replaced."""
    target = Path(arguments[0]) if arguments else HOME
    if len(arguments) > 1 or (arguments and (arguments[0].startswith("-") or target.exists())):
        raise SystemExit("usage: scripts/catalogue [NEW-FOLDER]")
    with TemporaryDirectory(prefix=".catalogue-", dir=target.parent) as scratch:
        draft = Path(scratch, "catalogue")
        draft.mkdir()
        build(draft)
        if target.exists():
            shutil.rmtree(target)
        draft.rename(target)
    print(f"Wrote {target}")


if __name__ == "__main__":
    main(sys.argv[1:])
