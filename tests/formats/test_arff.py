"""ARFF files read as Weka means them, with exact numbers, and a fault is refused with its line."""

import pytest

import hdsolve
from hdsolve import InputError, Table

HEAD = "@relation toy\n@attribute wet {y,n}\n@attribute size numeric\n@data\n"
QUERIES = ["wet", "size"]


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "table").write_bytes(text.encode(saved_as))
        return hdsolve.read_table(tmp_path / "table", **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_comments_quotes_and_spacing(read, encoding, ending):
    text = "% A long story\n" * 2000 + (
        "@RELATION\t'a toy'\n\n"
        "\t@ATTRIBUTE\t'is wet'\t{ 'a, bit', \"50% off\" } % why\n"
        "@attribute note{'it\\'s',no}\n"
        "@attribute day date 'yyyy-MM-dd'\n"
        "@DATA\n% None here\n'a, bit' , 'it\\'s', 2020-01-02 % one\n'50% off',no,2020-01-03\n"
    )
    cells = [["a, bit", "it's", "2020-01-02"], ["50% off", "no", "2020-01-03"]]
    table = read(text.replace("\n", ending), encoding, names=False)
    assert table == Table(cells, queries=["is wet", "note", "day"])


@pytest.mark.parametrize("kind", ["numeric", "integer", "REAL"])
def test_numbers_do_not_pass_through_floats(read, kind):
    cells = [["y", "9007199254740993"], ["y", "0.10000000000000000001"]]
    text = HEAD.replace("numeric", kind) + "".join(",".join(row) + "\n" for row in cells)
    assert read(text) == Table(cells, queries=QUERIES)


def test_a_sparse_row_has_zeros_and_first_values(read):
    table = read(HEAD + "{0 n}\n{1 2}\n{}\nn,3\n")
    assert table == Table([["n", 0], ["y", 2], ["y", 0], ["n", 3]], queries=QUERIES)


def test_a_question_mark_is_unknown_unless_it_is_quoted(read):
    table = read(HEAD + "y,1\ny,2\nn,?\n{0 ?, 1 2}\n")
    assert table == Table([["y", 1], ["y", 2], ["n", {1, 2}], [{"y", "n"}, 2]], queries=QUERIES)
    table = read(HEAD.replace("{y,n}", "{y,'?'}") + "y,1\ny,2\n'?',1\n?,2\n")
    assert table == Table([["y", 1], ["y", 2], ["'?'", 1], [{"y", "'?'"}, 2]], queries=QUERIES)


def test_the_options_for_reading_apply(read):
    text = HEAD + "y,1.26\ny,2\nn,3\nn,9\n"
    assert read(text, label="wet").labels == ("y", "y", "n", "n")
    assert read(text, drop="wet", round=1) == Table([[1.3], [2], [3], [9]], queries=["size"])
    assert read(text, names="size").source_names == ("1.26", "2", "3", "9")
    assert read(text, transpose=True, header=False).row_names == ("wet", "size")
    with pytest.raises(InputError, match="does not apply to an ARFF file"):
        read(text, delimiter=";")


def test_attributes_are_the_header_whatever_they_are_called(read):
    text = "@relation r\n@attribute 1 {y,n}\n@attribute y {y,n}\n@data\ny,n\ny,y\n"
    assert read(text).query_names == ("1", "y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "y,1\nmaybe,1\n", "line 6 .* not among those"),
        (HEAD + "y,big\n", "line 5 .* 'big' is no number"),
        (HEAD + "y\n", "line 5 .* one value for each attribute"),
        (HEAD + "{7 1}\n", "line 5 .* one value for each attribute"),
        (HEAD + "y,1,{5}\n", "line 5 .* without weights"),
        (HEAD + "'y,1\n", "line 5 .* quotes"),
        (HEAD, "has no rows"),
        (HEAD.replace("@data\n", "y,1\n"), "@data"),
        (HEAD.replace("size", "wet"), "line 3 .* rename"),
        (HEAD.replace("numeric", "relational"), "line 3 .* give the type"),
        (HEAD.replace("y,n}", "a," * 200 + "b c}"), "line 2 .* quote a value"),
        (HEAD.replace("y,n}", "a," * 200), "line 2 .* give the type"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_fault_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_limits_hold(read):
    with pytest.raises(InputError, match="past the limit of 3"):
        read(HEAD + "{}\n" * 10, max_cells=3)
    with pytest.raises(InputError, match="line 5 is past the limit of 1,000,000 columns"):
        read(HEAD + "," * 1_000_001)
