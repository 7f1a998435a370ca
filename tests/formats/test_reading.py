"""A file as people save it reads as the clean one does, or the message names the cause."""

import io
import logging
import pickle
import sys
from fractions import Fraction as F

import pytest

from hdsolve import InputError, Table, read_table
from hdsolve.model.goal_checks import check_goal, table_warnings
from tests.support.folders import INSTANCES

CLEAN = "cause,a,b\nZoë,0.5,1200\nold fuse,-2,3\nwire,1,0\n"
TABLE = Table([["1/2", 1200], [-2, 3], [1, 0]], rows=["Zoë", "old fuse", "wire"], queries=["a", "b"])


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def entries(table):
    return [list(table.row(row)) for row in table.source_rows]


SAVED = {
    "clean": CLEAN,
    "mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr-crlf": CLEAN.replace("\n", "\r\r\n"),
    "no-last-newline": CLEAN.strip(),
    "dos-end": CLEAN + "\x1a",
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "german-groups": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "tabs-decimal-commas": CLEAN.replace(",", "\t").replace(".", ","),
    "declared": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded": CLEAN.replace(",", " , "),
    "tab-padded": CLEAN.replace(",", ",\t"),
    "quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "grouped": CLEAN.replace("1200", '"1,200"'),
    "quoted-decimal-comma": CLEAN.replace("0.5", '"0,5"'),
    "typeset": CLEAN.replace("-", "−").replace("1200", "1\u202f200").replace("old ", "old\xa0"),
    "percent": CLEAN.replace("0.5", "50%"),
    "wide-digits": CLEAN.replace("0.5", "０．５"),
    "decomposed": CLEAN.replace("ë", "e\u0308"),
    "title": "Faults of the pump\n" + CLEAN,
    "padded-title": "Faults,,\n,,\n" + CLEAN,
    "title-with-comma": "Faults, second draft\nExported,2024-01-01\n\n" + CLEAN,
    "title-over-semicolons": "Faults, second draft\n" + CLEAN.replace(",", ";"),
    "empty-rows": "\n\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "trailing-columns": CLEAN.replace("\n", ",,\n"),
    "header-ends-in-comma": CLEAN.replace("b\n", "b,\n"),
    "resaved-by-pandas": CLEAN.replace("\n", ",\n").replace("b,", "b,Unnamed: 3"),
    "starts-at-b2": ",,,\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "empty-corner": CLEAN.removeprefix("cause"),
    "aligned": 'cause       a     b\nZoë        .5  1200\n"old fuse" -2     3 \n wire       1     0\n',
    "r": '"a" "b"\n"Zoë" 0.5 1200\n"old fuse" -2 3\n"wire" 1 0\n',
    "markdown": "|cause|a|b|\n|---|:--:|---|\n| Zoë | 0.5 | 1200 |\n|old fuse|-2|3|\n|wire|1|0|\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "json-rows": '[["cause","a","b"],["Zoë",0.5,1200],["old fuse",-2,3],["wire",true,0]]',
}


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving(read, way, caplog):
    assert read(SAVED[way], goal="max") == TABLE
    assert not caplog.records


