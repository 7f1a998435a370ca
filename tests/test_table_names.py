"""Every public function that takes a table takes the name of a family or a file, as the commands do."""

import inspect
import json
from pathlib import Path

import pytest

import hdsolve

SPEC = "staircase"
SLOW = ("compare", "report")
SHORT = {"horizon": 20, "runs": 2}


def exported(table):
    hdsolve.export(table, "program.lp", k=1)
    return Path("program.lp").read_text(encoding="utf-8")


def verified(table):
    hdsolve.greedy_tree(hdsolve.family(SPEC), certificate="tree.cert")
    return hdsolve.verify("tree.cert", table=table)


CALLS = {
    "allocation_formulas": lambda table: hdsolve.allocation_formulas(table, 1),
    "allocations": lambda table: hdsolve.allocations(table).allocations,
    "ask": lambda table: hdsolve.ask(table).rows,
    "compare": lambda table: hdsolve.compare(table).ladder(),
    "dims": lambda table: dict(hdsolve.dims(table)),
    "export": exported,
    "greedy_tree": lambda table: hdsolve.greedy_tree(table).tree,
    "haystack_dimension": lambda table: hdsolve.haystack_dimension(table).value,
    "optimal_tree": lambda table: hdsolve.optimal_tree(table).value,
    "panel": lambda table: hdsolve.panel(table).panel,
    "policy": lambda table: hdsolve.policy("ucb", table).arms,
    "report": lambda table: hdsolve.report(table, **SHORT).comparison.ladder(),
    "rho": lambda table: hdsolve.rho(table, [1, 2]),
    "simulate": lambda table: hdsolve.simulate(table, "ucb", **SHORT).to_csv(),
    "verify": verified,
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_no_function_is_left_out():
    functions = {name: getattr(hdsolve, name) for name in hdsolve.__all__}
    taking = [
        name
        for name, function in functions.items()
        if inspect.isfunction(function) and {"table", "matrix"} & set(inspect.signature(function).parameters)
    ]
    assert sorted(taking) == sorted(CALLS)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.thorough) if name in SLOW else name for name in CALLS]
)
def test_a_name_or_a_frame_gives_what_the_table_gives(name, tmp_path):
    table = hdsolve.family(SPEC)
    table.save("saved.csv")
    expected = CALLS[name](table)
    for form in (SPEC, tmp_path / "saved.csv", table.to_pandas()):
        assert CALLS[name](form) == expected
    with pytest.raises(hdsolve.InputError, match="neither a file nor a family; did you mean staircase"):
        CALLS[name]("staircas")


def test_a_file_wins_over_a_family_and_a_folder_does_not(cli, tmp_path):
    def rows():
        in_python = {len(hdsolve.read_table(SPEC)), hdsolve.greedy_tree(SPEC).rows}
        return in_python | {cli("tree", SPEC, "--method", "greedy", "--json").json["rows"]}

    assert rows() == {3}
    (tmp_path / SPEC).mkdir()
    assert rows() == {3}
    (tmp_path / SPEC).rmdir()
    (tmp_path / SPEC).write_text(json.dumps([[0, 1], [1, 0]]))
    assert rows() == {2}


def test_a_files_label_is_read_as_on_the_command_line(cli, tmp_path):
    (tmp_path / "plants.csv").write_text("plant,leaf,edible\na,oval,yes\nb,lobed,no\nc,round,no\n")
    tree = hdsolve.greedy_tree("plants.csv", goal="identify", label=3).tree
    printed = cli("tree", "plants.csv", "--goal", "identify", "--label", 3, "--method", "greedy", "--json")
    assert tree.to_json() == printed.json["tree"]


@pytest.mark.parametrize("keyword", ["output", "certificate"])
def test_no_result_is_written_over_the_tables_own_file(keyword, tmp_path):
    path = tmp_path / "table.json"
    hdsolve.family(SPEC).save(path)
    before = path.read_bytes()
    with pytest.raises(hdsolve.InputError, match="the file that the table was read from"):
        hdsolve.greedy_tree(path, **{keyword: tmp_path / "." / "table.json"})
    assert path.read_bytes() == before
