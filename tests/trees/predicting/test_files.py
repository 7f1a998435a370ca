"""Predicting the lines of a file, in Python and with the command."""

import csv
import io
import json

import numpy as np
import openpyxl
import pytest

import hdsolve
from hdsolve import InputError
from tests.support.predicting import tree_of, written_tree
from tests.support.samples import reloaded

KNOWN = "size,colour,kind\n1,red,a\n2,red,b\n1,bleu pâle,c\n2,bleu pâle,d\n"
ARFF = "@relation r\n@attribute size numeric\n@attribute colour {red,'bleu pâle'}\n@data\n"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return written_tree(tmp_path_factory.mktemp("known"), KNOWN, threshold="size")


@pytest.fixture
def new(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "new.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("size,colour\n1.5,red\n1.5,red\n1.6,bleu pâle\n,red\n", {}),
        ("\ufeffColour;Size\r\nred;1,5\r\nred;1,5\r\n\r\nbleu pâle;1,6\r\nred;#N/A\r\n", {}),
        ("size\n\nsize\tcolour\tnote\n1.5\tred\t1,234\n1.5\tred\t\n1.6\tbleu pâle\tnan\nNaN\tred\t\n", {}),
        ("size,colour\n1.5,red\n1.5,red\n1.6,bleu pâle\n-1,red\n", {"unknown": -1, "encoding": "cp1252"}),
        ("size,colour\n1.5,red\n1/1.5,\n1.6,bleu pâle\n?,red\n", {"either": "/", "blank": "red"}),
        ("size,colour\n1.54,red\n1.5,red\n1.6,bleu pâle\n,red\n", {"round": 1}),
        ("size,1.5,1.5,1.6,\ncolour,red,red,bleu pâle,red\n", {"transpose": True}),
        ("red,1.5\nred,1.5\nbleu pâle,1.6\nred,\n", {"columns": ["colour", "size"]}),
        (ARFF + "1.5,red\n1.5,red\n1.6,'bleu pâle'\n?,red\n", {}),
        (
            '[{"size": 1.5, "colour": "red"}, {"size": [1, 1.5], "colour": "red"},'
            '{"size": 1.6, "colour": "bleu pâle"}, {"colour": "red"}]',
            {},
        ),
    ],
)
def test_every_line_gets_its_answer_in_every_dialect(tree, new, text, keywords):
    path = new(text, keywords.get("encoding", "utf-8"))
    assert list(reloaded(tree).predict(path, **keywords)) == ["a", "a", "d", None]


def test_a_workbook_an_array_and_a_saved_table(tree, tmp_path, cli):
    book = openpyxl.Workbook()
    for row in (["Batch 7"], [], ["colour", "size"], ["red", 1.5], ["red", None]):
        book.active.append(row)
    book.save(tmp_path / "new.xlsx")
    found = tree.predict(tmp_path / "new.xlsx")
    assert list(found) == ["a", None]
    assert "row 5 has no value for 'size'" in found.reasons[1]
    needles = tree_of(hdsolve.Table(np.eye(3)))
    np.save(tmp_path / "new.npy", np.array([[0, 1, 0], [np.nan, np.nan, 0]]))
    assert list(reloaded(needles).predict(tmp_path / "new.npy")) == ["f2", None]
    cli("make", "needles:3", "-o", tmp_path / "table.json")
    table = hdsolve.family("needles:3")
    assert tuple(tree_of(table).predict(tmp_path / "table.json")) == table.row_names


def test_few_lines_with_gaps_do_not_hide_the_header(tree, new):
    assert list(tree.predict(new("colour,size\nred,2"))) == ["b"]
    assert list(tree.predict(new("colour,size\n"))) == []
    assert list(tree.predict(new("note,colour,size,kind\n,red,2,\nok,red,1,\n"))) == ["b", "a"]
    assert list(tree.predict(new("colour,size\nred,\n"))) == [None]


def test_files_without_a_header(tree, new):
    with pytest.raises(InputError, match=r"lacks the columns .* header=False"):
        tree.predict(new("2,red\n"))
    assert list(tree.predict(new("2,red\n"), header=False)) == ["b"]
    assert list(tree.predict(new(",red\n"), header=False)) == [None]
    assert tree.predict(new("p,2,red\n"), header=False, names=1).to_pandas()["found"].to_dict() == {"p": "b"}
    with pytest.raises(InputError, match="Name its columns with columns"):
        reloaded(tree).predict(new("2,red\n"), header=False)
    with pytest.raises(InputError, match=r"column 1 of .* is empty"):
        reloaded(tree).predict(new(",red\n"), header=False)


def test_a_column_with_no_title_goes_by_its_place_as_in_a_table(new):
    path = new(",a,\np,0,0\nq,0,1\nr,1,1\n")
    assert list(tree_of(hdsolve.read_table(path, header=True)).predict(path)) == ["p", "q", "r"]


def test_titles_may_be_written_as_words(new, tmp_path):
    tree = written_tree(tmp_path, "petal_width,kind\n1,a\n2,b\n")
    assert list(tree.predict(new("id,Petal  Width\n7,2\n"))) == ["b"]


def test_doubts_about_a_file(tree, new):
    with pytest.raises(InputError, match="line 2, column 1: '1,234' reads as"):
        tree.predict(new("size;colour\n1,234;red\n"))
    assert list(tree.predict(new("size;colour\n1,234;red\n"), decimal="comma")) == ["a"]
    (warning,) = tree.predict(new("size,colour,size\n1,red,2\n")).warnings
    assert "2 columns named 'size'" in warning


def test_the_command(tree, new, tmp_path, cli, monkeypatch):
    saved = tmp_path / "tree.json"
    tree.save(saved)
    data = new("id,size,colour\np,1,red\nq,1,\x1b[2J\n")
    run = cli("predict", saved, data)
    assert run.code == 0
    assert run.out.startswith("line 2  a\nline 3  no answer, because line 3 gives '\\x1b[2J' at 'colour'")
    assert "Warning: no answer, because line 3" in run.err
    printed = cli("predict", saved, data, "--names", "id", "--json", "-o", tmp_path / "out.json").json
    assert printed == json.loads((tmp_path / "out.json").read_text())
    assert printed["predictions"][0] == {"line": 2, "name": "p", "found": "a", "reason": None}
    assert printed["unanswered"] == len(printed["warnings"]) == 1
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"red,2\n")))
    assert cli("predict", saved, "-", "--columns", "colour", "size").out == "line 1  b\n"
    for arguments, message in (
        ([saved, data, "-o", tmp_path / "out.txt"], "end its name in .csv or .json"),
        ([saved, data, "-o", data], "already an input"),
        ([data, saved], "is no saved tree"),
        ([saved, data, "--no-header"], "--columns"),
    ):
        run = cli("predict", *arguments)
        assert (run.code, run.out) == (2, "")
        assert message in run.err


def test_the_csv_keeps_text_as_text(new, tmp_path, cli):
    written_tree(tmp_path, "q,kind\n1,=1+1\n2,0\n").save(tmp_path / "tree.json")
    out = tmp_path / "out.csv"
    assert cli("predict", tmp_path / "tree.json", new(',q\n@me,1\n"a,b",2\n'), "-o", out).out == ""
    assert list(csv.reader(out.read_text(encoding="utf-8").splitlines())) == [
        ["line", "name", "found", "reason"],
        ["2", "'@me", "'=1+1", ""],
        ["3", "a,b", "0", ""],
    ]
