"""HD of a small table must not wait for kernels that it can do without."""

import subprocess
import sys

PROGRAM = """
import hdsolve
from hdsolve.haystack.blocks import _find_largest_uncertain
from hdsolve.haystack.search.descent import descend
from hdsolve.trees.greedy.largest import _grow

result = hdsolve.haystack_dimension(hdsolve.read_table("instances/faults.csv"), "guess")
print(result.status, result.upper, *(len(each.signatures) for each in (descend, _grow, _find_largest_uncertain)))
"""


def test_a_small_table_needs_neither_the_search_nor_greedy(pytestconfig):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=pytestconfig.rootpath, capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["optimal", "4", "0", "0", "0"]
