"""Reading a key as it is rendered, and judging it against the table itself."""

import re
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

import hdsolve
from hdsolve.model.exact import spell
from hdsolve.model.names import either
from hdsolve.views.text.terminal import printable
from tests.support.folders import INSTANCES
from tests.support.samples import read_sample

ANY_OTHER = "anything else"
HOSTILE = [
    "</script><script>alert(1)</script>",
    "<!--<script>",
    "line\u2028break\nagain",
    "__proto__",
    "constructor",
    "[link](javascript:alert(1)) ![image](x.png)",
    "1. item",
    "- item | cell | ---",
    "# title",
    "> quote",
    "www.example.com https://example.com/a me@example.com",
    "$x^2$ and $$y$$",
    "&amp; &#60; <b>bold</b>",
    "**strong** _slanted_ ~~struck~~ :smile:",
    "`code` `` \\",
    "two  spaces",
    "\\input{x} 50% #1 {{ a }} {% b %} ^^M ~",
    '"quoted" it\'s !`',
    "≤ ε café Łódź",
    "中文 עברית",
]
LONG = ["Donaudampfschifffahrtsgesellschaftskapitän" * 4, "a name of very many words " * 9 + "ends", "W" * 70]


class Sample(NamedTuple):
    """A table and the keywords of a solve."""

    table: hdsolve.Table
    options: dict

    def tree(self):
        return hdsolve.greedy_tree(self.table, **self.options).tree


class Lead(NamedTuple):
    """A line of a step. It has a step to `go_to`, or a finding whose name is in `bold`."""

    responses: list
    go_to: int | None
    bold: str | None
    text: str


def samples():
    """Each sample table under each goal that fits it, and with each kind of option."""
    words = hdsolve.family(f"wordle:{INSTANCES / 'words.txt'}")
    plants = read_sample("plants", label="edible")
    flowers = read_sample("wildflowers", either="/", unknown="?")
    minutes = {"costs": INSTANCES / "pump-minutes.csv"}
    cases = {
        "pump-priced": Sample(read_sample("pump"), {"goal": "guess", "guess_cost": 30, **minutes}),
        "pump-given": Sample(
            read_sample("pump"), {"goal": "identify", "given": {"panel lamp": "on"}, **minutes}
        ),
        "plants-label": Sample(plants, {"goal": "identify"}),
        "flowers-label": Sample(
            read_sample("wildflowers", either="/", unknown="?", label="petals"), {"goal": "identify"}
        ),
        "doses-thresholds": Sample(read_sample("doses", thresholds=True), {"goal": "identify"}),
        "doses-given": Sample(read_sample("doses"), {"goal": "max", "given": {"20 mg": "0.5"}}),
    }
    of_numbers = {name: read_sample(name) for name in ("clicks", "doses")} | {"words": words}
    for name, table in of_numbers.items():
        cases |= {f"{name}-{goal}": Sample(table, {"goal": goal}) for goal in ("max", "guess", "identify")}
    of_text = {name: read_sample(name) for name in ("faults", "plants", "pump")} | {"flowers": flowers}
    for name, table in of_text.items():
        cases |= {f"{name}-{goal}": Sample(table, {"goal": goal}) for goal in ("guess", "identify")}
    return cases


def catalogue(goals):
    for path in sorted(INSTANCES.glob("catalogue/*/table.csv")):
        for goal in goals:
            yield Sample(hdsolve.read_table(path), {"goal": goal})


def named_after(texts):
    """A table whose rows, queries and responses are all these texts. Each query singles out one row."""
    cells = [
        [text if row == query else "other" for query in range(len(texts))] for row, text in enumerate(texts)
    ]
    return hdsolve.Table(cells, rows=texts, queries=texts)


def seeded_sample(random):
    """A small table with ties, and perhaps labels, uncertain cells and costs."""
    goal = random.choice(["max", "guess", "identify"])
    queries = random.randint(2, 5)
    is_uncertain = goal != "max" and random.random() < 0.4

    def cell():
        return (
            set(random.sample(range(4), 2)) if is_uncertain and random.random() < 0.3 else random.randrange(4)
        )

    cells = [[cell() for _ in range(queries)] for _ in range(random.randint(2, 12))]
    options = {"goal": goal}
    if random.random() < 0.5:
        options["costs"] = [Fraction(random.randint(1, 6), random.choice([1, 2, 3])) for _ in range(queries)]
    if goal == "guess" and random.random() < 0.5:
        options["guess_cost"] = random.choice([2, 5])
    if goal == "identify" and random.random() < 0.6:
        table = hdsolve.Table([[*row, random.choice("abc")] for row in cells])
        return Sample(table._labelled(queries + 1), options)
    return Sample(hdsolve.Table(cells), options)


