"""Each family against its definition, written out literally."""

from collections import Counter
from fractions import Fraction as F
from itertools import combinations, pairwise, permutations, product

import pytest

from hdsolve import InputError, family, read_table
from hdsolve.families import registry

WORDS = ["".join(word) for word in product("abc", repeat=4)]
SMALL = [
    *(
        each.example
        for each in registry.FAMILIES.values()
        if each.name not in ("wordle", "mastermind", "bulls-and-cows")
    ),
    *["mastermind:3,3", "mastermind:1,1", "mastermind:1,40", "bulls-and-cows:2,4", "needles:1", "random:9,2"],
    *["theorem16:3,1,printed,l1,2", "theorem17:1/12", "unimodal:1,4", "lipschitz:3,5,2", "section12:6"],
]


def rows(spec, **parameters):
    table = family(spec, **parameters)
    return [table.row(row) for row in table.source_rows]


def spelled(table):
    return {
        (name, query): table.legend[value]
        for f, name in enumerate(table.row_names)
        for query, value in zip(table.query_names, table.row(f), strict=True)
    }


@pytest.mark.parametrize(
    ("spec", "codes", "letter"),
    [
        ("mastermind:3,4", product("1234", repeat=3), "W"),
        ("bulls-and-cows:3,4", permutations("0123", 3), "C"),
    ],
)
def test_peg_games(spec, codes, letter):
    table = family(spec)
    assert table.row_names == table.query_names == tuple(map("".join, codes))
    for (secret, guess), response in spelled(table).items():
        black = sum(a == b for a, b in zip(secret, guess, strict=True))
        assert response == f"{black}B{(Counter(secret) & Counter(guess)).total() - black}{letter}"
    assert table.legend[table.values[-1]] == f"3B0{letter}"


def test_wordle_with_repeated_letters():
    table = family("wordle", answers=WORDS)
    for (answer, guess), response in spelled(table).items():
        spare, marks = [a for a, g in zip(answer, guess, strict=True) if a != g], ""
        for a, g in zip(answer, guess, strict=True):
            marks += "G" if a == g else "Y" if g in spare else "-"
            if marks[-1] == "Y":
                spare.remove(g)
        assert response == marks
    assert table.legend[table.values[-1]] == "GGGG"


def test_every_answer_can_be_guessed():
    table = family("wordle", answers=["elder"], guesses=["error"])
    assert spelled(table) == {("elder", "error"): "G---G", ("elder", "elder"): "GGGGG"}


def test_the_haystack_papers_examples():
    assert rows("needles:2") == rows("example1:2") == [(1, 0), (0, 1)]
    assert rows("example2:2") == [(z & 1, z >> 1, *(2 * (x == z) for x in range(4))) for z in range(4)]
    assert set(rows("example5a:2")) == {(a, b, 1) for a, b in product((0, 1), repeat=2)}
    assert set(rows("example4:1,2,3")) == {
        (g, z & 1, z >> 1, *(2 * (x == 3 * g + z % 3) for x in range(6))) for g in range(2) for z in range(4)
    }


def test_theorem_12_halves_every_set():
    cells = rows("theorem12b:5,1/10")
    for x in range(32):
        raised = {f for f in range(5) if cells[f][x] == F(1, 5)}
        assert raised <= {f for f in range(5) if x >> f & 1}
        assert len(raised) == x.bit_count() // 2
    assert [row[32:] for row in cells] == rows("needles:5")
    assert family("theorem12a:2").values == (0, F(1, 3), F(2, 3), 1)


@pytest.mark.parametrize(("grid", "queries"), list(product(("signed", "printed"), ("cube", "l1"))))
def test_theorem_16(grid, queries):
    steps = [F(i, 2) for i in range(-2, 3)]
    weights = product([w for w in steps if w >= 0 or grid == "signed"], repeat=2)
    points = [x for x in product(steps, repeat=2) if queries == "cube" or abs(x[0]) + abs(x[1]) <= 1]
    expected = [tuple(w[0] * x[0] + w[1] * x[1] for x in points) for w in weights]
    assert rows(f"theorem16:2,1,{grid},{queries},steps=2") == expected


def test_theorem_17():
    assert rows("theorem17:1/2") == [(1, 0, 0), (F(7, 16), F(1, 2), 0), (F(63, 256), F(63, 256), F(1, 3))]


def test_section_12_has_six_roots_of_1_modulo_35():
    public = (1, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0)
    assert [row[12:].index(2) for row in rows("section12:6") if row[:12] == public] == [1, 6, 29, 34, 36, 41]


