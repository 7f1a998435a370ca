"""What a solve has proved of its tree, for the reader of a key."""

from fractions import Fraction

from hdsolve.model.exact import spell
from hdsolve.model.names import counted
from hdsolve.trees.result import TreeData
from hdsolve.views.text.terminal import decimal, outward

_PLACES = 2


def key_verdict(result: TreeData) -> str:
    """What the result's tree takes, and whether it is proved optimal."""
    return f"{_effort(result)} {_standing(result)}"


def _effort(result: TreeData) -> str:
    text = f"The key asks at most {counted(result.depth or 0, 'question')}"
    average = result.average
    if result._is_priced and result.worst_cost is not None:
        text += f". It costs at most {spell(result.worst_cost)}"
        average = result.average_cost
    if average is None or not result._has_exact_answers:
        return f"{text}."
    text += f", and {_readable(average)} on average"
    if result._is_weighted:
        text += " under the prior"
    if result._is_uncertain:
        text += ", if the responses of an uncertain cell are equally likely"
    return f"{text}."


def _standing(result: TreeData) -> str:
    if result.mix is not None:
        return "It is one tree of a randomized strategy, and is not proved optimal by itself."
    if result.lower is None or result.upper is None:
        raise ValueError("the result has no tree")
    measure = "worst case" if result.objective == "depth" else "average"
    limits = []
    if result.first is not None:
        limits.append(f"start with {result.first}")
    if result.max_depth is not None:
        limits.append(f"ask at most {counted(result.max_depth, 'question')}")
    among = f" among the keys that {' and '.join(limits)}" if limits else ""
    if result.lower == result.upper:
        return f"It is proved optimal: its {measure} is the least possible{among}."
    lower, upper = outward(result.lower, result.upper)
    return f"It is not proved optimal: the least possible {measure}{among} is between {lower} and {upper}."


def _readable(number: Fraction) -> str:
    rounded = round(number, _PLACES) or Fraction(decimal(number, digits=_PLACES))
    return spell(number) if rounded == number else f"about {spell(rounded)}"
