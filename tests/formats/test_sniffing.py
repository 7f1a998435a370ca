"""Biologists' formats are refused by name, the conversion on offer works, and no table is taken for one."""

import re
import shlex
import subprocess
import sys

import pytest

import hdsolve
from hdsolve import InputError, Table

FILES = {
    "NEXUS": "#NEXUS\nBEGIN DATA;\nDIMENSIONS NTAX=3 NCHAR=2;\nFORMAT MISSING=?;\nMATRIX\n"
    "alpha 00\nbeta 11\ngamma (01)?\n;\nEND;\n",
    "FASTA": ">alpha the first, by far\nAA\nC\n>beta\ngtc\n",
    "DELTA": "*SHOW: Grasses\n\n*ITEM DESCRIPTIONS\n\n# Agrostis/\n1,1 2,1/2\n",
}


def refusal(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    with pytest.raises(InputError) as caught:
        hdsolve.read_table(path)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "text"), [*FILES.items(), ("FASTA", ">p\nMKVL\n>q\nMKIL\n")])
def test_the_content_tells_the_format(name, text, encoding, tmp_path):
    assert f"is a {name} file" in refusal(tmp_path / "t.csv", text.replace("\n", "\r\n"), encoding)


@pytest.mark.parametrize(("name", "suffix"), [("NEXUS", "NEX"), ("FASTA", "fa"), ("DELTA", "dlt")])
def test_so_does_the_suffix_unless_a_delimiter_is_given(name, suffix, tmp_path):
    path = tmp_path / f"t.{suffix}"
    assert f"named as a {name} file" in refusal(path, "0,1\n1,0\n")
    assert hdsolve.read_table(path, delimiter=",").shape == (2, 2)


@pytest.mark.parametrize(
    ("name", "cells", "queries"),
    [
        ("NEXUS", [[0, 0], [1, 1], [{0, 1}, {0, 1}]], ["c1", "c2"]),
        ("FASTA", [list("AAC"), list("GTC")], ["p1", "p2", "p3"]),
    ],
)
def test_the_command_in_the_refusal_converts_the_file(name, cells, queries, tmp_path, cli):
    (tmp_path / "given").write_text(FILES[name])
    printed = cli("tree", tmp_path / "given").err
    [code] = shlex.split(re.search(r'python -c (".*") FILE', printed)[1])
    converted = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "given"], check=True, capture_output=True
    )
    (tmp_path / "table.json").write_bytes(converted.stdout)
    expected = Table(cells, rows=["alpha", "beta", "gamma"][: len(cells)], queries=queries)
    assert hdsolve.read_table(tmp_path / "table.json", unknown=["?"]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "#NEXUS\nname,a,b\np,0,1\nq,1,0\n",
        "#NEXUS,a,b\np,0,1\nq,1,0\n",
        ">5,>10\n0,1\n1,0\n",
        ">5 >10\ny n\nn y\n",
        ">5\nlow\nhigh\n",
        ">limit\nyes\nno\n",
        "*,a,b\n*ITEM DESCRIPTIONS,0,1\nq,1,0\n",
        "@relation,@attribute\n0,1\n1,0\n",
        "@relation x,b\n@attribute y,1\nq,0\n",
        "% wet,% cold\n0,1\n1,0\n",
    ],
)
def test_a_table_that_starts_alike_is_read(text, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    assert hdsolve.read_table(tmp_path / "t.csv").shape[0] == 2