@pytest.mark.parametrize(
    ("content", "options", "cells"),
    [
        (".5", {}, [[F(1, 2)]]),
        ("1\n2\n", {}, [[1], [2]]),
        ("dose\n1\n2\n", {}, [[1], [2]]),
        ("0,5;1,5\n2,5;0,25\n", {}, [[F(1, 2), F(3, 2)], [F(5, 2), F(1, 4)]]),
        ("0,5 1,5\n2,5 0,25\n", {}, [[F(1, 2), F(3, 2)], [F(5, 2), F(1, 4)]]),
        ("1 0\t2\n0\t1 2\n3 3 3\n", {}, [[1, 0, 2], [0, 1, 2], [3, 3, 3]]),
        ("# made by hand\n1 0\n0 1\n", {}, [[1, 0], [0, 1]]),
        ("Scores\n1,0\n0,1\n", {}, [[1, 0], [0, 1]]),
        ("0,1,2,3,4\n1,0,1,0,1\n", {}, [[1, 0, 1, 0, 1]]),
        ("id,1,2,3,4,5\np,1,0,1,0,1\n", {}, [[1, 0, 1, 0, 1]]),
        ("0,1,2,3,4\n1,0,4.0,0,1\n", {}, [[0, 1, 2, 3, 4], [1, 0, 4, 0, 1]]),
        ("0,1,2,3\n1,0,1,0\n", {}, [[0, 1, 2, 3], [1, 0, 1, 0]]),
        ("x,p,q\np,1,0\nq,0,1\n", {}, [[1, 0], [0, 1]]),
        ("a,b\ny,n\nn,y\ny,y\n", {}, [["y", "n"], ["n", "y"], ["y", "y"]]),
        ("a,b\ny,b\n", {"header": True, "names": False}, [["y", "b"]]),
        ("a,b\ny,b\n", {"header": False, "names": False}, [["a", "b"], ["y", "b"]]),
        ("a,b\n1,\n2,\n3,4\n", {"blank": 0}, [[1, 0], [2, 0], [3, 4]]),
        ("1,\n2,3\n", {"blank": "?"}, [[1, "?"], [2, 3]]),
        ("1,1.0\n", {"text": True}, [["1", "1.0"]]),
        ("1,234;2\n3;4\n", {"decimal": "comma"}, [[F("1.234"), 2], [3, 4]]),
        ("1,234;2\n3;4\n", {"decimal": "point"}, [[1234, 2], [3, 4]]),
        ("1.234,2\n", {}, [[F("1.234"), 2]]),
        ("1:2\n", {"delimiter": ":"}, [[1, 2]]),
        ("1\t2\n", {"delimiter": "\\t"}, [[1, 2]]),
        ("0.126,0.134,7\n", {"round": 2}, [[F("0.13"), F("0.13"), 7]]),
        ("n,a,b,c,d,e\np,0,1,2,4,99\n", {"levels": 2, "drop": "e"}, [[1, 1, 3, 3]]),
        ("5,5\n", {"levels": 3}, [[5, 5]]),
        ("q,r1,r2\na,1,2\nb,3,4\n", {"transpose": True, "drop": ["a"]}, [[3], [4]]),
        ("id,a,b\n7,1,0\n9,0,1\n", {"goal": "max"}, [[7, 1, 0], [9, 0, 1]]),
        ("id,a,b\n7,1,0\n9,0,1\n", {"goal": "guess", "names": "id"}, [[1, 0], [0, 1]]),
        ("id,a,b\n7,1,0\n9,0,1\n", {"goal": "guess", "drop": [1]}, [[1, 0], [0, 1]]),
        ("p,1,2\nq,3,4\n", {"drop": "x1"}, [[2], [4]]),
        ("Title\nSubtitle\n1,0\n", {}, [[1, 0]]),
        ("p,y,\nq,u,z\nr,n,n\n", {"header": False, "blank": 0}, [["y", 0], ["u", "z"], ["n", "n"]]),
        ("a,n\n1,p\n2,q\n", {"names": "@2"}, [[1], [2]]),
        ("n,3,1\np,5,6\n", {"header": True, "drop": [3]}, [[6]]),
        ("n,3,1\np,5,6\n", {"header": True, "drop": ["@3"]}, [[5]]),
        ("n,a\nZoë,1\n".encode("cp1252"), {"encoding": "cp1252"}, [[1]]),
        ("1,2".encode("utf-8-sig"), {"encoding": "utf-8"}, [[1, 2]]),
    ],
)
def test_rules_and_options(read, content, options, cells):
    assert entries(read(content, **options)) == cells


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("", {}, "is empty"),
        ("a,b\n", {}, "no rows"),
        ("1,2\n\n3,\n", {}, "line 3, column 2 is empty.*blank=0"),
        ("1,2\n3\n4,5\n", {"blank": 0}, "line 2 has 1 cell.*column 2"),
        ("1,2\n3,4,9\n4,5\n", {}, "line 2 has 3 cells.*column 3.*'9'"),
        ("1\n3,4\n4,5\n", {}, "line 1 has 1 cell"),
        ("p\nq,3,4\nr,4,5\n", {}, "line 1 has 1 cell"),
        ("a,b\n1,2,3\n4,5,6\n", {}, "line 1 has 2 cells"),
        ("1,2\n3,NaN\n", {"goal": "guess"}, "line 2, column 2.*NaN"),
        ("a,b\n\n1,2\n3,x\n", {"goal": "max"}, "line 4, column 2.*'x'.*goal='guess'"),
        ("1,2\n3,x\n", {"goal": "max", "transpose": True, "names": False}, "line 2, column 2"),
        ("p,y,\nq,u,z\nr,n,y\n", {"blank": 0}, "recurs below"),
        ("y,n\nn,y\n", {}, "recurs below.*header=True or header=False"),
        ("n,a,2020\np,1,2\n", {}, "header=True"),
        ("id,a\n7,1\n9,1\n", {"goal": "identify"}, "names='@1' or names=False"),
        ("id,a\n7,1\nE9,1\n", {"goal": "guess"}, "names='@1' or names=False"),
        ("a;b\n1,234;2\n", {}, "line 2, column 1.*decimal='comma'"),
        ("a;b\n1.234;2\n", {}, "decimal='comma'"),
        ("a;b,c\nd;e,f\n", {}, "delimiter='semicolon' or delimiter='comma'"),
        ('a,b\nx,"y\nz,w\n', {}, "line 2 opens a quote"),
        ("n,a\nZoë,1\n".encode("cp1252"), {}, "encoding='cp1252'"),
        ("1,2\n" * 9 + "\0", {}, "line 10.*NUL"),
        (b"\xd0\xcf\x11\xe0", {}, "save it as .xlsx"),
        ("1", {"encoding": "rot13"}, "^encoding is"),
        ("1", {"delimiter": "ab"}, "^delimiter is"),
        ("1", {"sheet": 1}, "^sheet does not"),
        ("1", {"levels": 0}, "^levels is"),
        ("1", {"round": 1, "levels": 2}, "exclude"),
        ("a,b\n1,2\n", {"drop": ["c"]}, "no column 'c'"),
        ("a,b\n1,2\n", {"drop": [1, 2]}, "no column left"),
        ("a,b\n1,2\n", {"drop": [1], "label": "a"}, "is the label"),
    ],
)
def test_refusals_name_the_place_and_the_way_out(read, content, options, words):
    with pytest.raises(InputError, match=words):
        read(content, **options)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("1,0.5\n1,1/2\n", "one number"),
        ("a,b\n1,yes\n1,Yes\n", "letter case"),
        (",0.5\n0.25,1\n", "header=False"),
        ("name,10,20\np,1,0\nq,0,1\n", "header=True"),
        ("a,b\ny,n\nn,y\n", "names=False"),
        ("n,a\np,1\nq,2\nTotal,3\n", "'Total'"),
        ("n,a,b\nunit,mg,kg\np,1,0\nq,0,1\nr,1,1\n", "second header"),
        ("a,n\n" + "".join(f"1,r{i}\n" for i in range(9)), "'n' has other text"),
        ('n,a\np,"x\nq,y\nr,z"\ns,w\n', "stray quote"),
    ],
)
def test_doubts_are_warned_of(read, content, words, caplog):
    table = read(content, goal="guess")
    assert words in caplog.text
    assert list(table_warnings(table, "guess")) == caplog.messages