def rendered(markdown):
    return SyntaxTreeNode(MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown))


def text_of(node):
    return "".join(part.content for part in node.walk() if part.type in ("text", "code_inline"))


def markdown_steps(markdown):
    """By the number that a renderer shows, each step's question and leads. Step 0 holds a key with no steps."""
    document = rendered(markdown)
    lists = [block for block in document.children if block.type == "ordered_list"]
    if not lists:
        (inline,) = [block[0] for block in document.children if text_of(block).startswith("There is nothing")]
        return {0: _markdown_lead(inline)}
    (steps,) = lists
    numbered = {}
    for number, item in enumerate(steps.children, steps.attrs.get("start", 1)):
        assert int(item.info) == number
        heading, leads = item.children
        question = next(part for part in heading[0].children if part.type == "strong")
        numbered[number] = (text_of(question), [_markdown_lead(lead[0][0]) for lead in leads.children])
    return numbered


def _markdown_lead(inline):
    parts = inline.children
    arrow = next((at for at, part in enumerate(parts) if part.type == "text" and "→" in part.content), 0)
    responses = [text_of(part) for part in parts[:arrow] if part.type in ("em", "code_inline")]
    text = "".join(map(text_of, parts[arrow:])).removeprefix(" → ")
    bold = next((text_of(part) for part in parts[arrow:] if part.type == "strong"), None)
    return Lead(responses, None if bold else int(text.removeprefix("go to ")), bold, text)


def names_of(table, row):
    return [name for name, own in zip(table.source_names, table.source_rows, strict=True) if own == row]


@cache
def responses_by_question(table, row):
    """What a reader who has this row in front of them may answer to each question that a key can put."""
    responses = {}
    for other in range(table.shape[0]):
        responses[f"Is it {either(names_of(table, other))}?"] = ["yes" if other == row else "no"]
    responses[f"It must be {either(names_of(table, row))}"] = ["yes"]
    for name, cell in zip(table.query_names, table.row(row), strict=True):
        values = cell if isinstance(cell, frozenset) else [cell]
        spelled = [printable(table.legend.get(value) or spell(value)) for value in values]
        responses[f"{name}?"] = responses[f"Play {name}"] = spelled
    return {printable(question): own for question, own in responses.items()}


def rows_to_follow(sample):
    """The rows that fit the given answers."""
    table = sample.table
    given = sample.options.get("given", {}).items()
    return [
        row
        for row in range(table.shape[0])
        if all(response in responses_by_question(table, row)[f"{query}?"] for query, response in given)
    ]


def ends_of(steps, responses):
    """Follow a key by every response that a row may give. Yields the answers and the last line of each way."""
    if 0 in steps:
        yield [], steps[0]
        return
    waiting = [(1, [])]
    while waiting:
        number, answers = waiting.pop()
        question, leads = steps[number]
        for response in responses[question]:
            fitting = [lead for lead in leads if response in lead.responses]
            (lead,) = fitting or [lead for lead in leads if lead.responses == [ANY_OTHER]]
            if lead.go_to is None:
                yield [*answers, (question, response)], lead
            else:
                assert lead.go_to > number
                waiting.append((lead.go_to, [*answers, (question, response)]))


def assert_right_finding(sample, row, answers, name):
    """A maximum of the row; or all the rows, or labels, that fit the answers, and no others."""
    table = sample.table
    if sample.options["goal"] == "max":
        entries = table.row(row)
        assert entries[table.query_names.index(name)] >= max(entries) - Fraction(sample.options.get("eps", 0))
        return
    fitting = [
        other
        for other in rows_to_follow(sample)
        if all(
            response in responses_by_question(table, other).get(question, ())
            for question, response in answers
        )
    ]
    assert row in fitting
    if table.labels is None:
        assert sorted(re.split(", | or ", name)) == sorted(
            part
            for other in fitting
            for own in names_of(table, other)
            for part in re.split(", | or ", printable(own))
        )
    else:
        labels = {label for other in fitting for label in table.labels[other].split(" or ")}
        assert set(re.split(", | or ", name.removeprefix(table._nouns.labelled("")))) == labels


def assert_key_is_right(sample, steps):
    for row in rows_to_follow(sample):
        ends = list(ends_of(steps, responses_by_question(sample.table, row)))
        assert ends
        for answers, lead in ends:
            assert_right_finding(sample, row, answers, lead.bold)
