"""The sample tables, and trees as users get them back from a file."""

import hdsolve
from tests.support.folders import INSTANCES


def read_sample(name, **options):
    return hdsolve.read_table(INSTANCES / f"{name}.csv", **options)


def reloaded(tree):
    """The tree as a file keeps it, without its table."""
    return hdsolve.QueryTree.from_json(tree.to_json())
