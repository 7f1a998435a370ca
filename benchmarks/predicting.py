"""Predicting: irises that the tree has not seen, and the rows a second beside scikit-learn's tree."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import Figure, Setting, UnavailableError, at_least, case, timed
from hdsolve import QueryTree, optimal_tree, read_table

_FOLDS = 3
_ROWS = 1_000_000
_ROWS_IN_FILE = 100_000


def _split(irises: pd.DataFrame, fold: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The known irises, and every third one, which is held out."""
    is_held_out = irises.index % _FOLDS == fold
    return irises[~is_held_out], irises[is_held_out]


def _our_tree(known: pd.DataFrame, scratch: Path) -> QueryTree:
    known.to_csv(scratch / "known.csv", index=False)
    table = read_table(scratch / "known.csv", label="class", thresholds=True)
    return optimal_tree(table, goal="identify", objective="average", workers=1).tree


def _their_tree(known: pd.DataFrame) -> Any:
    try:
        from sklearn.tree import DecisionTreeClassifier
    except ImportError as error:
        raise UnavailableError("the comparison needs scikit-learn, which comes with pystreed") from error
    return DecisionTreeClassifier(random_state=0).fit(known.drop(columns="class"), known["class"])


def _right(tree: Any, held_out: pd.DataFrame) -> int:
    return int((tree.predict(held_out.drop(columns="class")) == held_out["class"]).sum())


@case("predict-iris")
def accuracy(setting: Setting) -> Iterator[Figure]:
    irises = pd.read_csv(setting.data("uci/iris.csv"))
    splits = [_split(irises, fold) for fold in range(_FOLDS)]
    ours = [_right(_our_tree(known, setting.scratch), held_out) for known, held_out in splits]
    yield Figure("Right of 50 unseen irises, in each of three folds", str(ours))
    yield at_least("Right of all 150", 100 * sum(ours) / len(irises), 90, "%")
    theirs = [_right(_their_tree(known), held_out) for known, held_out in splits]
    yield Figure("The same for scikit-learn's tree", f"{theirs}, {100 * sum(theirs) / len(irises):.4g} %")


@case("predict-speed")
def speed(setting: Setting) -> Iterator[Figure]:
    """The rows are irises with noise, so that hardly two measurements are equal."""
    known, held_out = _split(pd.read_csv(setting.data("uci/iris.csv")), 0)
    frame = held_out.drop(columns="class").sample(_ROWS, replace=True, random_state=0, ignore_index=True)
    frame += np.random.default_rng(0).normal(0, 0.1, frame.shape)
    tree = _our_tree(known, setting.scratch)
    ours = timed(partial(tree.predict, frame), 3)[1]
    yield at_least("A frame of a million rows", _ROWS / ours / 1000, 100, "thousand rows/s")
    path = setting.scratch / "new.csv"
    for decimals in (2, 15):
        frame[:_ROWS_IN_FILE].round(decimals).to_csv(path, index=False)
        rate = _ROWS_IN_FILE / timed(partial(tree.predict, path), 3)[1]
        yield at_least(
            f"A CSV file with {decimals} decimals, reading included", rate / 1000, 5, "thousand rows/s"
        )
    theirs = timed(partial(_their_tree(known).predict, frame), 3)[1]
    yield Figure("scikit-learn's tree on the frame", f"{_ROWS / theirs / 1000:.0f} thousand rows/s")
    yield Figure("Our time over scikit-learn's", f"{ours / theirs:.2g} ×")
