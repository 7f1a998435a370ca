"""Each stated limit, tried from just above in a process whose memory and processor time are capped."""

import io
import os
import subprocess
import sys
import zipfile

import pytest
from numpy.lib import format as npy_format

from hdsolve import InputError, family, read_table
from hdsolve.families.registry import FAMILIES
from hdsolve.model import limits
from hdsolve.model.exact import MAX_DIGITS, MAX_EXPONENT

resource = pytest.importorskip("resource")

READ = """
import argparse, sys
from hdsolve import InputError
from hdsolve.cli.table_options import add_table, load_table
parser = argparse.ArgumentParser()
add_table(parser)
for line in sys.stdin:
    try:
        print(repr(load_table(parser.parse_args(line.split()))))
    except InputError as error:
        print(error)
"""


def capped(folder, *commands):
    """One line for each command: its table, or its refusal."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    done = subprocess.run(
        [sys.executable, "-c", READ],
        input="\n".join(commands),
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) == len(commands)
    return done.stdout.splitlines()


def array_header(*shape):
    stream = io.BytesIO()
    npy_format.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return stream.getvalue()


def workbook_that_unpacks_to(size):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.infolist()[0].file_size = size
    return stream.getvalue()


@pytest.mark.thorough
def test_files_just_past_each_limit(tmp_path):
    cases = {
        "digits": (b"1" * (MAX_DIGITS + 1), f"{MAX_DIGITS} digits"),
        "exponent": (b"1e%d" % (MAX_EXPONENT + 1), f"exponents to {MAX_EXPONENT}"),
        "cell": (b"1," + b"x" * (2**17 + 1), "131,072 characters"),
        "line": (b"x" * (limits.MAX_LINE + 1), f"{limits.MAX_LINE:,} characters"),
        "columns": (b"name" + b",1" * (limits.MAX_SIDE + 1), f"{limits.MAX_SIDE:,}"),
        "rows": (b"1\n" * (limits.MAX_SIDE + 1), f"{limits.MAX_SIDE:,}"),
        "nesting": (b"[" * (limits.MAX_NESTING + 1), "levels of nesting"),
        "cells": (array_header(2**14 + 1, 2**14), "max_cells"),
        "promised": (array_header(2**14, 2**14), "truncated"),
        "unpacked": (workbook_that_unpacks_to(limits.MAX_UNPACKED + 1), "unpacks to"),
        "padding": (b"1," * 20000 + b"\n" + b"1,1\n" * 20000, "line 1 has"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    for (_, words), line in zip(cases.values(), capped(tmp_path, *cases), strict=True):
        assert words in line


def test_families_past_the_limits_are_refused_with_their_size(tmp_path):
    just, *others = capped(
        tmp_path,
        *["needles:16385", "random:1000001,1", "mastermind:6,6", "mastermind:65,1", "unimodal:40,40"],
        *[
            "lipschitz:3,1000000",
            "lipschitz:1000000000000,2",
            "unimodal:3,1000000000000",
            "theorem16:2,1e-900",
        ],
        *["group-testing:1000000,500000", "theorem16:1000000,1,queries=l1,steps=1000000", "example2:1e999"],
    )
    assert "16,385 rows and 16,385 columns" in just
    assert all("past the limit" in line for line in others)


def test_no_family_builds_for_long_on_huge_parameters(tmp_path):
    specs = [
        f"{each.name}:{','.join([*example[:huge], str(10**12), *example[huge + 1 :]])}"
        for each in FAMILIES.values()
        if (example := each.example.partition(":")[2].split(",")) != [""]
        for huge in range(len(example))
    ]
    assert not [line for line in capped(tmp_path, *specs) if line.startswith("<Table")]


@pytest.mark.thorough
def test_a_square_of_12972_small_codes_fits(tmp_path):
    words = ["".join("abcdefg"[i // 7**place % 7] for place in range(5)) for i in range(12972)]
    (tmp_path / "words").write_text("\n".join(words))
    assert capped(tmp_path, "wordle:words") == ["<Table of 12972 rows by 12972 queries>"]


def test_just_within_the_limits(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(f"n,a,b\np,{'9' * MAX_DIGITS},1e{MAX_EXPONENT}\nq,0,0\n")
    assert read_table(path, max_cells=4).row(0) == (10**MAX_DIGITS - 1, 10**MAX_EXPONENT)
    with pytest.raises(InputError, match="max_cells"):
        read_table(path, max_cells=3)


def test_too_many_different_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SPELLINGS", 4)
    (tmp_path / "t.csv").write_text("1,2\n3,4\n")
    assert read_table(tmp_path / "t.csv").shape == (2, 2)
    (tmp_path / "t.csv").write_text("1,2\n3,4\n5,5\n")
    with pytest.raises(InputError, match="4 different cells"):
        read_table(tmp_path / "t.csv")
    with pytest.raises(InputError, match="4 different cells"):
        family("random:3,3,1000")
