"""Small tables whose plain reading poses another problem than their owner's, from the command line."""

import pytest

EITHER = "plant,petal,leaf,stem|alpha,red,smooth,round|beta,white,smooth,square|gamma,red/white,hairy,round"
UNCERTAIN = [
    (EITHER, "--either", "/"),
    ("fault,lamp,hum,smell|fuse,on,no,no|relay,off,yes,no|pump,?,no,yes", "--unknown", "?"),
    ("fault,lamp,hum,smell|fuse,+,-,-|relay,-,+,-|pump,v,-,+", "--unknown", "v"),
    ("taxon,c1,c2,c3|A,0,0,0|B,1,1,0|C,0/1,0,1", "--either", "/"),
    ("fault;s1;s2;s3|leak;-1;0;0|clog;+1;+1;0|drift;-1,+1;0;+1", "--either", ","),
]
MEASURED = "length,width,kind|1.1,3.0,small|1.2,2.0,small|1.3,1.0,small|2.1,3.0,big|2.2,1.0,big"
PRICED = "fault,scope,led,beep|a,0,0,0|b,1,0,1|c,2,1,0|d,3,1,1"
AVERAGE = ("--objective", "average")


@pytest.fixture
def tree(cli):
    def tree(path, *options):
        run = cli("tree", path, "--goal", "identify", "--json", "--workers", 1, *options)
        assert run.code == 0, run.err
        assert run.json["lower"] == run.json["upper"]
        return run.json

    return tree


@pytest.mark.parametrize(("text", "flag", "value"), UNCERTAIN)
def test_uncertain_cells(cli, tree, saved, text, flag, value):
    path = saved(text)
    plain = tree(path)
    assert any("line 4, column 2" in each and flag in each for each in plain["warnings"])
    assert any(flag in each for each in cli("hd", path, "--goal", "guess", "--json").json["warnings"])
    meant = tree(path, flag, value)
    assert (meant["upper"], meant["warnings"]) == ("2", [])
    assert tree(path, flag, value, *AVERAGE)["upper"] == "5/3"
    assert cli("hd", path, "--goal", "guess", flag, value, "--json").json["upper"] == "3"


def test_costs(tree, saved):
    costs = saved("query,cost|scope,50|led,1|beep,1", "costs.csv")
    result = tree(saved(PRICED), "--costs", costs)
    assert (result["upper"], result["depth"]) == ("2", 2)


def test_measurements(tree, saved):
    path = saved(MEASURED)
    [warning] = tree(path, "--label", "kind")["warnings"]
    assert "'length'" in warning
    assert "--thresholds" in warning
    result = tree(path, "--label", "kind", "--thresholds")
    assert (result["upper"], result["warnings"]) == ("1", [])
    assert "length ≤ 1.7" in str(result)


def test_equal_rows_with_different_labels(tree, saved):
    result = tree(saved("q1,q2,class|0,0,x|0,1,y|1,0,x|1,0,y"), "--label", "class")
    assert result["upper"] == "2"
    assert "different labels ('x', 'y')" in result["warnings"][0]


def test_repeated_records(tree, saved):
    path = saved("kind,q1,q2|" + "x,0,0|" * 6 + "y,1,0|z,1,1")
    assert tree(path, "--label", "kind", *AVERAGE, "--prior", "counts")["upper"] == "5/4"


def test_the_priors_own_column(cli, saved):
    path = saved("fault,rate,t1,t2|fuse,5,0,0|relay,3,1,0|pump,2,1,1")
    run = cli(
        "tree", path, "--goal", "identify", *AVERAGE, "--prior", path, "--prior-column", "rate", "--json"
    )
    assert (run.json["upper"], run.json["queries"], run.json["warnings"]) == ("3/2", 2, [])
    assert "is read as a query" not in run.err


def test_arff_and_records(tree, saved):
    attributes = "@relation toy|@attribute wet {y,n}|@attribute cold {y,n}|@attribute go {yes,no}"
    assert tree(saved(f"{attributes}|@data|y,y,no|y,n,no|n,y,no|n,n,yes"), "--label", "go")["upper"] == "2"
    records = '[{"n":"a","wet":"y","cold":"y"},{"n":"b","wet":"y","cold":"n"},{"n":"c","wet":"n","cold":"n"}]'
    result = tree(saved(records))
    assert (result["rows"], result["upper"]) == (3, "2")


def test_text_under_max_offers_both_other_goals(cli, saved):
    run = cli("hd", saved(EITHER))
    assert run.code == 2
    assert "--goal identify, which ends when the row is known" in run.err
    assert "--goal guess, which also counts naming it" in run.err


@pytest.mark.parametrize(
    ("text", "options", "other", "reason"),
    [
        (EITHER, ["--either", "/"], [], "lacks its row 'gamma'"),
        (UNCERTAIN[1][0], ["--unknown", "?"], [], "lacks its row 'pump'"),
        (MEASURED, ["--label", "kind", "--thresholds"], ["--label", "kind"], "6 queries"),
        (f"{PRICED}|cost,50,1,1", ["--cost-row", "cost"], [], "4 rows"),
    ],
)
def test_verify_reads_the_table_as_the_solve_did(cli, tree, saved, tmp_path, text, options, other, reason):
    path = saved(text)
    tree(path, *options, "--certificate", tmp_path / "c")
    assert cli("verify", tmp_path / "c", "--table", path, *options).code == 0
    run = cli("verify", tmp_path / "c", "--table", path, *other)
    assert run.code == 1
    assert reason in run.err


def test_verify_compares_the_tables_own_costs(cli, tree, saved, tmp_path):
    tree(saved(PRICED), "--certificate", tmp_path / "c")
    run = cli("verify", tmp_path / "c", "--table", saved(f"{PRICED}|cost,1,2,1"), "--cost-row", "cost")
    assert run.code == 1
    assert "'led' costs 1 there, not 2" in run.err