def test_the_crop_papers_classes():
    assert rows("staircase-plus")[:3] == rows("staircase")
    assert rows("staircase-plus")[3] == tuple(map(F, ["0.98", "0.99", "0.98", "0.25", "0.5"]))
    assert rows("appendix-b2")[2] == (0, F("0.23"), F("0.24"))
    assert rows("appendix-d")[2] == (1, F("0.99"), F(1, 4), F(1, 2))
    table = family("cheating-code:3,1/4")
    assert table.row(table._row_index("h(2,0)")) == (0.75, 1, 0.75, 0, 0.5)
    assert table.row(table._row_index("h(1,3)")) == (1, 0.75, 1.25, 0.5, 0)


@pytest.mark.parametrize(("n", "levels"), [(1, 3), (2, 2), (3, 2), (4, 4), (5, 3), (4, 6)])
def test_unimodal_and_lipschitz_rows(n, levels):
    steps = {row: [b - a for a, b in pairwise(row)] for row in product(range(levels), repeat=n)}
    peaked = [row for row, d in steps.items() if all(d) and not any(a < 0 < b for a, b in pairwise(d))]
    assert rows("unimodal", n=n, levels=levels) == peaked
    assert rows(f"lipschitz:{n},{levels},2") == [
        row for row, d in steps.items() if all(abs(s) <= 2 for s in d)
    ]


def test_the_other_classics():
    assert rows("thresholds:2") == [(1, 1), (0, 1), (0, 0)]
    assert rows("intervals:2") == [(1, 0), (1, 1), (0, 1)]
    assert rows("linear:1,2") == [(-w, w) for w in range(-2, 3)]
    assert rows("group-testing:4,2") == [
        tuple(any(pool >> item & 1 for item in bad) for pool in range(1, 16))
        for bad in combinations(range(4), 2)
    ]


def test_a_seed_fixes_a_random_table():
    assert (
        rows("random:2,6,5,seed=1") == [(3, 3, 2, 4, 4, 2), (4, 0, 2, 2, 1, 3)] != rows("random:2,6,5,seed=2")
    )
    assert 300 < sum(map(sum, rows("symptoms:100,40,0.1"))) < 500
    bandit = rows("random-bandit:400,4")
    assert {(row.index(max(row)), max(row), row.count(max(row))) for row in bandit} == set(
        product(range(4), range(5, 10), [1])
    )


@pytest.mark.parametrize("spec", SMALL)
def test_the_size_is_known_before_building(spec):
    table = family(spec)
    cells = len(table.source_names) * table.shape[1]
    assert family(spec, max_cells=cells) == table
    with pytest.raises(InputError, match="max_cells"):
        family(spec, max_cells=cells - 1)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "xlsx"])
def test_what_make_writes_reads_back_equal(cli, tmp_path, suffix, caplog):
    for spec in (
        SMALL
        if suffix != "xlsx"
        else ["mastermind:2,3", "bulls-and-cows:2,3", "theorem17:1/12", "random:9,2"]
    ):
        assert cli("make", spec, "-o", tmp_path / f"t.{suffix}", "--quiet").code == 0
        # These two hold many fractions, which under the goal guess are rightly taken for measurements.
        goal = "max" if spec.startswith(("theorem16:2,1/2", "theorem17")) else "guess"
        assert read_table(tmp_path / f"t.{suffix}", goal=goal) == family(spec)
    assert not caplog.records


def test_make_lists_the_families_and_prints_csv(cli):
    assert "mastermind:PEGS,COLOURS" in cli("make").out
    assert {each["name"] for each in cli("make", "--json").json["families"]} == set(registry.FAMILIES)
    assert cli("make", "needles:2").out == ",x1,x2\nf1,1,0\nf2,0,1\n"


def test_make_leaves_no_file_when_it_fails(cli, tmp_path):
    for spec, name in [("needles:2", "t.doc"), ("theorem12a:2", "t.npy"), ("needles:0", "t.csv")]:
        assert cli("make", spec, "-o", tmp_path / name).code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("mastermnd:4,6", "did you mean mastermind"),
        ("mastermind:4", "needs colours"),
        ("mastermind:4,6,1", "at most 2"),
        ("mastermind:4,pegs=4", "twice"),
        ("mastermind:4,size=4", "no parameter 'size'"),
        ("needles:2.5", "whole number"),
        ("needles:x", "needles's n is 'x'"),
        ("theorem12b:3,1/2", "below 1/2"),
        ("theorem16:2,0.3", "whole number"),
        ("theorem16:2,1,grid=odd", "signed, printed"),
        ("theorem17:1/13", "14 rows"),
        ("section12:5", "even"),
        ("appendix-d:r=4", "below 1"),
        ("unimodal:6,3", "at least 4"),
        ("wordle:nowhere.txt", "cannot read"),
    ],
)
def test_bad_parameters(spec, words):
    with pytest.raises(InputError, match=words):
        family(spec)
