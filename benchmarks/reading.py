"""Reading tables: that the cost is linear, and that public data files read unedited."""

import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Figure, Setting, at_most, case, equals, hdsolve, timed
from hdsolve import InputError, family, read_table
from hdsolve.formats.priors import prior_weights
from hdsolve.model.problem import Problem

_BY_LABEL = {"goal": "identify", "label": 1}

# Rows in the file, distinct rows, and queries.
_FILES: dict[str, tuple[dict[str, Any], tuple[int, int, int]]] = {
    "uci/zoo.csv": ({"goal": "guess", "drop": ["class_type"]}, (101, 59, 16)),
    "uci/agaricus-lepiota.data": ({"goal": "identify", "label": "edibility"}, (8124, 8124, 22)),
    "wiser/wiser_clean.csv": ({"goal": "guess"}, (255, 255, 78)),
    "jester/jester_full_raters.csv": ({"goal": "max"}, (1473, 1473, 100)),
}
_CP4IM = ("audiology", "heart-cleveland", "hepatitis", "lymph", "mushroom", "tic-tac-toe", "vote")


def _wordle(setting: Setting) -> str:
    return f"wordle:{setting.data('wordle/wordlist_orig_hidden')},{setting.data('wordle/wordlist_orig_all')}"


def _size(path: Path, options: dict[str, Any]) -> tuple[int, int, int]:
    table = read_table(path, **options)
    return (len(table.source_names), *table.shape)


@case("reading-files")
def files(setting: Setting) -> Iterator[Figure]:
    for name, (options, size) in _FILES.items():
        yield equals(f"{name}: rows, distinct rows, queries", _size(setting.data(name), options), size)
    for name in _CP4IM:
        path = setting.data(f"cp4im/{name}.txt")
        cells = np.loadtxt(path, np.uint8)
        size = len(cells), len(np.unique(cells, axis=0)), cells.shape[1] - 1
        yield equals(f"cp4im/{name}.txt: the same, against NumPy's reader", _size(path, _BY_LABEL), size)
    try:
        outcome = repr(read_table(setting.data("cp4im/primary-tumor.txt"), goal="identify", label=1))
    except InputError as error:
        outcome = "refused" if "labels differ" in str(error) else str(error)
    yield equals("cp4im/primary-tumor.txt: equal rows with different labels", outcome, "refused")
    wiser = read_table(setting.data("wiser/wiser_clean.csv"))
    priors = {
        prior_weights(wiser, setting.data("wiser/wiser_prior.csv"), f"@{column}") for column in (1, 2, 3)
    }
    yield equals("wiser/wiser_prior.csv: weights of each prior", [len(prior) for prior in priors], [255] * 3)
    yield equals("Wordle: answers, guesses", family(_wordle(setting)).shape, (2315, 12972))


def _cost(path: Path) -> tuple[float, int]:
    """The seconds and the peak bytes of reading a table and preparing it for a solver."""

    def prepare() -> None:
        Problem(read_table(path, goal="identify", label=1), "identify")

    prepare()
    seconds = timed(prepare, repeats=5)[1]
    tracemalloc.start()
    try:
        prepare()
        return seconds, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@case("reading-growth")
def growth(setting: Setting) -> Iterator[Figure]:
    small, large = setting.data("cp4im/mushroom.txt"), setting.scratch / "mushroom-tenfold.txt"
    cells = np.loadtxt(small, np.uint8)
    # Each copy has its queries turned by another step, so that merging equal rows does not shrink it.
    copies = [np.column_stack([cells[:, 0], np.roll(cells[:, 1:], step, axis=1)]) for step in range(10)]
    np.savetxt(large, np.vstack(copies), "%d")
    (seconds, memory), (more_seconds, more_memory) = _cost(small), _cost(large)
    yield Figure("mushroom.txt: reading and preparing", f"{seconds:.3g} s, {memory / 2**20:.3g} MB")
    yield at_most("ten times mushroom.txt: time", more_seconds / seconds, 12, "×")
    yield at_most("ten times mushroom.txt: memory", more_memory / memory, 12, "×")


@case("reading-large")
def large_csv(setting: Setting) -> Iterator[Figure]:
    path = setting.scratch / "wordle.csv"
    made = hdsolve("make", _wordle(setting), "-o", path)
    yield Figure("Wordle, 2315 × 12972: make a CSV", f"{made.seconds:.3g} s, {made.megabytes:.0f} MB")
    table, seconds = timed(lambda: read_table(path))
    yield Figure("Wordle, 2315 × 12972: read the CSV", f"{seconds:.3g} s")
    yield equals("Wordle: the CSV equals the family", table == family(_wordle(setting)), True)
