"""Damaged tables, numbers, priors, word lists and specs are read soundly or refused in words."""

import io
import math
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest

import hdsolve
from hdsolve.families.registry import FAMILIES
from hdsolve.formats.costs import query_costs
from hdsolve.formats.priors import prior_weights
from hdsolve.formats.writing import writer_for
from hdsolve.model.exact import parse_number, spell, to_number
from hdsolve.model.goal_checks import table_warnings
from tests.support.folders import INSTANCES
from tests.support.fuzzing import MARKS, NUMBERS, damage_file, damage_text, fuzz

TEXTS = [
    "1,0,.1\n0,1,1/3\n",
    ",a,b\nf,1,0\ng,0.5,2\n",
    'A title\n\nname;x;y;;\n"f;1";0,5;1;;\ng;1,5;-2;;\n',
    "1 0  3\n0 1  2\n",
    "name\tcolour\tlegs\tclass\r\nfrog\tgreen\t4\twet\r\ncrow\tblack\t2\tdry\r\nnewt\t?\t4\twet\r\n",
    "[[1, 0.5], [0, 2]]",
    "name,a,b,class\np,red/white,1.5,x\nq,?,2/3,y\nr,red,?,x\ns,white,4,y\ncost,1,2,3\n",
]
SELF_DESCRIBED = {
    "arff": [
        b"% Toy\n@relation toy\n@attribute wet {y,n}\n@attribute 'the size' numeric\n@attribute class string\n"
        b"@data\ny,1.5,'a b'\nn,?,c % why\n?,2,c\n",
        b"@RELATION r\n@ATTRIBUTE a {0,1}\n@ATTRIBUTE b REAL\n@DATA\n{0 1}\n{1 2.5}\n{}\n",
    ],
    "records": [
        b'[{"name": "a", "b": 0.1, "class": true}, {"class": false, "name": "b", "b": 2}]',
        b'[{"a": ["red", "white"], "b": 1}, {"a": "red", "b": null}, {"a": [1, 2]}]',
    ],
    "foreign": [
        b"#NEXUS\nBEGIN DATA;\nMATRIX\na 01\nb 10\n;\nEND;\n",
        b">a\nAAC\n>b\nGTC\n",
        b"*ITEM DESCRIPTIONS\n# a/\n1,1 2,2\n",
    ],
}
OPTIONS = {
    "goal": ["max", "guess", "identify"],
    "delimiter": [",", ";", "\t", " ", "|", '"', "\n", "", "ab"],
    "encoding": ["utf-8", "utf-16", "latin-1", "utf-7", "hex", "idna", "none"],
    "decimal": ["comma", "point"],
    "header": [True, False],
    "names": [False, 1, 2, "@9", "name"],
    "transpose": [True],
    "drop": [[1], [1, 2], [1, 2, 3], ["b"], [2, 2]],
    "label": [1, 2, "class"],
    "text": [True],
    "blank": ["0", "", "?"],
    "unknown": ["?", "", ["1", "nan"]],
    "either": ["/", ",", ".", " "],
    "threshold": [2, "b", [2, 3]],
    "thresholds": [True],
    "cost_row": ["cost", 1, "g"],
    "round": [0, 2, -1, 10**6],
    "levels": [1, 3, 10**30],
    "sheet": [1, 2, "table"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A damaged spec may name a file, so run where there is none."""
    monkeypatch.chdir(tmp_path)


def written(table, name):
    stream = io.BytesIO()
    writer_for(name)(table, stream)
    return stream.getvalue()


def untidy_workbook():
    sheet = openpyxl.Workbook().active
    for row in [["A title"], ["name", "a", "b"], ["p", 1, 0.5], ["q", None, 2]]:
        sheet.append(row)
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("B3:B4")
    sheet.row_dimensions[4].hidden = True
    sheet.column_dimensions["C"].hidden = True
    stream = io.BytesIO()
    sheet.parent.save(stream)
    return stream.getvalue()


def on_disk(name, data):
    Path(name).write_bytes(data)
    return name


def require_sound(table):
    """The table is a set of rows with distinct names, and our own format keeps it."""
    rows = [table.row(f) for f in range(table.shape[0])]
    assert len(set(rows)) == len(set(table.row_names)) == len(rows) > 0
    assert len(set(table.query_names)) == len(rows[0]) > 0
    try:
        again = hdsolve.read_table(on_disk("again.json", written(table, "again.json")))
    except hdsolve.InputError as error:
        raise AssertionError(f"it does not read back: {error}") from error
    assert again == table
    assert all(table_warnings(table, "identify"))


def test_numbers():
    def parse(text):
        number, text = to_number("the number", text), text.strip()
        above, _, below = text.partition("/")
        assert text.isascii()
        assert "_" not in text
        assert number == Fraction(Decimal(above)) / int(below or 1)
        assert parse_number(spell(number)) == number

    fuzz(lambda rng: damage_text(rng.choice([*NUMBERS, "-1.5e+3", "+3/4"]), rng), parse, 2000)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("suffix", "inputs"),
    [
        ("csv", 800),
        ("json", 300),
        ("npy", 300),
        ("xlsx", 60),
        ("arff", 500),
        ("records", 300),
        ("foreign", 100),
    ],
)
def test_tables(suffix, inputs):
    name = f"table.{suffix}"
    if suffix == "csv":
        clean = [
            text.encode(encoding) for text in TEXTS for encoding in ("utf-8", "utf-8", "utf-8-sig", "utf-16")
        ]
    elif suffix in SELF_DESCRIBED:
        clean = SELF_DESCRIBED[suffix]
    else:
        clean = [written(hdsolve.family(spec), name) for spec in ("staircase", "mastermind:2,2")]
    if suffix == "json":
        clean.append((Path(__file__).parents[1] / "fixtures" / "formats" / "table-v2.json").read_bytes())
    if suffix == "xlsx":
        clean.append(untidy_workbook())

    def make(rng):
        data = rng.choice(clean)
        options = {
            key: rng.choice(OPTIONS[key]) for key in rng.sample(list(OPTIONS), rng.choice([0, 0, 1, 2, 3]))
        }
        return options, data if options and rng.random() < 0.3 else damage_file(data, rng)

    fuzz(make, lambda given: require_sound(hdsolve.read_table(on_disk(name, given[1]), **given[0])), inputs)


def test_priors():
    table = hdsolve.Table([[1, 0], [0, 1], [1, 0], [1, 1]], rows=["ant", "bee", "cat", "4"])
    clean = [
        b"1\n2\n0\n1/2\n",
        b"0.1,0.2,0.3,0.4\n",
        b"name,weight,other\nbee,20%,1\nant,30%,2\ncat,0,3\n4,50%,4\n",
        b"ant;0,5\nbee;0,25\ncat;0,25\n4;0\n",
        b'{"ant": 1, "bee": 0.5, "cat": "1/3", "4": 0}',
        b"[1, 2, 3, 4]",
    ]

    def parse(given):
        weights = prior_weights(table, on_disk("prior", given[1]), given[0])
        assert (len(weights), math.gcd(*weights)) == (3, 1)
        assert all(type(weight) is int and weight >= 0 for weight in weights)

    fuzz(
        lambda rng: (rng.choice([None] * 5 + [2, "weight"]), damage_file(rng.choice(clean), rng)), parse, 600
    )


def test_costs():
    table = hdsolve.Table([[1, 0, 0], [0, 1, 2]], queries=["scope", "led", "3"])
    clean = [
        b"test,minutes,other\nled,1/2,1\nscope,50,2\n3,1,3\n",
        b"scope;led;3\n0,5;2;1\n",
        b'[{"test": "led", "cost": 1}, {"test": "scope", "cost": 0.5}, {"test": "3", "cost": 2}]',
    ]

    def parse(given):
        costs = query_costs(table, on_disk("costs", given[1]), given[0])
        assert len(costs) == 3
        assert all(type(cost) is Fraction and cost > 0 for cost in costs)

    fuzz(lambda rng: (rng.choice([None, 2, "minutes"]), damage_file(rng.choice(clean), rng)), parse, 300)


def test_word_lists():
    clean = [b"elder\nerror\ncrane\n", b'["Elder", "error"]', b"word\n# a note\nelder, error"]

    def parse(data):
        require_sound(hdsolve.family(f"wordle:{on_disk('words', data)}", max_cells=1000))

    fuzz(lambda rng: damage_file(rng.choice(clean), rng), parse, 200)


def test_families():
    hdsolve.family("needles:1")
    families = [family for name, family in FAMILIES.items() if name != "wordle"]

    def make(rng):
        family = rng.choice(families)
        if rng.random() < 0.4:
            return damage_text(family.example, rng)
        values = [rng.choice(NUMBERS if rng.random() < 0.3 else "112345") for _ in family.parameters]
        return f"{family.name}:{','.join(values[: rng.randint(1, len(values) + 1)])}"

    fuzz(make, lambda spec: require_sound(hdsolve.family(spec, max_cells=3000)), 600)


def test_policy_spellings():
    table = hdsolve.family("appendix-d")
    clean = [
        "crop:alpha=3,alpha-ring=2,z=4,z-ring=1,psi=paper",
        "ossb:epsilon=0.1,margin=1",
        "greedy-mab:b=2",
    ]

    def parse(spelling):
        result = hdsolve.simulate(table, spelling, horizon=30, runs=1, workers=1)
        assert sum(result[spelling].pulls) == 30

    fuzz(lambda rng: damage_text(rng.choice(clean), rng), parse, 400)


def test_typed_answers():
    tables = [hdsolve.family("mastermind:2,3"), hdsolve.family(f"wordle:{INSTANCES / 'words.txt'}")]
    walks = [hdsolve.ask(table) for table in tables] + [hdsolve.ask(hdsolve.family("staircase"), eps="0.01")]

    def make(rng):
        walk = rng.randrange(len(walks))
        return walk, damage_text(rng.choice([*walks[walk].answers, rng.choice(MARKS)]), rng)

    def parse(given):
        walk = walks[given[0]]
        walk.answer(given[1])
        rows = walk.rows
        walk.back()
        assert set() < set(rows) <= set(walk.rows)

    fuzz(make, parse, 600)
