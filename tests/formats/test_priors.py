"""Priors and word lists, as people save them."""

from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

from hdsolve import InputError, Table, family, read_table
from hdsolve.formats.priors import prior_weights

TABLE = Table([[1], [2], [1], [3]], rows=["ant", "bee", "cow", "doe"])


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (tmp_path / "p.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "p.txt"

    return saved


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("1\n2\n2\n0\n", None),
        ("weight\r0.2\r0.4\r0.4\r0\r", None),
        ("weight\n0,2\n0,4\n0,4\n0\n", None),
        ("20%\n40%\n40%\n0%\n", None),
        ("1, 2, 2, 0", None),
        ("doe,cow,bee,ant\n0,2,2,1\n", None),
        ("doe 0\nbee 2/7\ncow 2/7\nant 1/7\n", None),
        ("Survey\n\nname;p\nDOE;0\nBee;0,4\ncow;0,4\nant;0,2\n".encode("utf-16"), None),
        ("p,name\n0,doe\n2,bee\n2,cow\n1,ant\n", None),
        (",name,p\n0,doe,0\n1,bee,2\n2,cow,2\n3,ant,1\n", None),
        (",0\n0,1\n1,2\n2,2\n3,0\n", None),
        ("0,1,2,\n9,1,9\n9,2,9\n9,2,9\n9,0,9\n", "@2"),
        ("0,1,2,\n9,1,9\n9,2,9\n9,2,9\n9,0,9\n", 1),
        ("name,old,new\nant,1,1\nbee,1,2\ncow,1,2\ndoe,1,0\n", "new"),
        ('{"doe": 0, "ant": 0.1, "bee": 0.2, "cow": 0.2}', None),
        ("[1, 2, 2, 0]", None),
    ],
)
def test_prior_files(saved, content, column, caplog):
    assert prior_weights(TABLE, saved(content), column) == (3, 2, 0)
    assert not caplog.records


@pytest.mark.parametrize(
    "prior",
    [
        [0.1, 0.2, 0.2, 0],
        [F(3, 7), "2/7", 0],
        np.float32([0.1, 0.2, 0.2, 0]),
        {"doe": 0, "bee": 2, "cow": 2, "ant": 1},
        pd.Series([0, 2, 2, 1], ["doe", "bee", "cow", "ant"]),
        pd.Series([1, 2, 2, 0]),
    ],
)
def test_priors_from_python(prior):
    assert prior_weights(TABLE, prior) == (3, 2, 0)


def test_a_prior_as_a_vector_file(tmp_path):
    np.save(tmp_path / "p.npy", [0.1, 0.2, 0.2, 0])
    assert prior_weights(TABLE, tmp_path / "p.npy") == (3, 2, 0)


def test_names_that_are_numbers_or_repeat(saved):
    assert prior_weights(family("mastermind:2,2"), saved("22,4\n21,3\n12,2\n11,1\n")) == (1, 2, 3, 4)
    frogs = Table([[1], [2], [3]], rows=["frog", "newt", "frog"])
    assert prior_weights(frogs, saved("newt,5\nfrog,1\nfrog,2\n")) == (1, 5, 2)


def test_a_prior_is_read_in_its_tables_encoding(tmp_path, saved):
    (tmp_path / "t.csv").write_bytes("n,a\nZoë,1\nAl,2\n".encode("cp1252"))
    table = read_table(tmp_path / "t.csv", encoding="cp1252")
    assert prior_weights(table, saved("Al,1\nZoë,2\n".encode("cp1252"))) == (2, 1)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("1\n2\n3\n", "3 weights.*4 rows"),
        ("n/a\n1\n2\n3\n", "'n/a'"),
        ("1\n-2\n3\n4\n", "line 2.*'-2'"),
        ("1\nx\n3\n4\n", "line 2.*'x'"),
        ("0\n0\n0\n0\n", "is 0"),
        ("1,1\n2,1\n3,1\n4,1\n", "with prior_column"),
        ("ant,1\nbee,1\ncow,1\ndog,1\n", "line 4.*'dog'"),
        ("dog,1\nbee,1\ncow,1\nant,1\n", "line 1.*'dog'"),
        ("ant,1\nbee,1\ncow,1\n", "no weight for doe"),
        ("ant,1\nant,1\nbee,1\ncow,1\ndoe,1\n", "twice"),
        ("ant,1\nbee,\ncow,1\ndoe,1\n", "line 2, column 2 is empty"),
    ],
)
def test_bad_priors(saved, content, words):
    with pytest.raises(InputError, match=words):
        prior_weights(TABLE, saved(content))


@pytest.mark.parametrize(
    ("content", "words"), [("5\n1\n2\n2\n0\n", "read as a header"), ("a,1\nb,2\nc,2\nd,0\n", "by order")]
)
def test_doubtful_priors_are_warned_of(saved, content, words, caplog):
    assert prior_weights(TABLE, saved(content)) == (3, 2, 0)
    assert words in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "elder\nerror\ncrêpe",
        "ELDER\r\n\r\nError \r\ncre\u0302pe\r\nelder\r\n".encode("utf-16"),
        "\ufeffword\nelder,\nerror,\ncrêpe,\n",
        '["elder", "error", "crêpe"]',
        "# my list\nelder error\tcrêpe",
    ],
)
def test_word_lists(saved, content):
    assert family(f"wordle:{saved(content)}").row_names == ("elder", "error", "crêpe")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("elder\nerr\nerror", "line 2: 'err'"),
        ("elder\nerr0r\nerror", "line 2"),
        ("\n", "no words"),
        (b"cr\xeape", "encoding='cp1252'"),
    ],
)
def test_bad_word_lists(saved, content, words):
    with pytest.raises(InputError, match=words):
        family("wordle", answers=saved(content))
