"""The numbered key in Markdown."""

import re
from itertools import groupby

from hdsolve.model.names import either
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.keys.preface import DIRECTIONS, key_preface
from hdsolve.views.keys.steps import Target, numbered_key
from hdsolve.views.text.terminal import printable

# What some dialect would read as markup, a link, mathematics, an emoji or a dash.
_MARKUP = re.compile(
    r"""
    [\\`*\[\]<>&$~|^\#@{}]
    | (?<![^\W_])_ | _(?![^\W_])    # An underscore that is not inside a word.
    | -- | == | \+\+ | // | :\S
    | \S\.[^\W\d]{2} | www\. | \d\.\d+\.\d
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HARMLESS_ALONE = frozenset("<>&")
_RANGE = re.compile(r"[\[(][-0-9./]+, [-0-9./]+[\])]")  # Of ε-greedy's answers. Its brackets make no link.
_BACKTICKS = re.compile("`+")


def to_markdown(tree: QueryTreeData) -> str:
    preface = key_preface(tree)
    key = numbered_key(tree, preface.is_game)
    paragraphs = [f"# {_text(preface.title)}"]
    paragraphs += map(_text, preface.notes)
    paragraphs += [f"> **Warning:** {_text(warning)}" for warning in preface.warnings]
    paragraphs.append(DIRECTIONS if key.steps else f"There is nothing to choose: {_target(key.start)}")
    for number, (step, aside) in enumerate(zip(key.steps, key.asides(), strict=True), 1):
        marker = f"{number}. "
        lines = [f"{marker}**{_text(step.question.text)}**" + (f" ({aside})" if aside else "")]
        is_coded = preface.is_game and not step.question.guess
        for lead in step.leads:
            responses = [
                _code(each) if is_coded else f"*{_text(each) or '(empty)'}*" for each in lead.responses
            ]
            lines.append(f"{' ' * len(marker)}- {either(responses)} → {_target(lead.target)}")
        paragraphs.append("\n".join(lines))
    if preface.verdict is not None:
        paragraphs.append(_text(preface.verdict))
    return "\n\n".join(paragraphs) + "\n"


def _target(target: Target) -> str:
    if isinstance(target, int):
        return f"go to {target}"
    return f"{target.opening} **{_text(target.name) or '(empty)'}** {_text(target.closing)}".strip()


def _text(text: str) -> str:
    """Text for the middle of a line. A word that could be markup is set as code.

    Backslashes would not do: dialects differ in what they escape, and some make links of escaped text.
    """
    shown = printable(text)
    words = shown.split()
    if " ".join(words) != shown:
        return _code(shown)
    if _RANGE.fullmatch(shown):
        return shown
    runs = ((is_markup, " ".join(run)) for is_markup, run in groupby(words, _could_be_markup))
    return " ".join(_code(run) if is_markup else run for is_markup, run in runs)


def _could_be_markup(word: str) -> bool:
    return word not in _HARMLESS_ALONE and _MARKUP.search(word) is not None


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, _BACKTICKS.findall(text)), default=0))
    # One space is dropped from each end of a span, unless it is all spaces.
    needs_padding = text.strip() != "" and (text[0] in "` " or text[-1] in "` ")
    padding = " " if needs_padding else ""
    return f"{fence}{padding}{text}{padding}{fence}"
