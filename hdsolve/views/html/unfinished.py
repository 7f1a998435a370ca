"""What a time limit or Ctrl-C left unfinished on a report's page, each thing in a sentence of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from hdsolve.dimensions.result import TITLES
from hdsolve.model.bounds import Bound
from hdsolve.views.html.contents import NO_TIME, PARTS, PageContents
from hdsolve.views.html.wording import ReaderWords, between

_HD = "The haystack dimension (HD), which measures how hard the table is,"


class Unfinished(NamedTuple):
    """`intervals` are the values of which only bounds are known; `others` is the work that leaves no bounds."""

    intervals: list[str]
    others: list[str]


def unfinished(contents: PageContents, words: ReaderWords) -> Unfinished:
    intervals = [
        f"{subject} is {between(bound)} {unit}".rstrip() + "."
        for subject, bound, unit in _values(contents, words)
        if bound.status == "bounded"
    ]
    return Unfinished(intervals, list(_other_work(contents, words)))


def _values(contents: PageContents, words: ReaderWords) -> Iterator[tuple[str, Bound, str]]:
    """Each value that a search seeks: what to call it, its bounds and its unit."""
    comparison = contents.comparison
    if comparison is not None:
        unit = words.unit(2)
        yield "The best possible worst case", comparison.depth, unit
        yield "The best possible average", comparison.average, unit
        yield "The best that a tree drawn at random can promise", comparison.randomized, unit
        if comparison.panel is not None:
            yield f"The best fixed set of {words.questions}", comparison.panel, unit
    if hd := contents.bounds().get("HD"):
        yield _HD, hd, ""
    for key, dimension in (contents.dimensions or {}).items():
        if key != "hd":
            yield f"The dimension “{TITLES[key]}”", dimension, ""


def _other_work(contents: PageContents, words: ReaderWords) -> Iterator[str]:
    comparison = contents.comparison
    if comparison is not None and not all(mistake.proved for mistake in comparison.mistakes):
        yield f"It is not settled at which {words.question} the rule of thumb, greedy, first goes wrong."
    allocations = contents.allocations
    if allocations is not None and not allocations.complete:
        rows = words.nouns.counted(allocations.rows)
        if len(allocations) < allocations.rows:
            yield f"The allocations of the bandit are solved for only {len(allocations)} of the {rows}."
        else:
            yield f"The allocations of the bandit lack some parts, though all {rows} have one."
    regret = contents.regret
    if regret is not None and regret.runs < regret.runs_asked:
        finished = f"only {regret.runs}" if regret.runs else "none"
        yield (
            f"The simulation of the bandit finished {finished} of its {regret.runs_asked} runs. "
            "Its curves are estimates from the rounds that were played."
        )
    for part, reason in contents.left_out.items():
        if reason.startswith(NO_TIME):
            yield f"{PARTS[part]} are left out, because there was no time for them."
