"""Trees to predict with."""

import hdsolve
from tests.support.samples import read_sample


def tree_of(table, goal="identify", **options):
    return hdsolve.greedy_tree(table, goal=goal, **options).tree


def written_tree(folder, content, **reading):
    """The tree that finds the column `kind` of a file with this content."""
    path = folder / "table.csv"
    path.write_text(content, encoding="utf-8")
    return tree_of(hdsolve.read_table(path, label="kind", header=True, names=False, **reading))


def plants_tree():
    return tree_of(read_sample("plants", label="edible"))
