"""A bandit has neither costs nor uncertain cells, and its results keep their warnings."""

import pytest

import hdsolve

PRICED = "name,a,b\ncost,2,3\nf1,1,0\nf2,0,1\n"
SHORT_RUN = ["--policy", "ucb", "--horizon", "10", "--runs", "1"]
COMMANDS = [["allocate"], ["simulate", *SHORT_RUN]]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (PRICED, ["--cost-row", "cost"], "leave out --cost-row"),
        ("name,a,b\nf1,1,0\nf2,0,0/1\n", ["--either", "/"], "row 'f2', column 'b' is uncertain"),
    ],
)
def test_costs_and_uncertain_cells_are_refused(command, text, options, reason, cli, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    run = cli(*command, tmp_path / "t.csv", *options)
    assert (run.code, reason in run.err) == (2, True)


def test_a_live_policy_refuses_them_too(tmp_path):
    (tmp_path / "t.csv").write_text(PRICED)
    with pytest.raises(hdsolve.InputError, match="has costs"):
        hdsolve.policy("ucb", hdsolve.read_table(tmp_path / "t.csv", cost_row="cost"))
    with pytest.raises(hdsolve.InputError, match="is uncertain"):
        hdsolve.policy("ucb", [[1, 0], [0, {0, 1}]])


@pytest.mark.parametrize("command", COMMANDS)
def test_the_warnings_of_reading_and_of_solving_are_in_the_result(command, cli, tmp_path):
    (tmp_path / "t.csv").write_text(PRICED + "f3,1.0000000000000002,4\n")
    run = cli(*command, tmp_path / "t.csv", "--json")
    reading, solving = run.json["warnings"]
    assert "--cost-row" in reading
    assert "float rounding" in solving
    assert run.err.count(reading) == run.err.count(solving) == 1


def test_a_clean_table_has_no_warnings():
    table = hdsolve.family("staircase")
    assert hdsolve.allocations(table).warnings == ()
    assert hdsolve.simulate(table, "ucb", horizon=10, runs=1).warnings == ()