def test_the_question_waits_for_the_goal(read, caplog):
    table = read("id,a\n7,1\n9,1\n")
    check_goal(table, "max")
    assert "number the rows" in caplog.text
    with pytest.raises(InputError, match="names=False"):
        check_goal(table, "guess")


DOUBTFUL = "n,a,b,kind\np,1,0,7\nq,1.0,1,8\nTotal,2,1,8\n"


def test_each_warning_is_logged_once_and_checking_leaves_the_table_as_it_was(read, caplog):
    table = read(DOUBTFUL)
    before = pickle.dumps(table)
    (totals,) = caplog.messages
    for checked in (table, table, table._labelled("kind")):
        check_goal(checked, "identify")
    assert pickle.dumps(table) == before
    assert len(caplog.messages) == 2
    assert list(table_warnings(table, "identify")) == caplog.messages
    assert table_warnings(table, "max") == table_warnings(table, None) == (totals,)


def test_a_second_reading_warns_again(read, caplog):
    tables = [read(DOUBTFUL, goal="guess"), read(DOUBTFUL, goal="guess")]
    assert caplog.messages == [warning for table in tables for warning in table_warnings(table, "guess")]


def test_a_command_prints_each_warning_once_and_names_the_flag(cli, tmp_path):
    (tmp_path / "t.csv").write_text(DOUBTFUL)
    run = cli("tree", tmp_path / "t.csv", "--goal", "guess", "--method", "greedy", "--quiet")
    assert run.err.count("Warning: ") == 2
    assert "--text keeps them apart" in run.err


def test_a_label_column_is_never_names(read):
    table = read("kind,a\ncat,1\ndog,2\n", label="kind")
    assert (table.row_names, table.labels) == (("f1", "f2"), ("cat", "dog"))


def test_one_line_says_how_the_table_was_read(read, caplog):
    caplog.set_level(logging.INFO, "hdsolve")
    read(CLEAN + "twin,1,0\n", goal="guess")
    (line,) = caplog.messages
    for words in ("goal guess", "3 rows by 2 queries", "a header", "'cause'", "twin into wire"):
        assert words in line


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert read_table("-") == TABLE
    assert not sys.stdin.closed


def test_more_spellings_than_two_bytes_hold(read):
    table = read("".join(f"{i},{-i}\n" for i in range(33000)))
    assert table.row(32999) == (32999, -32999)


@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("faults.csv", {"goal": "guess"}, (10, 6)),
        ("doses.csv", {"goal": "max"}, (7, 5)),
        ("plants.csv", {"goal": "identify", "label": "edible"}, (12, 5)),
    ],
)
def test_the_examples_read_without_a_warning(name, options, shape, caplog):
    assert read_table(INSTANCES / name, **options).shape == shape
    assert not caplog.records
