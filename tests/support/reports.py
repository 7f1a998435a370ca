"""Reports of the sample tables, and the words of a page."""

import re
from functools import cache
from html import unescape

import hdsolve
from tests.support.folders import INSTANCES
from tests.support.samples import read_sample

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "$x_{$ & \\frac",
    "W" * 90,
    "Is the pressure of the second accumulator within the range that the service manual gives",
    "שלום עולם \u202e abc",
]


def long_names(table):
    """The table with long and hostile names. Its text cells are long too."""
    rows = [f"{name} {HOSTILE[at % 6]}" for at, name in enumerate(table.row_names)]
    longer = {"yes": "yes, and it goes on for a long time after the key is turned"}
    cells = [[longer.get(cell, cell) for cell in table.row(row)] for row in range(len(rows))]
    return hdsolve.Table(cells, rows=rows, queries=HOSTILE[: table.shape[1]])


PUMP = {"costs": INSTANCES / "pump-minutes.csv", "prior": INSTANCES / "pump-rates.csv"}
BANDIT = {"horizon": 50, "runs": 2}
_CASES = {
    "faults": lambda: (read_sample("faults"), {"goal": "guess", "prior": INSTANCES / "faults-prior.csv"}),
    "pump": lambda: (read_sample("pump"), {"goal": "guess", "guess_cost": 20, **PUMP}),
    "pump panel": lambda: (read_sample("pump"), {"goal": "identify", **PUMP}),
    "given": lambda: (read_sample("pump"), {"goal": "guess", "given": {"panel lamp": "on"}}),
    "plants": lambda: (read_sample("plants", label="edible"), {"goal": "identify"}),
    "flowers": lambda: (read_sample("wildflowers", either="/", unknown="?"), {"goal": "identify"}),
    "doses": lambda: (read_sample("doses"), BANDIT),
    "game": lambda: (hdsolve.family("mastermind:3,3"), {}),
    "deep": lambda: (hdsolve.family("needles:20"), {"goal": "guess"}),
    "no time": lambda: (hdsolve.family("random:40,12,levels=3"), {"time_limit": 0}),
    "long": lambda: (
        long_names(read_sample("faults")),
        {"goal": "guess", "title": HOSTILE[3], "costs": [1, 2, 3, 1, 2, 3], "prior": range(1, 11)},
    ),
    "long bandit": lambda: (long_names(read_sample("doses")), {"truth": "all", **BANDIT}),
}


@cache
def report_of(case):
    table, options = _CASES[case]()
    return hdsolve.report(table, workers=1, **{"time_limit": None, **options})


def words_of(html):
    """The text of some markup, on one line."""
    inline = re.sub(r"<style.*?</style>|</?(?:a|b|bdi|dfn|span)\b[^>]*>", "", html, flags=re.S)
    return " ".join(unescape(re.sub("<[^>]*>", " ", inline)).split())


def section(html, name):
    return re.search(f'<section id="{name}">(.*?)</section>', html, re.S)[1]


def first_screen(html):
    """The words down to the link to the tree."""
    return words_of(re.search('<header>.*?<a href="#best-tree".*?</a>', html, re.S)[0])


def tree_lines(html):
    return [
        words_of(line) for _, line in re.findall(r'<(summary|div) class="line[^>]*>(.*?)</\1>', html, re.S)
    ]
